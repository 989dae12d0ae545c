"""The tables. Times are seconds since 1970, UTC. Change one, and add a migration.

Responses, sittings and events are facts, only ever appended. Sounds, measures, results and jobs are derived
and can be rebuilt.
"""

from typing import Any, TypeAlias

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Table,
    Text,
    UniqueConstraint,
    func,
)

Record: TypeAlias = Row[*tuple[Any, ...]]

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _owner(name: str, table: str, **options: Any) -> Column[int]:
    """A reference to the row that this one is erased with."""
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text, unique=True),
    _required("settings", JSON),
    _required("materials", JSON),
    _required("revision", Text),  # random, and new whenever settings or materials change
    _required("state", Text),  # open, paused or closed
    _required("secret", Text),  # signs laboratory links
    _required("created_at", Double),
    _required("declined", Integer, default=0),  # of those who decline or withdraw, only a count is kept
    _required("withdrawn", Integer, default=0),
    sqlite_autoincrement=True,
)

settings_changes = Table(  # since the study's first real listener: see services/settings_history.py
    "settings_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies", index=True),
    _required("at", Double),
    Column("setting", Text),  # none marks the time before which changes were not recorded
    Column("old", Text),
    Column("new", Text),
)

listeners = Table(
    "listeners",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
    _required("pseudonym", Text),
    _required("cohort", Text),  # real, simulated or preview; cohorts share no slots, quota or results
    _required("setting", Text),  # remote or laboratory
    _required("recruiter_id", Text),  # as given
    _required("folded_id", Text),  # as compared
    _required("recruiter_details", JSON),
    _required("token", Text, unique=True),  # the secret in the private link
    _required("completion_code", Text),
    _required("seed", BigInteger),
    _required("consent_text", Text),
    _required("consented_at", Double),
    Column("questionnaire", JSON(none_as_null=True)),
    Column("slot", Integer),
    Column("outcome", Text),  # completed or screened_out; none while under way
    Column("gate", Text),  # the one that screened them out
    Column("finished_at", Double),
    Column("excluded", Boolean),  # the experimenter's choice; none leaves it to the study's rules
    _required("excluded_by_rule", Boolean, default=False),
    _required("note", Text, default=""),
    # Where the listener is.
    _required("sitting", Integer, default=0),
    _required("step", Integer, default=0),  # the index to be answered next
    _required("reached", Integer, default=0),  # the main part is done up to this index
    _required("stage", Text, default="questions"),  # the kind of that step
    _required("words_answered", Integer, default=0),
    _required("active_at", Double),
    Column("device", Text),  # the browser of this sitting
    Column("tab", Text),  # the one page that may answer
    _required("downloads", JSON, default=dict),  # per unanswered word, by step
    _required("presumed_plays", JSON, default=dict),  # the same, for plays in a browser that was left
    Column("tracks", Text),  # in an adaptive study: see `services.participation.tracking`
    UniqueConstraint("study_id", "pseudonym"),
    UniqueConstraint("study_id", "completion_code"),
    UniqueConstraint("folded_id", "study_id", "cohort"),
    Index(None, "study_id", "cohort"),
    sqlite_autoincrement=True,
)


def is_excluded(
    by_rule: ColumnElement[bool] | bool = listeners.c.excluded_by_rule,
    by_choice: ColumnElement[Any] = listeners.c.excluded,
) -> ColumnElement[bool]:
    """The rule of exclusion: the experimenter's choice if they made one, or else the flags' verdict."""
    return func.coalesce(by_choice, by_rule)


declined_forms = Table(  # so that a consent form that is declined twice is counted once
    "declined_forms",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("token_hash", Text, primary_key=True),  # of the form's random token, which says nothing of anyone
)

barred_ids = Table(  # those who erased themselves and may not start again, until the study closes
    "barred_ids",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("id_hash", Text, primary_key=True),  # keyed with the study's secret
)

expected_ids = Table(  # those for whom a laboratory link was made: see `services.audiograms.participants`
    "expected_ids",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("id_hash", Text, primary_key=True),  # keyed with the study's secret
)

audiograms = Table(  # a correction replaces the row, and so deletes whatever refers to it
    "audiograms",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
    _required("cohort", Text),
    _required("participant", Text),  # the ID as given
    _required("folded_id", Text),
    Column(
        "listener_id", Integer, ForeignKey("listeners.id", ondelete="CASCADE"), unique=True
    ),  # once they come
    _required("ears", JSON),
    _required("saved_at", Double),
    UniqueConstraint("study_id", "cohort", "folded_id"),
    sqlite_autoincrement=True,
)

sittings = Table(
    "sittings",
    metadata,
    _owner("listener_id", "listeners", primary_key=True),
    Column("sitting", Integer, primary_key=True),
    _required("started_at", Double),
    _required("browser", Text),
    _required("sample_rate_hz", Integer),
)

