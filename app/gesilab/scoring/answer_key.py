"""A study's answer key. Every part of gesilab that asks whether an answer is right asks it here."""

from dataclasses import dataclass

from gesilab.scoring.words import Score, is_right, score_answer


@dataclass(frozen=True)
class AnswerKey:
    """The right answers to a list of items, which are known by their index in the list.

    Attributes:
        language: A code such as "en" or "ja".
        spellings: For each item, the word followed by its other right spellings.
    """

    language: str
    spellings: tuple[tuple[str, ...], ...]

    def score(self, item: int, answer: str) -> Score:
        word, *alternatives = self.spellings[item]
        return score_answer(answer, word, self.language, alternatives)

    def is_right(self, item: int, answer: str) -> bool:
        """The same as `score(...).correct`, without the cost of working out partial credit."""
        return is_right(answer, self.spellings[item], self.language)
