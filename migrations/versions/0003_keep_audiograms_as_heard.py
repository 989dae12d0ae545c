"""Keep the audiograms of existing studies as they were heard

Release 0.1.0 interpolated every audiogram to the seven octave frequencies, and later releases use every
frequency. So that an existing study keeps its sounds, an audiogram with other frequencies is replaced by the
seven levels that were simulated. A remark on the study records what had been given.
"""

import secrets

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

OCTAVES_HZ = (125, 250, 500, 1000, 2000, 4000, 8000)
studies = sa.table(
    "studies",
    sa.column("id"),
    sa.column("settings", sa.JSON),
    sa.column("materials", sa.JSON),
    sa.column("revision"),
)


def upgrade() -> None:
    connection = op.get_bind()
    for study_id, settings, materials, _ in connection.execute(sa.select(studies)).all():
        remarks = [remark for each in settings["conditions"] if (remark := reduce_to_octaves(each))]
        if remarks:
            materials["remarks"] = [*materials["remarks"], *remarks]
            changed = {"settings": settings, "materials": materials, "revision": secrets.token_hex(8)}
            connection.execute(sa.update(studies).where(studies.c.id == study_id).values(changed))


def reduce_to_octaves(condition: dict) -> str | None:
    """Change the condition if it needs it, and return a remark that says so."""
    if not isinstance(condition["audiogram"], dict):
        return None
    given = sorted((float(frequency), level) for frequency, level in condition["audiogram"].items())
    if all(frequency in OCTAVES_HZ for frequency, _ in given):
        return None
    # The levels are part of each sound's key, so this arithmetic must stay exactly that of 0.1.0.
    frequencies_hz, levels = zip(*((frequency, max(0.0, level)) for frequency, level in given), strict=True)
    condition["audiogram"] = np.interp(erb_number(OCTAVES_HZ), erb_number(frequencies_hz), levels).tolist()
    pairs = ", ".join(f"{frequency:g} = {level:g}" for frequency, level in given)
    return (
        f"The audiogram of {condition['name']} was given as {pairs}. This study was made when only the seven "
        "octave frequencies were simulated, so its settings now show the levels at those, and its sounds "
        "are unchanged."
    )


def erb_number(frequencies_hz: tuple) -> np.ndarray:
    return 21.4 * np.log10(1 + 0.00437 * np.asarray(frequencies_hz))
