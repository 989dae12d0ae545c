"""Reading a list that is given as text, without its recordings."""

import tempfile
from pathlib import Path

from gesilab.design.words import kinds
from gesilab.design.words.word_list import read_word_list


def read(data, response=None, language="en", name="list.csv"):
    """The list's kind and its items."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data if isinstance(data, bytes) else data.encode())
        return kinds.read_items(read_word_list(path), language, response)


def items(data, expected, **options):
    """The entries of a list that has no problems, and is of the expected response mode."""
    kind, found = read(data, **options)
    assert (kind.response, found.problems) == (expected, [])
    return found.entries


def problems(data, **options):
    return read(data, **options)[1].problems
