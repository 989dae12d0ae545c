"""Closed sets, with or without recordings."""

from gesilab.design.items import ChoiceSet, Word
from gesilab.design.modes.choices import ChoicesMode
from gesilab.design.settings import StudySettings


def item(*places):
    """Each place is its right choice, and then its choices as the list gives them."""
    sets = tuple(ChoiceSet(answer=answer, choices=tuple(choices)) for answer, choices in places)
    return Word(text=" ".join(each.answer for each in sets), file="a.wav", recording="a", places=sets)


def mode_of(*items):
    return ChoicesMode(StudySettings(name="closed"), items)
