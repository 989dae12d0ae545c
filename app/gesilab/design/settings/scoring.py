"""The [scoring] section of a study's settings."""

from gesilab.design.section import Section


class Scoring(Section):
    """What still counts as a right keyword of an English sentence."""

    plurals: bool = False
    """Accept a regular plural for its singular, and the reverse: dogs for dog."""
    tense: bool = False
    """Accept a regular past for its present, and the reverse: walked for walk."""
    articles: bool = False
    """Accept a, an and the for each other, where they are keywords."""
