"""The summary of a test set: each system's mean, and its paired difference from the first system."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from gesilab.analysis.system_means import Estimate, SystemMean, system_means
from gesilab.cli.models.pairing import Pair
from gesilab.cli.models.table import Row

COLUMNS = (
    *("metric", "system", "n", "mean", "ci_low", "ci_high"),
    *("compared_with", "n_pairs", "difference", "difference_ci_low", "difference_ci_high"),
)

Summary = dict[str, list[SystemMean]]  # by metric


def summarise(pairs: Sequence[Pair], rows: Sequence[Row], columns: Sequence[str]) -> Summary:
    """Compare the systems, pairing their scores by reference file.

    If all the tests have the same reference, the scores are paired by the tests' names instead.
    """
    several_references = len({pair.reference for pair in pairs if not pair.refusal}) > 1
    several_tests = len(pairs) > len({pair.system for pair in pairs})
    summary = {}
    for column in columns:
        scores: dict[str, dict[Hashable, list[float]]] = {pair.system: defaultdict(list) for pair in pairs}
        for pair, row in zip(pairs, rows, strict=True):
            item = pair.name.with_suffix("") if several_tests and not several_references else pair.reference
            if isinstance(value := row.get(column), float):
                scores[pair.system][item].append(value)
        summary["gesi" if column == "d" else column] = system_means(scores)
    return summary


def as_rows(summary: Summary) -> list[Row]:
    """The rows of `--summary`."""
    rows: list[Row] = []
    for metric, means in summary.items():
        for each in means:
            difference = (means[0].system, *_rounded(each.difference)) if each.difference else ()
            rows.append(
                dict(zip(COLUMNS, (metric, each.system, *_rounded(each.mean), *difference), strict=False))
            )
    return rows


def as_text(summary: Summary) -> str:
    """A table to read in the terminal."""
    first, *others = next(iter(summary.values()))
    lines = [["metric", "system", "n", "mean [95% interval]"]]
    lines[0] += ["pairs", f"minus {first.system} [95% interval]"] if others else []
    for metric, means in summary.items():
        for each in means:
            difference = _described(each.difference, "+.4f") if each.difference else ["", ""]
            lines.append([metric, each.system, *_described(each.mean, ".4f"), *difference])
    widths = [max(map(len, column)) for column in zip(*lines, strict=False)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def draw(summary: Summary, path: Path) -> None:
    from gesilab.report.model_plots import save, systems_figure

    save(systems_figure(summary), path)


def _rounded(estimate: Estimate) -> list[float | None]:
    return [None if value is None else round(value, 6) for value in estimate]


def _described(estimate: Estimate, form: str) -> list[str]:
    value = "none" if estimate.value is None else format(estimate.value, form)
    interval = "" if estimate.low is None else f" [{estimate.low:{form}}, {estimate.high:{form}}]"
    return [str(estimate.n), value + interval]
