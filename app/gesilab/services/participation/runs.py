"""A run is one listener's way through a study. It is found by the secret token in their private link."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal, Self, TypedDict

from sqlalchemy import Connection, Executable, bindparam, select, update

from gesilab.design.procedures.tracks import Tracks
from gesilab.design.recipes import Pips
from gesilab.design.steps.path import Path, listener_path
from gesilab.design.study import Study
from gesilab.errors import Conflict, NotFound
from gesilab.services import studies
from gesilab.store import tables
from gesilab.store.pipeline import unawaited
from gesilab.store.store import Store
from gesilab.store.tables import Record, listeners

State = Literal["running", "away", "elsewhere", "ended"]

TOKEN = re.compile(r"[A-Za-z0-9_-]{32}")
AWAY_S = 30 * 60
_WINDOW = 5  # the present step and the next four

_FIND = (
    select(listeners, tables.studies.c.revision, tables.studies.c.state.label("study_state"))
    .join(tables.studies)
    .where(listeners.c.token == bindparam("token"))
)
_LOCK = _FIND.with_for_update(of=listeners, key_share=True)
_CHANGE = unawaited(update(listeners).where(listeners.c.id == bindparam("listener_id")))


class StepView(TypedDict):
    index: int
    kind: str
    number: int
    of: int
    part: int
    has_sound: bool
    ascending: bool
    progress: float
    choices: list[list[str]]  # at each place of a closed-set item
    answer_limit: int  # of a typed sentence


class View(TypedDict):
    """What the listening page is told. It never holds a right answer, a condition or an SNR.

    The state `away` asks the page to open again, and `elsewhere` says that another page has taken over.
    """

    state: State
    sitting: int
    steps: list[StepView]
    idle_s: int


@dataclass(frozen=True)
class Position:
    """The columns of a listener that decide what comes next."""

    outcome: str | None
    slot: int | None
    sitting: int
    step: int
    reached: int
    active_at: float
    tab: str | None
    tracks: str | None


@dataclass(frozen=True)
class Run:
    study: Study
    listener: Record  # as it was found
    position: Position  # as it is now

    @cached_property
    def tracks(self) -> Tracks | None:
        return Tracks.from_json(self.position.tracks) if self.position.tracks else None

    @cached_property
    def path(self) -> Path:
        """The listener's steps. Until they have a slot, only those up to the headphone check are final."""
        laboratory = self.listener.setting == "laboratory"
        path = listener_path(self.study, self.listener.seed, self.position.slot or 0, laboratory)
        return path.with_snrs(self.study, self.tracks.snrs_db) if self.tracks else path

    @property
    def setting(self) -> Literal["remote", "laboratory"] | None:
        """Whether a real listener is remote or in the laboratory. None for any other cohort."""
        return self.listener.setting if self.listener.cohort == "real" else None

    @property
    def gave_every_word(self) -> bool:
        return bool(self.listener.words_answered == self.study.settings.word_count)

    @property
    def away(self) -> bool:
        return time.time() - self.position.active_at > AWAY_S

    def window(self) -> list[int]:
        """The indices of the present step and the next few, as far as they do not depend on an answer."""
        at, path = self.position, self.path
        indices = []
        for index in islice(chain([at.step], path.ahead(at.step + 1, at.reached)), _WINDOW):
            if (step := path.steps[index]).open_trial:
                break
            indices.append(index)
            if (step.kind == "headphones" and step.number == step.of) or index + 1 == path.gate:
                break
        return indices

    def view(self, tab: str) -> View:
        at = self.position
        state: State = (
            "ended" if at.outcome else "elsewhere" if at.tab != tab else "away" if self.away else "running"
        )
        steps = [self._step_view(each) for each in self.window()] if state == "running" else []
        return View(state=state, sitting=at.sitting, steps=steps, idle_s=round(time.time() - at.active_at))

    def require_active(self, tab: str, sitting: int) -> None:
        if self.position.outcome:
            raise Conflict("This run has ended.", "ended")
        if tab != self.position.tab:
            raise Conflict("The study has been opened in another tab or browser.", "elsewhere")
        if sitting != self.position.sitting:
            raise Conflict("That sitting is not the present one.", "out_of_order")

    def changed(self, connection: Connection, changes: Mapping[str, object]) -> Self:
        connection.execute(_CHANGE, {"listener_id": self.listener.id, **changes})
        return type(self)(self.study, self.listener, _position({**vars(self.position), **changes}))

    def _step_view(self, index: int) -> StepView:
        steps = self.path.steps
        step = steps[index]
        return StepView(
            index=index,
            kind=step.kind,
            number=step.number,
            of=step.of,
            part=step.part,
            has_sound=step.sound is not None,
            ascending=isinstance(step.sound, Pips) and step.sound.ascending,
            progress=round(max(index, self.position.reached) / len(steps), 4),
            choices=self.study.mode.shown(step.trial.word, self.listener.seed) if step.trial else [],
            answer_limit=self.study.mode.answer_limit(step.trial.word) if step.trial else 0,
        )


def find(store: Store, token: str) -> Run:
    with store.database.reading() as connection:
        return _load(connection, _FIND, token)


def for_update(connection: Connection, token: str) -> Run:
    """Find the run and lock its row, so that no other transaction can change it until this one ends."""
    return _load(connection, _LOCK, token)


def status(store: Store, pseudonym: str) -> Literal["under_way", "ended", "erased"]:
    """The state of a run. It is found by pseudonym, which still works when its private link does not."""
    in_any_study = listeners.c.study_id.in_(select(tables.studies.c.id))  # lets the query use an index
    theirs = select(listeners.c.outcome).where(in_any_study).filter_by(pseudonym=pseudonym)
    with store.database.reading() as connection:
        row = connection.execute(theirs).first()
    return "erased" if row is None else "ended" if row.outcome else "under_way"


def screened_out(gate: str) -> dict[str, object]:
    return {"outcome": "screened_out", "gate": gate, "finished_at": time.time()}


def _load(connection: Connection, query: Executable, token: str) -> Run:
    row = connection.execute(query, {"token": token}).first() if TOKEN.fullmatch(token) else None
    if not row:
        raise NotFound("This link belongs to no run.", "no_run")
    return Run(studies.at_revision(connection, row.study_id, row.revision), row, _position(row._mapping))


def _position(columns: Mapping[Any, Any]) -> Position:
    return Position(**{name: columns[name] for name in Position.__annotations__})
