"""Asking before a change of settings discards results that someone has uploaded."""

from gesilab.design.seeded import digest
from gesilab.design.study import Materials
from gesilab.errors import Conflict
from gesilab.report.wording import counted, listed


class WouldDiscard(Conflict):
    """A change would discard uploaded results. It goes through if it is sent again with `confirmation`.

    The confirmation is valid only for these files, so it cannot discard any that are uploaded later.
    """

    def __init__(self, what: str, confirmation: str) -> None:
        super().__init__(
            f"This change would discard {what}, which the study would no longer use.", "discards"
        )
        self.what, self.confirmation = what, confirmation


def require_confirmed(old: Materials, new: Materials, confirmation: str) -> None:
    kept = new.recordings
    lost = {
        name: recordings
        for name, results in old.external.items()
        if (recordings := sorted(key for key in results.values() if key not in kept))
    }
    if lost and confirmation != digest(lost):
        what = listed([f"{counted(len(each), 'uploaded result')} of {name}" for name, each in lost.items()])
        raise WouldDiscard(what, digest(lost))
