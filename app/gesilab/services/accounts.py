"""Users of the dashboard, and the sessions and API tokens that stand for them."""

import hashlib
import re
import secrets
import time
import unicodedata
from functools import cache
from typing import Literal, NamedTuple, cast

from pwdlib import PasswordHash
from sqlalchemy import Connection, delete, insert, select, update

from gesilab.design.editing.merging import merged
from gesilab.errors import Conflict, Forbidden, NotFound, Refusal
from gesilab.store.store import Store
from gesilab.store.tables import Record, credentials, users

Role = Literal["admin", "experimenter", "analyst"]
CredentialKind = Literal["session", "browser", "token"]  # "browser" only shows an earlier sign-in

SESSION_S = 12 * 3600
BROWSER_S = 180 * 24 * 3600
SHORTEST_PASSWORD = 12
LONGEST_LABEL = 100
_NAME = re.compile(r"[\w.@-]{1,64}")
_hasher = PasswordHash.recommended()


class User(NamedTuple):
    id: int
    name: str
    role: Role

    @property
    def may_manage(self) -> bool:
        """Whether they may change studies, and see who the listeners are."""
        return self.role != "analyst"


class SignedIn(NamedTuple):
    """The secrets for a browser to keep."""

    session: str
    browser: str


def generate_password() -> str:
    return "-".join(
        "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4)) for _ in range(4)
    )


