"""The figures of an analysis, each with its data. Several panels put several studies side by side."""

from collections.abc import Sequence

import matplotlib

from gesilab.report.figures import curves, predictions, srts
from gesilab.report.figures.drawing import STYLE, Drawing, Format, Panel

__all__ = ["Drawing", "Format", "Panel", "draw"]


def draw(name: str, panels: Sequence[Panel]) -> Drawing:
    """`name` is a key of `wording.FIGURE_TITLES`, or `listener-PSEUDONYM`. KeyError if there is none such."""
    with matplotlib.rc_context(STYLE):
        match name.split("-", 1):
            case ["curves"]:
                return curves.of_groups(panels)
            case ["listener", pseudonym]:
                return curves.of_listener(panels[0], pseudonym)
            case ["srt"]:
                return srts.by_condition(panels)
            case ["pips"]:
                return srts.against_pips(panels)
            case ["predicted", metric]:
                return predictions.against_observed(panels, metric)
            case ["predicted_curves", metric]:
                return predictions.against_snr(panels, metric)
    raise KeyError(name)
