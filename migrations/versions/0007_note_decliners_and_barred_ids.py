"""Note declined forms and barred IDs, and clear the Prolific codes of studies that do not use Prolific

Release 0.1.0 ignored those codes in a study of the kind `code`, where they could be left over from an earlier
choice of recruiter. Now they would be shown in place of each listener's own code.
"""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

CODES = ("completed_code", "screened_out_code", "no_consent_code")
studies = sa.table("studies", sa.column("id"), sa.column("settings", sa.JSON), sa.column("revision"))


def upgrade() -> None:
    for table, column in (("declined_forms", "token_hash"), ("barred_ids", "id_hash")):
        op.create_table(
            table,
            sa.Column("study_id", sa.Integer(), nullable=False),
            sa.Column(column, sa.Text(), nullable=False),
            sa.ForeignKeyConstraint(
                ["study_id"], ["studies.id"], name=f"fk_{table}_study_id", ondelete="CASCADE"
            ),
            sa.PrimaryKeyConstraint("study_id", column, name=f"pk_{table}"),
        )
    clear_unused_codes(op.get_bind())


def clear_unused_codes(connection: sa.Connection) -> None:
    for study_id, settings, _ in connection.execute(sa.select(studies)).all():
        recruiter = settings["recruiter"]
        if recruiter["kind"] == "code" and any(recruiter[name] for name in CODES):
            recruiter.update(dict.fromkeys(CODES))
            changed = {"settings": settings, "revision": secrets.token_hex(8)}
            connection.execute(sa.update(studies).where(studies.c.id == study_id).values(changed))
