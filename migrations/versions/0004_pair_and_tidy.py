"""Give the database a key to pair it with its folder, and note what is still to be deleted"""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    installation = op.create_table(
        "installation",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("is_paired", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_installation"),
    )
    op.bulk_insert(installation, [{"key": secrets.token_hex(16), "is_paired": False}])
    op.create_table(
        "released_recordings",
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_released_recordings"),
    )
    op.create_table(
        "unfinished_erasures",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_unfinished_erasures"),
        sqlite_autoincrement=True,
    )
