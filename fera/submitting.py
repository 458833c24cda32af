"""Checks a file, and decides whether and where sending it spends an attempt."""

from typing import IO, TYPE_CHECKING

from fera.errors import PortalError
from fera.receipts import Check, Receipt
from fera.rounds import RoundApi

if TYPE_CHECKING:
    import scorer


class Draft:
    """Predictions that have passed the portal's check and can be submitted.

    Attributes:
        check: The portal's summary of them.
        round: The track and phase that were asked for.
        phase: Where `submit` sends them. Predictions that were scored in an earlier phase go
            back there, at no cost, unless the phase was named.
    """

    def __init__(
        self,
        api: RoundApi,
        file: tuple[str, IO[bytes]],
        parsed: "scorer.Predictions | None" = None,
        *,
        is_phase_named: bool,
    ) -> None:
        self._api, self._files, self.round = api, {"file": file}, api.round
        summary = api.call("POST", "check", files=self._files)
        if parsed:
            # The file is a clean copy, so the portal cannot see all that was odd in the original.
            for key, found in (("warnings", parsed.warnings), ("suspicions", parsed.suspicions)):
                summary[key] = list(dict.fromkeys([*summary.get(key, ()), *found]))
        self.check = Check.from_dict(summary)
        self.phase, scored_in = self.round.phase, self.check.scored_in
        if scored_in and self.phase not in scored_in and not is_phase_named:
            self.phase = scored_in[-1]

    @property
    def is_new(self) -> bool:
        """Whether submitting would spend an attempt."""
        return self.phase not in self.check.scored_in

    def require_no_suspicions(self) -> None:
        """Raises `scorer.Refused` if the predictions look like a slip."""
        import scorer

        remedy = "If they are as you mean them, submit with accept_suspicions=True."
        if suspicions := self.check.suspicions:
            problems = [scorer.Problem("suspicion", None, text) for text in [*suspicions, remedy]]
            raise scorer.Refused(problems)

    def require_new_method(self, method: str) -> None:
        """Raises if this may be an earlier call run again, as after retraining a model.

        A call without a method cannot be told from any earlier one.
        """
        name = method.split()
        for earlier in reversed(self.round.submissions):
            if not name or earlier.method.split() == name:
                named = f"“{method}”" if name else "there"
                raise PortalError(
                    f"Nothing was submitted: {named} is already submission #{earlier.id}, with "
                    "other predictions. To spend another attempt on these, give them a new "
                    "method name or pass another_attempt=True."
                )

    def submit(self, **fields: str | bool) -> Receipt:
        """Sends the predictions with these form fields, named as in `Portal.submit`."""
        form = {name: value for name, value in fields.items() if value}
        reply = self._api.call("POST", "submissions", self.phase, files=self._files, data=form)
        # The HTTP status cannot tell, because a retry after a lost reply gets 200 and not 201.
        return Receipt.from_dict(reply, self._api.connection.url, is_new=self.is_new)
