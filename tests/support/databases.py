"""A new, empty database on a PostgreSQL server."""

import secrets
from contextlib import contextmanager

import psycopg
from sqlalchemy import make_url


@contextmanager
def new_database_url(server, template=None):
    """Without a server, None: the URL that stands for SQLite. `template` is the URL of a database to copy."""
    if not server:
        yield None
        return
    name = f"gesilab_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(
            f"CREATE DATABASE {name} TEMPLATE {make_url(template).database if template else 'template1'}"
        )
    try:
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
