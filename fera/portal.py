"""A challenge on a portal, as a participant uses it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fera.connection import Connection, log, path_of
from fera.display import plain
from fera.downloading import Download, add_extra, add_round, require_something
from fera.errors import PortalError
from fera.leaderboard import Leaderboard
from fera.login import Login, find_login
from fera.packages import hidden_by
from fera.receipts import Check, Receipt
from fera.rounds import RoundApi
from fera.status import Round, Status
from fera.submitting import Draft

if TYPE_CHECKING:
    import scorer

Threshold = float | Sequence[float] | Mapping[str, float]


def connect(url: str | None = None, token: str | None = None, *, challenge: str = "") -> "Portal":
    """Connects to a portal, and makes sure that it takes the token.

    Args:
        url: The portal's address. Default: FERA_URL, or else that of `fera login`.
        token: An API token from the account page. Default: FERA_TOKEN, or else that of
            `fera login`. Keep it out of notebooks that you share.
        challenge: The challenge's short name, if you take part in several or have no token.

    Raises:
        PortalError: The portal does not answer, or the token or challenge is wrong.

    >>> fera.connect().challenge
    'fera2011'
    """
    if other := hidden_by("scorer"):
        raise PortalError(f"Rename {other}. It hides the package `scorer`, which `fera` needs.")
    login = find_login(url, token, challenge)
    portal = Portal(login)
    if login.token:
        portal.account()
    return portal


class Portal:
    """One challenge on a portal. `connect` makes one.

    In every method, `track` is a track's short name, such as "au", and `phase` is a phase's
    short name, by default that of the current one. A busy portal is tried again after the pause
    that it asks for. Whatever else fails raises `PortalError`.
    """

    def __init__(self, login: Login, *, retries: bool = True) -> None:
        self.url, self.has_token, self._named = login.url, bool(login.token), login.challenge
        self._connection = Connection(login, retries=retries)

    def __repr__(self) -> str:
        return f"Portal({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def account(self) -> str:
        """Returns the email address of the token's owner."""
        me = self._connection.call("GET", "/me")
        slugs = [each["slug"] for each in me["challenges"]]
        if self._named and self._named not in slugs:
            raise PortalError(f"The portal has no such challenge. It has: {', '.join(slugs)}.")
        return str(me["email"])

    @cached_property
    def challenge(self) -> str:
        """The challenge's short name: as given, or else of the only one whose EULA you signed."""
        if self._named:
            return self._named
        how = 'with --challenge or connect(challenge="...")'
        if not self.has_token:
            raise PortalError(
                f"There is no token for {self.url}. Run `fera login` or, to see only a public "
                f"leaderboard, name its challenge {how}."
            )
        slugs = [each["slug"] for each in self._connection.call("GET", "/me")["challenges"]]
        yours = slugs
        if len(slugs) > 1:
            yours = [slug for slug in slugs if self._status_in(slug).eula != "unsigned"]
        if len(yours) != 1:
            names = ", ".join(slugs) or "none yet"
            raise PortalError(f"Name the challenge {how}. The portal has: {names}.")
        return str(yours[0])

    def status(self) -> Status:
        """Returns your next step, deadlines, attempts left and submissions.

        >>> portal.status().attempts_left
        {'au': 2, 'emotion': 2}
        """
        return self._status_in(self.challenge)

    def download(
        self,
        folder: str | PathLike[str] = "data",
        track: str | None = None,
        split: str | None = None,
        *,
        extra: str | None = None,
        phase: str | None = None,
        unpack: bool = True,
    ) -> Download:
        """Downloads what is released. It resumes if interrupted, and fetches nothing twice.

        Args:
            folder: Where to save. It becomes a data set that `fera baseline run` reads.
            track: Only this track. Default: all tracks, and the extra files.
            split: Only "train", "val" or "test".
            extra: Only the extra file with this name.
            unpack: Whether to unpack the splits' zips, which are kept as well.

        >>> data = portal.download("data")
        >>> data.truth("au").manifest.videos[0]
        'train_001'
        """
        if extra and (track or split):
            raise PortalError("An extra file belongs to no track or split. Ask for it alone.")
        status, result = self._approved_status(), Download(Path(folder).expanduser())
        offered = []
        if not extra:
            for round_ in status.select(track, phase):
                offered += [offer.split for offer in round_.downloads]
                add_round(result, self._api_of(round_), split, unzip=unpack)
        if not (track or split):
            for each in status.extras:
                offered.append(each.title)
                if extra in (None, each.title):
                    add_extra(result, self._connection, self.challenge, each)
        require_something(result, offered)
        return result

    def manifest(self, track: str, *, phase: str | None = None) -> "scorer.Manifest":
        """Returns the test videos and frames to predict, and the track's rules.

        >>> portal.manifest("au").frame_counts["test_001"]
        31
        """
        return self._round(track, phase).manifest()

    def check(
        self,
        track: str,
        predictions: Any,
        confidences: Any = None,
        *,
        threshold: Threshold | None = None,
        phase: str | None = None,
    ) -> Check:
        """Asks the portal whether it would accept the predictions. It costs nothing.

        Args:
            predictions: A path; one pandas or Polars frame with the columns video, frame and the
                values; or a dictionary of arrays or tensors by video. An array is frames x
                targets or, for classes, holds a word, a number or all the probabilities for
                each frame. A track that scores whole videos has no axis of frames.
            confidences: For binary values, real numbers in the same shape. They give 2AFC.
            threshold: One number, or one for each target. The predictions are then taken as
                confidences, and count as active from the threshold up.

        Raises:
            scorer.Refused: They would be refused. It lists every problem.

        >>> import numpy as np
        >>> frames = portal.manifest("au").frame_counts
        >>> probabilities = {video: np.full((count, 12), 0.7) for video, count in frames.items()}
        >>> portal.check("au", probabilities, threshold=0.5).classes["AU1"]
        1.0
        """
        with self.draft(track, predictions, confidences, threshold=threshold, phase=phase) as draft:
            return draft.check

    def submit(
        self,
        track: str,
        predictions: Any,
        confidences: Any = None,
        *,
        threshold: Threshold | None = None,
        method: str = "",
        description: str = "",
        paper_url: str = "",
        code_url: str = "",
        training_data: str = "",
        phase: str | None = None,
        accept_suspicions: bool = False,
        accept_unranked: bool = False,
        another_attempt: bool = False,
    ) -> Receipt:
        """Checks the predictions, then spends an attempt on them.

        Running it again is safe. The same predictions return their first receipt, also from an
        earlier phase unless `phase` is given. Other predictions are sent only under a new
        `method`, so that retraining a model does not spend an attempt unasked.

        Args:
            predictions, confidences, threshold: As for `check`.
            method: The name on the leaderboard.
            description: How the method works.
            paper_url, code_url: Links to your paper and your code.
            training_data: What other data you trained on.
            accept_suspicions: Submit although the predictions look like a slip.
            accept_unranked: Submit although the entry cannot rank, as when a teammate has
                seen the full analysis.
            another_attempt: Submit again under the same `method`, or under none.

        Raises:
            scorer.Refused: The check failed, and no attempt was spent.

        >>> first = portal.submit("emotion", "emotion.zip", method="ViT")
        >>> round(first.score, 3), first.attempts_left
        (0.556, 1)
        >>> portal.submit("emotion", "emotion.zip", method="ViT").attempts_left
        1
        """
        with self.draft(track, predictions, confidences, threshold=threshold, phase=phase) as draft:
            if draft.is_new:
                if not accept_suspicions:
                    draft.require_no_suspicions()
                if not another_attempt:
                    draft.require_new_method(method)
                for warning in draft.check.warnings:
                    log.warning("Warning: %s", plain(warning))
            elif draft.phase != draft.round.phase:
                log.warning("To enter these again, pass phase=%r.", draft.round.phase)
            return draft.submit(
                accept_suspicions=accept_suspicions,
                accept_unranked=accept_unranked,
                method=method,
                description=description,
                paper_url=paper_url,
                code_url=code_url,
                training_data=training_data,
            )

    @contextmanager
    def draft(
        self,
        track: str,
        predictions: Any,
        confidences: Any = None,
        *,
        threshold: Threshold | None = None,
        phase: str | None = None,
    ) -> Iterator[Draft]:
        """Checks predictions and holds them ready, for a program that asks before it submits."""
        from fera.packing import pack_path, pack_values

        api = self._round(track, phase)
        if isinstance(predictions, str | PathLike) and confidences is None and threshold is None:
            with pack_path(Path(predictions).expanduser()) as file:
                yield Draft(api, file, is_phase_named=bool(phase))
        else:
            with pack_values(api.manifest(), predictions, confidences, threshold) as (file, parsed):
                yield Draft(api, file, parsed, is_phase_named=bool(phase))

    def leaderboard(
        self, track: str, *, phase: str | None = None, top: int = 5000, part: str | None = None
    ) -> Leaderboard:
        """Returns the ranking, once it is public.

        Args:
            top: How many entries to fetch, up to 5000.
            part: "public" or "private", where the test set has parts. Default: the private one,
                once it is shown.

        >>> _ = portal.submit("emotion", "emotion.zip", method="ViT")
        >>> [(entry.rank, entry.method) for entry in portal.leaderboard("emotion").entries]
        [(1, 'ViT')]
        """
        path = path_of("challenges", self.challenge, "tracks", track, "leaderboard")
        query = {"limit": top} | {
            key: value for key, value in (("phase", phase), ("part", part)) if value
        }
        return Leaderboard.from_dict(self._connection.call("GET", path, params=query), track)

    def choose(self, submission: int, *, for_good: bool = False) -> Receipt:
        """Makes a submission one of your two entries on the private part.

        Args:
            submission: Its id.
            for_good: Must be True in a phase without a deadline, where this scores it on the
                private part at once and cannot be undone.
        """
        round_ = self._approved_status().round_of(submission)
        if round_.has_private_part and not round_.closes_at and for_good is not True:
            raise PortalError("In a phase without a deadline, a choice stays. Pass for_good=True.")
        reply = self._api_of(round_).call("POST", f"submissions/{submission}/choose")
        return Receipt.from_dict(reply, self.url)

    def unchoose(self, submission: int) -> Receipt:
        """Takes a choice back before the deadline, so that the default fills its place."""
        api = self._api_of(self._approved_status().round_of(submission))
        return Receipt.from_dict(api.call("POST", f"submissions/{submission}/unchoose"), self.url)

    def give_up(self, track: str, *, phase: str, for_good: bool = False) -> list[Receipt]:
        """Gives up your and your teammates' ranked attempts on a test set, for its full analysis.

        In a phase with a private part, it is the public part's analysis, and costs no rank there.

        Args:
            phase: It must be named, so that running this again later cannot hit the next one.
            for_good: Must be True, since this cannot be undone.

        Returns:
            Your submissions, now with their full results.
        """
        if not (for_good is True and phase):
            raise PortalError("Giving up cannot be undone. Name the phase and pass for_good=True.")
        reply = self._round(track, phase).call("POST", "give-up")
        return [Receipt.from_dict(each, self.url) for each in reply["submissions"]]

    def _status_in(self, challenge: str) -> Status:
        reply = self._connection.call("GET", path_of("challenges", challenge, "status"))
        return Status.from_dict(reply, self.url)

    def _approved_status(self) -> Status:
        status = self.status()
        if status.eula != "approved":
            raise PortalError(f"{status.next_step} See {self.url}/c/{self.challenge}/eula", 403)
        return status

    def _round(self, track: str, phase: str | None) -> RoundApi:
        (round_,) = self._approved_status().select(track, phase)
        return self._api_of(round_)

    def _api_of(self, round_: Round) -> RoundApi:
        return RoundApi(self._connection, self.challenge, round_)
