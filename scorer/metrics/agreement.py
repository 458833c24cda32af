"""Metrics for real values. x is the truth and y the prediction."""

from abc import abstractmethod

import numpy as np

from scorer.metrics.base import Array, Labels, Metric, Ratio, divided

# A variance below this share of the mean square is rounding error, so the values are constant.
_ROUNDING = 1e-12


class _Agreement(Metric):
    values = "real"
    bounds = (-1, 1)
    undefined = "because the truth never varies"

    def sums(self, truth: Labels, predicted: Array) -> Array:
        """Gives n, Σx, Σy, Σx², Σy² and Σxy."""
        x, y = truth.values, predicted * truth.scored
        # Far from 0, the variances would be lost to rounding. Shifting x and y alike changes no
        # score.
        if origin := np.clip(0, *truth.rules.range or (0, 0)):
            x, y = x - origin * truth.scored, y - origin * truth.scored
        by_video = truth.sum_by_video
        product = np.empty(x.shape)  # reused, since allocating it takes half the time
        squares = [by_video(np.multiply(*pair, out=product)) for pair in ((x, x), (y, y), (x, y))]
        return np.array([truth.support, by_video(x), by_video(y), *squares])

    def by_class(self, totals: Array) -> Array:
        x, y, xx, yy, xy = divided(totals[1:], totals[0])
        variance_x, variance_y = xx - x * x, yy - y * y
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = (xy - x * y) / self.scale(variance_x, variance_y, x - y)
        scores = np.where(variance_y > _ROUNDING * yy, scores.clip(-1, 1), 0)
        return np.where(variance_x > _ROUNDING * xx, scores, np.nan)

    @abstractmethod
    def scale(self, variance_x: Array, variance_y: Array, bias: Array) -> Array:
        """Gives what the covariance is divided by."""


class Ccc(_Agreement):
    name, title = "ccc", "CCC"
    in_full = "Lin's concordance correlation coefficient"

    def scale(self, variance_x: Array, variance_y: Array, bias: Array) -> Array:
        scale: Array = (variance_x + variance_y + bias**2) / 2
        return scale


class Icc(_Agreement):
    name, title = "icc", "ICC(3,1)"
    in_full = "the intraclass correlation coefficient, for the consistency of single ratings"

    def scale(self, variance_x: Array, variance_y: Array, bias: Array) -> Array:
        scale: Array = (variance_x + variance_y) / 2
        return scale


class Pearson(_Agreement):
    name, title = "pearson", "Pearson's r"

    def scale(self, variance_x: Array, variance_y: Array, bias: Array) -> Array:
        scale: Array = np.sqrt(variance_x * variance_y)
        return scale


class MeanSquaredError(Ratio):
    name, title, values = "mse", "MSE", "real"
    bounds = (0, None)
    higher_is_better = False
    is_linear = True

    def sums(self, truth: Labels, predicted: Array) -> Array:
        """Gives the squared errors, the cells, and the absolute errors."""
        errors = predicted - truth.values
        errors *= truth.scored
        absolute = truth.sum_by_video(np.abs(errors, out=errors))
        squared = truth.sum_by_video(np.square(errors, out=errors))
        return np.array([squared, truth.support, absolute])


class MeanAbsoluteError(MeanSquaredError):
    name, title = "mae", "MAE"
    is_linear = False  # its errors are not the first of the sums

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        _, cells, absolute = totals
        return absolute, cells, cells


class RootMeanSquaredError(MeanSquaredError):
    name, title = "rmse", "RMSE"
    in_full = "the root mean squared error"
    is_linear = False

    def by_class(self, totals: Array) -> Array:
        return np.asarray(np.sqrt(super().by_class(totals).clip(min=0)))

    def by_video(self, sums: Array) -> Array:
        return np.asarray(np.sqrt(super().by_video(sums)))
