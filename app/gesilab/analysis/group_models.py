"""The mixed models of a group of finishers: one of all who are included, and one of each setting."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gesilab.analysis.cells import Setting
from gesilab.analysis.crossing import Roles
from gesilab.analysis.mixed.fit import Names, fit_model
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.summary import Finisher
from gesilab.analysis.trials import Numbers, Rows
from gesilab.analysis.views import settings_shown

Models = dict[Setting, ModelFit]


@dataclass(frozen=True, eq=False)
class Group:
    """Everything that the models depend on.

    Attributes:
        members: Each included finisher, with their rows of the table of trials.
        conditions, items: The names that the numbers in those rows refer to.
    """

    members: Sequence[tuple[Finisher, Rows]]
    conditions: Sequence[str]
    items: Sequence[str]
    roles: Roles = field(default_factory=dict)

    @cached_property
    def basis(self) -> str:
        """A hash of the data. Two groups with the same one have the same models."""
        design = list(self.conditions), list(self.items), dict(self.roles)
        hashed = hashlib.blake2b(repr(design).encode(), digest_size=16)
        for finisher, rows in self.members:
            hashed.update(repr((finisher.pseudonym, finisher.setting, len(rows))).encode() + rows.tobytes())
        return hashed.hexdigest()

    def fit(self) -> Models:
        """The settings have models of their own only if the group has both. An empty group has none."""
        return {
            each: fit_model(*self.table(each), roles=self.roles)
            for each in settings_shown([who for who, _ in self.members])
        }

    def table(self, setting: Setting = "all") -> tuple[Rows, Numbers, Names]:
        """The trials of a setting's listeners, as `fit_model` takes them."""
        chosen = {who.pseudonym: rows for who, rows in self.members if setting in ("all", who.setting)}
        listener = np.repeat(np.arange(len(chosen)), [len(rows) for rows in chosen.values()])
        names = Names(list(chosen), self.conditions, self.items)
        return np.concatenate(list(chosen.values())), listener, names