responses = Table(
    "responses",
    metadata,
    _owner("listener_id", "listeners", primary_key=True),
    Column("sitting", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    _required("kind", Text),
    _required("part", Integer),
    _required("number", Integer),
    _required("value", Text),  # exactly as given
    _required("answered_at", Double),
    _required("response_ms", Integer),  # from the start of the sound
    _required("plays", Integer),
    _required("hidden", Boolean),
    # What was heard, as far as it applies to the kind of step.
    Column("word", Integer),
    Column("condition", Text),
    Column("snr_db", Double),
    Column("downloads", Integer),
    Column("frequency_hz", Integer),
    Column("ascending", Boolean),
    Column("expected", Integer),  # the headphone target, or the pips in the catch sequence
    Column("allowance_db", Integer),  # the part of an adaptive SNR that is for the word's difficulty
    Column("talker", Text),
    Index(None, "word", "value", "listener_id"),  # counts a study's answers without sorting them
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("listener_id", "listeners", index=True),
    _required("at", Double),
    _required("kind", Text),  # playback_error
    _required("detail", Text),
)

sounds = Table(
    "sounds",
    metadata,
    Column("key", Text, primary_key=True),
    _required("size", Integer),
    _required("crc32", BigInteger),
)

measures = Table(
    "measures",
    metadata,
    Column("sound", Text, ForeignKey("sounds.key", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    _required("value", LargeBinary),
)

own_measures = Table(  # made with a listener's own ears, and so health data
    "own_measures",
    metadata,
    _owner("audiogram_id", "audiograms", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("sound", Text, primary_key=True),
    _required("value", LargeBinary),
)

pitch_tracks = Table(  # of the trimmed recordings, for GESI
    "pitch_tracks",
    metadata,
    Column("recording", Text, primary_key=True),
    _required("f0_hz", LargeBinary),
)

listener_results = Table(
    "listener_results",
    metadata,
    _owner("listener_id", "listeners", primary_key=True),
    _required("version", Text, server_default=""),  # of the analysis that made them
    _required("basis", Text),  # a hash of the answer key and the settings that they follow from
    _required("summary", Text),
    _required("trials", LargeBinary),
)

analyses = Table(
    "analyses",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("cohort", Text, primary_key=True),
    _required("version", Text, server_default=""),  # of the analysis that made it
    _required("computed_at", Double),
    _required("findings", Text),  # fits, errors and group SRTs
    _required("cells", LargeBinary),  # what is known of each listener in each cell
)

mixed_models = Table(  # see `services.results.stored_models`
    "mixed_models",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("cohort", Text, primary_key=True),
    _required("version", Text),  # of the analysis that made them
    _required("computed_at", Double),
    _required("basis", Text),
    _required("n_finishers", Integer),
    _required("fits", Text),
    _required("listener_fits", Text),
    Column("crowd", JSON(none_as_null=True)),  # what a new listener's adaptive tracks start from
)

kept_sigmoids = Table(  # what a study borrowed from one that has since been erased
    "kept_sigmoids",
    metadata,
    _owner("study_id", "studies", primary_key=True),
    Column("cohort", Text, primary_key=True),
    _required("sigmoids", JSON),
)

# Unlike other results, a frozen analysis cannot be rebuilt.
frozen_analyses = Table(
    "frozen_analyses",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
    _required("name", Text),
    _required("cohort", Text),
    _required("state", Text),  # see `services.results.freezing`
    _required("changed_at", Double),
    _required("n_listeners", Integer, default=0),  # those included
    Column(
        "basis", JSON(none_as_null=True)
    ),  # until it is stored: the study as it was when this was asked for
    UniqueConstraint("study_id", "name"),
    sqlite_autoincrement=True,
)

frozen_listeners = Table(
    "frozen_listeners",
    metadata,
    _owner("frozen_id", "frozen_analyses", primary_key=True),
    _owner("listener_id", "listeners", primary_key=True, index=True),
)

frozen_parts = Table(  # the pieces of one zip file
    "frozen_parts",
    metadata,
    _owner("frozen_id", "frozen_analyses", primary_key=True),
    Column("part", Integer, primary_key=True),
    _required("data", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
    _required("kind", Text),
    _required("subject", Text),
    _required("priority", Integer),  # lowest first
    _required("state", Text),  # pending, done or failed
    _required("requests", Integer),  # rises when the job is asked for again, so that it runs again
    _required("attempts", Integer),
    _required("not_before", Double),  # the end of a lease, or of the pause after a failure
    Column("holder", Text),
    Column("error", Text),
    UniqueConstraint("study_id", "kind", "subject"),
    Index(None, "state", "priority", "id"),
    sqlite_autoincrement=True,
)

released_recordings = Table(  # those that may have become unused: see `services.collector`
    "released_recordings",
    metadata,
    Column("key", Text, primary_key=True),
)

unfinished_erasures = Table(  # those that may have left bytes in the database's files
    "unfinished_erasures",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("erased_at", Double),
    sqlite_autoincrement=True,
)

installation = Table(  # one row: see `store.pairing`
    "installation",
    metadata,
    Column("key", Text, primary_key=True),
    _required("is_paired", Boolean),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    _required("seen_at", Double),
)

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text, unique=True),
    _required("password_hash", Text),
    _required("role", Text),  # admin, experimenter or analyst
    sqlite_autoincrement=True,
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("user_id", "users", index=True),
    _required("kind", Text),  # session or token
    _required("secret_hash", Text, unique=True),
    _required("label", Text),
    _required("created_at", Double),
    Column("expires_at", Double),
    sqlite_autoincrement=True,
)

receipts = Table(  # of the dashboard's forms: see services/receipts.py
    "receipts",
    metadata,
    Column("ticket_hash", Text, primary_key=True),
    _required("created_at", Double, index=True),
    Column("content", LargeBinary),  # encrypted; none while the form is being carried out
)
