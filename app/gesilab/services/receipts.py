"""Receipts of the dashboard's forms, by which a form that is sent twice is carried out once.

A form's ticket is computed from the session's secret and all that the form holds. The database keeps only the
ticket's hash, and the receipt encrypted with the ticket. So a receipt may hold a password that is shown once.
"""

import base64
import hashlib
import hmac
import time

from cryptography.fernet import Fernet
from pydantic import BaseModel, Field
from sqlalchemy import delete, select, update

from gesilab.services.accounts import SESSION_S
from gesilab.store.database import upsert
from gesilab.store.store import Store
from gesilab.store.tables import receipts

SECRET_SHOWN_S = 600


class Receipt(BaseModel):
    """What a form did."""

    path: str  # of the page that comes next
    message: str
    secret: str = ""  # a password, token or link to copy
    secret_kind: str = ""
    at: float = Field(default_factory=time.time)


def ticket_of(session: str, form: str) -> str:
    return hmac.new(session.encode(), form.encode(), "sha256").hexdigest()


def reserve(store: Store, ticket: str) -> bool:
    """Whether this is the first request with the ticket. If so, it must `complete` or `release` it."""
    with store.database.writing() as connection:
        connection.execute(delete(receipts).where(receipts.c.created_at < time.time() - SESSION_S))
        added = upsert(connection, receipts).values(ticket_hash=_hashed(ticket), created_at=time.time())
        return connection.execute(added.on_conflict_do_nothing().returning(receipts)).first() is not None


def complete(store: Store, ticket: str, receipt: Receipt) -> None:
    encrypted = _cipher(ticket).encrypt(receipt.model_dump_json().encode())
    with store.database.writing() as connection:
        connection.execute(update(receipts).filter_by(ticket_hash=_hashed(ticket)).values(content=encrypted))


def release(store: Store, ticket: str) -> None:
    """A form that got no receipt, such as one that was refused, can be sent again."""
    with store.database.writing() as connection:
        connection.execute(delete(receipts).filter_by(ticket_hash=_hashed(ticket), content=None))


def find(store: Store, ticket: str) -> Receipt | None:
    query = select(receipts.c.content).filter_by(ticket_hash=_hashed(ticket))
    with store.database.reading() as connection:
        if not (encrypted := connection.execute(query).scalar()):
            return None
    receipt = Receipt.model_validate_json(_cipher(ticket).decrypt(encrypted))
    return receipt if time.time() < receipt.at + SECRET_SHOWN_S else receipt.model_copy(update={"secret": ""})


def _hashed(ticket: str) -> str:
    return hashlib.sha256(ticket.encode()).hexdigest()


def _cipher(ticket: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hmac.digest(ticket.encode(), b"receipt", "sha256")))
