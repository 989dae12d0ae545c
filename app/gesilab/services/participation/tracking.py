"""Keeping a listener's adaptive tracks.

They are stored in the listener's row, and change only in the transaction that stores an answer. So a reload,
another browser or an answer that is sent again finds the same SNRs. Each function returns the changes to that
row, which are none if the study's procedure has no tracks.
"""

from sqlalchemy import Connection

from gesilab.design import procedures
from gesilab.design.steps.path import Step
from gesilab.services.participation.runs import Run
from gesilab.services.results import stored_models


def begun(connection: Connection, run: Run, slot: int) -> dict[str, object]:
    """When the listener gets their slot. What earlier listeners have shown by now is fixed for them."""
    crowd = stored_models.crowd(connection, run.study, run.listener.cohort)
    tracks = procedures.of(run.study.settings).begin(run.study.settings, slot, crowd)
    return {"tracks": tracks.to_json()} if tracks else {}


def answered(run: Run, step: Step, value: str) -> dict[str, object]:
    if not (run.tracks and step.kind == "word" and step.trial):
        return {}
    n_correct, task = (
        sum(run.study.answer_key.marks(step.trial.word, value)),
        run.study.mode.task(step.trial.word),
    )
    return {"tracks": run.tracks.after(run.study.settings, n_correct, task).to_json()}


def allowance_db(run: Run, step: Step) -> int | None:
    """How much of the present word's SNR is there to make up for its difficulty."""
    return run.tracks.allowances_db[len(run.tracks.right)] if run.tracks and step.kind == "word" else None
