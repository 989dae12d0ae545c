"""Keep the sigmoids of erased studies, and remove what release 0.1.0 should not have kept"""

import re
import time

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "kept_sigmoids",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("cohort", sa.Text(), nullable=False),
        sa.Column("sigmoids", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_kept_sigmoids_study_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", "cohort", name="pk_kept_sigmoids"),
    )
    _take_private_links_out_of_errors()
    # Earlier withdrawals may have left stray bytes.
    request = "INSERT INTO unfinished_erasures (erased_at) SELECT :now FROM studies WHERE withdrawn > 0"
    op.get_bind().execute(sa.text(request), {"now": time.time()})


def _take_private_links_out_of_errors() -> None:
    connection = op.get_bind()
    errors = "SELECT events.id, detail, token FROM events JOIN listeners ON listeners.id = listener_id"
    for event_id, detail, token in connection.execute(sa.text(errors)).all():
        if (safe := re.sub(r"/r/[\w-]+", "/r/…", detail).replace(token, "…")) != detail:
            change = sa.text("UPDATE events SET detail = :detail WHERE id = :id")
            connection.execute(change, {"detail": safe, "id": event_id})
