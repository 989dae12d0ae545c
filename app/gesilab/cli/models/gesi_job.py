"""What `gesilab gesi` does to the tests of one reference. Only its own process imports GESI."""

from functools import cache, partial

from gesilab.cli.models.batch import attempt
from gesilab.cli.models.gesi_settings import Settings
from gesilab.cli.models.pairing import Pair
from gesilab.cli.models.table import Row


def score(settings: Settings, pairs: list[Pair]) -> list[Row]:
    """A row of the table for each of these pairs, which all have the same reference."""
    from gesilab.cli.models.reference_file import ReferenceFile

    reference = cache(partial(ReferenceFile, pairs[0].reference, settings))

    def row(pair: Pair) -> Row:
        scores = attempt(lambda: reference().score(pair), pair.refusal)
        return scores | {"reference": str(pair.reference), "test": str(pair.test), "system": pair.system}

    return [row(pair) for pair in pairs]
