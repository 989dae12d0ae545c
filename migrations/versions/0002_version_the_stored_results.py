"""Version the stored results"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table in ("listener_results", "analyses"):
        op.add_column(table, sa.Column("version", sa.Text(), nullable=False, server_default=""))
