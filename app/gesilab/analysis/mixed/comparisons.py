"""Which differences between conditions are tested, and at what level. The fit and the planner share this."""

from collections.abc import Sequence
from itertools import combinations

from gesilab.analysis.crossing import Roles

SIGNIFICANCE_LEVEL = 0.05
# The model has listeners differ equally in all conditions. A standard error gives that assumption the weight
# of this many degrees of freedom, beside those of the listeners' own scatter in the conditions concerned.
POOLED_FREEDOM = 4
_MOST_IN_PAIRS = 4


def compared_pairs(conditions: Sequence[str], roles: Roles | None = None) -> list[tuple[int, int]]:
    """The indices of each reference and of the condition that is compared with it."""
    if not roles:
        return pairs_among(len(conditions))
    index = {name: at for at, name in enumerate(conditions)}
    references = (roles[name].reference for name in conditions)
    return [(index[reference], at) for at, reference in enumerate(references) if reference in index]


def pairs_among(count: int) -> list[tuple[int, int]]:
    """Every pair of indices, or each with the first if there are many."""
    return [pair for pair in combinations(range(count), 2) if pair[0] == 0 or count <= _MOST_IN_PAIRS]
