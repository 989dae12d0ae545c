"""The stages of a run, under the names that researchers know them by."""

from gesilab.design.study import Study


def stage_names(study: Study) -> dict[str, str]:
    """By the kind of step."""
    items = f"{study.mode.item_noun.capitalize()}s"
    return {
        "questions": "Questions",
        "volume": "Volume",
        "calibration": "Volume",
        "headphones_intro": "Headphone check",
        "headphones": "Headphone check",
        "pips_intro": "Tone pips",
        "pips": "Tone pips",
        "practice_intro": "Practice",
        "practice": "Practice",
        "block": items,
        "word": items,
        "closing_intro": "Closing tone pips",
        "closing_pips": "Closing tone pips",
    }


def stages_of(study: Study) -> list[str]:
    """The stages that this study has, in order."""
    settings, names = study.settings, stage_names(study)
    is_there = {
        names["headphones"]: settings.screening.headphones != "off",
        names["pips"]: settings.design.tone_pips,
        names["practice"]: settings.design.practice_words > 0,
        names["closing_pips"]: settings.design.tone_pips,
    }
    return [name for name in dict.fromkeys(names.values()) if is_there.get(name, True)]
