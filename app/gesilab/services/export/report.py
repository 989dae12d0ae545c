"""One self-contained HTML page on a cohort's analysis, and the figures in it."""

from collections.abc import Iterator, Mapping

from gesilab.analysis.findings import predicted_srts
from gesilab.report import figures, page, wording
from gesilab.report.figures import mixed
from gesilab.report.methods import methods
from gesilab.report.mixed.text import figure_titles
from gesilab.services.export.participants import past_headphones
from gesilab.services.export.review import review_sections
from gesilab.services.export.table import iso
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import record


def figure_files(snapshot: Snapshot, *kinds: figures.Format) -> dict[str, bytes]:
    """By file name. Where there are laboratory and remote listeners, the paper's figures also come split."""
    return {f"{name}.{kind}": drawing.file(kind) for name, drawing in _drawings(snapshot) for kind in kinds}


def _drawings(snapshot: Snapshot) -> Iterator[tuple[str, figures.Drawing]]:
    if not snapshot.analysed:
        return
    study, cohort, (cells, findings) = snapshot.study.name, snapshot.cohort, snapshot.analysed
    if fit := snapshot.models.get("all"):
        noun = findings.answering.item_noun
        yield from (
            (name, mixed.of_study(name, fit, study, cohort, "all", noun)) for name in figure_titles(fit)
        )
    panels = [figures.Panel(study, cohort, each, cells, findings) for each in findings.views]
    for name in wording.figure_names(findings):
        for suffix, some in (("", panels[:1]), ("-by-setting", panels[1:])):
            if some:
                yield f"{name}{suffix}", figures.draw(name, some)
    if findings.hearing_loss:
        yield "hearing_loss", figures.draw("hearing_loss", panels[:1])


def report(snapshot: Snapshot, files: Mapping[str, bytes], frozen_as: str | None = None) -> bytes:
    """`files` holds the figures as SVG."""
    cells, findings = snapshot.analysed or (None, None)
    fit = snapshot.models.get("all")
    laboratory = any(each.included and each.setting == "laboratory" for each in snapshot.finishers.values())
    details = snapshot.listeners[0].recruiter_details if snapshot.listeners else {}
    return page.render(
        "dashboard/results/report.html",
        files,
        study=snapshot.study,
        cohort=snapshot.cohort,
        taken_at=iso(snapshot.taken_at),
        frozen_as=frozen_as,
        findings=findings,
        fits=snapshot.models,
        srt_pairs=predicted_srts(cells.of(cells.included)) if cells else {},
        assumptions=record.assumptions(record.population_in(details), snapshot.study.mode),
        methods=findings
        and methods(snapshot.study, findings, snapshot.cohort, laboratory, fit, past_headphones(snapshot)),
        **review_sections(snapshot),
        excluded=[
            (finisher, listener.excluded)
            for listener in snapshot.listeners
            if (finisher := snapshot.finishers.get(listener.id)) and not finisher.included
        ],
    )