def fold_name(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def all_users(store: Store) -> list[User]:
    with store.database.reading() as connection:
        return [_user(row) for row in connection.execute(select(users).order_by(users.c.name))]


def named(store: Store, name: str) -> User:
    if row := _find(store, name):
        return _user(row)
    raise NotFound(f"There is no user named {name[:80]!r}.")


def add_user(store: Store, name: str, password: str, role: Role) -> User:
    name = fold_name(name)
    if not _NAME.fullmatch(name):
        raise Refusal("A user name is 1 to 64 letters, digits and . _ @ - signs.")
    row = {"name": name, "password_hash": _password_hash(password), "role": role}
    with store.database.writing() as connection:
        if connection.execute(select(users.c.id).where(users.c.name == name)).first():
            raise Conflict(f"A user named {name!r} exists already.", "name_taken")
        return _user(connection.execute(insert(users).values(row).returning(users)).one())


def set_password(store: Store, user: User, password: str) -> None:
    """Signs the user out everywhere. Their API tokens stay."""
    hashed = _password_hash(password)
    with store.database.writing() as connection:
        connection.execute(update(users).where(users.c.id == user.id).values(password_hash=hashed))
        _sign_out_everywhere(connection, user)


def change_password(store: Store, user: User, present: str, new: str) -> SignedIn:
    """A user's own change, after which only the browser that made it is signed in."""
    if not check_password(store, user.name, present):
        raise Forbidden("That is not your present password.", "wrong_password")
    set_password(store, user, new)
    return sign_in(store, user.name, new)


def set_role(store: Store, user: User, role: Role, seen: str = "") -> Role:
    """The role that the user then has. A change signs them out, and their API tokens take the new role."""
    with store.database.writing() as connection:
        everyone = select(users.c.id, users.c.role).order_by(users.c.id).with_for_update()
        present = dict(connection.execute(everyone).all()).get(user.id, user.role)
        role = cast(Role, merged(seen, {"role": role}, {"role": present})["role"])
        if role != "admin":
            _require_another_admin(connection, user)
        changed = update(users).where(users.c.id == user.id, users.c.role != role).values(role=role)
        if connection.execute(changed).rowcount:
            _sign_out_everywhere(connection, user)
    return role


def remove_user(store: Store, user: User) -> None:
    with store.database.writing() as connection:
        _require_another_admin(connection, user)
        connection.execute(delete(users).where(users.c.id == user.id))


def check_password(store: Store, name: str, password: str) -> User | None:
    row = _verified(store, name, password)
    return _user(row) if row else None


def sign_in(store: Store, name: str, password: str) -> SignedIn:
    if row := _verified(store, name, password):
        unchanged = select(users.c.id).filter_by(id=row.id, password_hash=row.password_hash)
        with store.database.writing() as connection:
            if connection.execute(unchanged.with_for_update()).first():
                connection.execute(delete(credentials).where(credentials.c.expires_at < time.time()))
                return SignedIn(
                    _issue(connection, row.id, "session", expires_at=time.time() + SESSION_S),
                    _issue(connection, row.id, "browser", expires_at=time.time() + BROWSER_S),
                )
    raise Forbidden("Wrong user name or password.", "wrong_password")


def sign_out(store: Store, secret: str) -> None:
    with store.database.writing() as connection:
        connection.execute(delete(credentials).where(credentials.c.secret_hash == _hashed(secret)))


def issue_token(store: Store, user: User, label: str) -> str:
    """The secret of a new API token. Only its hash is kept."""
    label = " ".join(label.split())
    if not 0 < len(label) <= LONGEST_LABEL or not label.isprintable():
        raise Refusal(f"Give the token a label of 1 to {LONGEST_LABEL} printable characters.")
    with store.database.writing() as connection:
        return _issue(connection, user.id, "token", label)


def tokens(store: Store, user: User | None = None) -> list[Record]:
    """One user's API tokens, or everyone's: `id`, `owner`, `label` and `created_at`."""
    query = (
        select(credentials.c.id, users.c.name.label("owner"), credentials.c.label, credentials.c.created_at)
        .join(users)
        .where(credentials.c.kind == "token")
        .order_by(credentials.c.id)
    )
    with store.database.reading() as connection:
        return list(connection.execute(query.where(users.c.id == user.id) if user else query))


def revoke_token(store: Store, token_id: int, owner: User | None = None) -> None:
    """With `owner`, only one of theirs."""
    if token_id not in [token.id for token in tokens(store, owner)]:
        raise NotFound("There is no such token. It may have been revoked already.")
    with store.database.writing() as connection:
        connection.execute(delete(credentials).where(credentials.c.id == token_id))


def identify(store: Store, kind: CredentialKind, secret: str) -> User | None:
    query = (
        select(users.c.id, users.c.name, users.c.role)
        .join(credentials)
        .where(credentials.c.kind == kind, credentials.c.secret_hash == _hashed(secret))
        .where(credentials.c.expires_at.is_(None) | (credentials.c.expires_at > time.time()))
    )
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return _user(row) if row else None


def _user(row: Record) -> User:
    return User(row.id, row.name, row.role)


def _find(store: Store, name: str) -> Record | None:
    if not _NAME.fullmatch(name := fold_name(name)):
        return None
    with store.database.reading() as connection:
        return connection.execute(select(users).where(users.c.name == name)).first()


def _verified(store: Store, name: str, password: str) -> Record | None:
    """Takes as long for an unknown name as for a wrong password."""
    row = _find(store, name)
    return row if _hasher.verify(password, row.password_hash if row else _decoy_hash()) else None


def _password_hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Refusal(f"A password needs at least {SHORTEST_PASSWORD} characters.", "short_password")
    return _hasher.hash(password)


def _require_another_admin(connection: Connection, user: User) -> None:
    admins = select(users.c.id).where(users.c.role == "admin").order_by(users.c.id).with_for_update()
    if connection.execute(admins).scalars().all() == [user.id]:
        raise Conflict(f"{user.name} is the last admin. Make someone else an admin first.", "last_admin")


def _sign_out_everywhere(connection: Connection, user: User) -> None:
    theirs = delete(credentials).where(credentials.c.user_id == user.id)
    connection.execute(theirs.where(credentials.c.kind != "token"))


def _issue(
    connection: Connection,
    user_id: int,
    kind: CredentialKind,
    label: str = "",
    expires_at: float | None = None,
) -> str:
    secret = secrets.token_urlsafe()
    row = {"user_id": user_id, "kind": kind, "secret_hash": _hashed(secret), "label": label}
    connection.execute(insert(credentials).values(created_at=time.time(), expires_at=expires_at, **row))
    return secret


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())
