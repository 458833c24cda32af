"""The LBP histograms of each frame's registered face."""

from dataclasses import dataclass

import numpy as np

from baseline.arrays import Array
from baseline.cache import Extractor
from baseline.faces.extraction import for_every_frame, haar_key, measure_faces, sightings
from baseline.faces.histograms import GRID, histograms
from baseline.faces.registration import LBP_FACE, Eyes
from baseline.settings import Extraction
from baseline.video import Clip, Image


@dataclass(frozen=True)
class LbpExtractor(Extractor):
    settings: Extraction
    arrays = mapped = ("features",)

    @property
    def face_key(self) -> str:
        return haar_key(self.settings.detect_every)

    @property
    def key(self) -> str:
        return f"lbp1-bins{self.settings.bins}"

    def extract(self, clip: Clip, eyes: Array | None = None) -> dict[str, Array]:
        seen = sightings(clip, self.settings.detect_every, eyes)
        rows, arrays = measure_faces(seen, self._histograms)
        rows = rows or [np.zeros(GRID * GRID * self.settings.bins, np.uint16)]
        return arrays | {"features": for_every_frame(np.array(rows), arrays["found"])}

    def _histograms(self, frame: Image, eyes: Eyes) -> Array:
        return histograms(LBP_FACE.cut(frame, eyes), self.settings.bins)
