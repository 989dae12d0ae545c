"""Keep own measures and pitch tracks"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "pitch_tracks",
        sa.Column("recording", sa.Text(), nullable=False),
        sa.Column("f0_hz", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("recording", name=op.f("pk_pitch_tracks")),
    )
    op.create_table(
        "own_measures",
        sa.Column("audiogram_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sound", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["audiogram_id"], ["audiograms.id"], name=op.f("fk_own_measures_audiogram_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("audiogram_id", "name", "sound", name=op.f("pk_own_measures")),
    )
    op.execute(
        "INSERT INTO jobs (study_id, kind, subject, priority, state, requests, attempts, not_before) "
        "SELECT id, 'pitch', '', 13, 'pending', 1, 0, 0 FROM studies"
    )
