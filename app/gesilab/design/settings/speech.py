"""The [speech] section of a study's settings."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from gesilab.design import maskers
from gesilab.design.items import ModeName
from gesilab.design.maskers import Masker
from gesilab.design.section import Line, OnRequest, Section

BUNDLED = "bundled"  # as `speech.words`: the words that come with gesilab
MOST_WORDS = 5000


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(f"{name!r} is not a text encoding; try shift_jis, cp1252 or utf-16") from None
    return name


Encoding = Annotated[Line, AfterValidator(_known_encoding)]


class Speech(Section):
    """The recordings. Paths are relative to study.toml."""

    words: Line = "words.csv"
    """The word list (CSV, TSV, xlsx), a folder or zip of recordings named after words, or "bundled"."""
    response: Annotated[ModeName | None, OnRequest()] = None
    """Whether listeners type a word, type a sentence, or pick from choices. By default the list decides."""
    recordings: Line | None = None
    """The folder or zip that holds the list's recordings. The default is the list's own folder."""
    encoding: Encoding = "utf-8"
    """The text encoding of a CSV or TSV list, such as shift_jis."""
    zip_encoding: Encoding | None = None
    """The encoding of file names in a zip, if they are neither UTF-8 nor Shift-JIS, such as cp850."""
    sheet: Line | None = None
    """The sheet to read, if an xlsx file has several word lists."""
    familiarity: Line | None = None
    """Test only the words with this value in the list's `familiarity` column."""
    keep_lists_whole: bool = True
    """Keep the words that share a value in the `list` column together in one cell."""
    leading_sentence: Line | None = None
    """A recording of the sentence that opens every block. The default is the bundled one."""
    masker: Line | None = None
    """A recording of the noise, or "speech-shaped". The default is the bundled babble."""
    babble_from: Line | None = None
    """In place of a masker, a folder or zip of speech to make 32-talker babble from."""
    alternatives: dict[Line, tuple[Line, ...]] = Field(default={}, max_length=MOST_WORDS)
    """By word or keyword, the other spellings that count as right, in place of those in the list."""

    @property
    def noise(self) -> Masker:
        """The masker of every condition that has none of its own."""
        if self.babble_from:
            return Masker("own-babble", self.babble_from)
        return Masker.named(self.masker or maskers.BABBLE)

    @model_validator(mode="after")
    def _one_masker(self) -> Self:
        if self.masker and self.babble_from:
            raise ValueError("give `masker` or `babble_from`, not both")
        return self
