"""What a change of settings alters, and so whether it may be made once listeners have started."""

from gesilab.design.settings import StudySettings

HEARD = ("language", "seed", "speech", "design", "conditions", "extra_noises")  # these decide the sounds
LOCKED = (*HEARD, "questions")  # as is whether there is a headphone check


def alters_sounds(old: StudySettings, new: StudySettings) -> bool:
    return bool(_differing(old, new, HEARD))


def alters_steps(old: StudySettings, new: StudySettings) -> bool:
    """Whether a listener's steps, which are known by their index, would be others."""
    return alters_sounds(old, new) or _toggles_headphone_check(old, new)


def locked_changes(old: StudySettings, new: StudySettings) -> list[str]:
    """The names of the changed settings that must stay as they are once a listener has started."""
    return _differing(old, new, LOCKED) + ["screening.headphones"] * _toggles_headphone_check(old, new)


def locked_choices(settings: StudySettings) -> dict[str, list[str]]:
    """By setting, the choices that are no longer open once a listener has started."""
    return {
        "screening.headphones": ["require", "record"] if settings.screening.headphones == "off" else ["off"]
    }


def _toggles_headphone_check(old: StudySettings, new: StudySettings) -> bool:
    return (old.screening.headphones == "off") != (new.screening.headphones == "off")


def _differing(old: StudySettings, new: StudySettings, names: tuple[str, ...]) -> list[str]:
    old, new = old.with_speech(alternatives={}), new.with_speech(alternatives={})  # these only score
    return [name for name in names if getattr(old, name) != getattr(new, name)]
