"""The figures of an analysis, each with the data that it shows. A figure has one panel for each study."""

from collections.abc import Sequence

import matplotlib

from gesilab.report.figures import curves, hearing_loss, predicted_srts, predictions, srts
from gesilab.report.figures.drawing import STYLE, Drawing, Format, Panel

__all__ = ["Drawing", "Format", "Panel", "draw"]


def draw(name: str, panels: Sequence[Panel]) -> Drawing:
    """Draw a figure by its name: a key of `wording.FIGURE_TITLES`, `listener-PSEUDONYM` or `hearing_loss`.

    Any other name raises KeyError, and so does a figure of scores at each SNR if a study is adaptive.
    """
    if name not in ("pips", "predicted_srts", "hearing_loss") and any(
        panel.findings.adaptive for panel in panels
    ):
        raise KeyError(name)
    with matplotlib.rc_context(STYLE):
        match name.split("-", 1):
            case ["curves"]:
                return curves.of_groups(panels)
            case ["listener", pseudonym]:
                return curves.of_listener(panels[0], pseudonym)
            case ["hearing_loss"] if found := panels[0].findings.hearing_loss:
                source = {"study": panels[0].study, "cohort": panels[0].cohort}
                return hearing_loss.against_loss(found, panels[0].simulated, source)
            case ["srt"]:
                return srts.by_condition(panels)
            case ["pips"]:
                return srts.against_pips(panels)
            case ["predicted_srts"]:
                return predicted_srts.against_observed(list(map(predicted_srts.SrtPairs.of, panels)))
            case ["predicted", metric]:
                return predictions.against_observed(panels, metric)
            case ["predicted_curves", metric]:
                return predictions.against_snr(panels, metric)
    raise KeyError(name)
