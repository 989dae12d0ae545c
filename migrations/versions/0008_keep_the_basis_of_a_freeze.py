"""Keep what a freeze rests on until a worker has stored it"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("frozen_analyses", sa.Column("basis", sa.JSON(none_as_null=True), nullable=True))
