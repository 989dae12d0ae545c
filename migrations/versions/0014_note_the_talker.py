"""Note the talker of each word that was heard"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("responses", sa.Column("talker", sa.Text()))
