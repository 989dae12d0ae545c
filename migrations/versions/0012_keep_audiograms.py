"""Keep audiograms and the IDs of laboratory links"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "expected_ids",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("id_hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=op.f("fk_expected_ids_study_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", "id_hash", name=op.f("pk_expected_ids")),
    )
    op.create_table(
        "audiograms",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("cohort", sa.Text(), nullable=False),
        sa.Column("participant", sa.Text(), nullable=False),
        sa.Column("folded_id", sa.Text(), nullable=False),
        sa.Column("listener_id", sa.Integer(), nullable=True),
        sa.Column("ears", sa.JSON(), nullable=False),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["listener_id"], ["listeners.id"], name=op.f("fk_audiograms_listener_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=op.f("fk_audiograms_study_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audiograms")),
        sa.UniqueConstraint("listener_id", name=op.f("uq_audiograms_listener_id")),
        sa.UniqueConstraint(
            "study_id", "cohort", "folded_id", name=op.f("uq_audiograms_study_id_cohort_folded_id")
        ),
        sqlite_autoincrement=True,
    )
