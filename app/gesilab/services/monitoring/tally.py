"""How often each answer was given to each item."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, Select, func, select

from gesilab.store.tables import responses


def tally(connection: Connection, who: Select[int], items: Collection[int]) -> Iterator[tuple[int, str, int]]:
    """Each item and answer exactly as these listeners gave it, with its count, the commonest first."""
    answer = responses.c["word", "value"]
    listener_id = responses.c.listener_id + 0  # or SQLite goes listener by listener, and must then sort
    query = select(*answer, func.count().label("times"))
    query = query.where(responses.c.word.in_(list(items)), listener_id.in_(who))
    with connection.execute(query.group_by(*answer).order_by(func.count().desc(), *answer)) as rows:
        yield from ((row.word, row.value, row.times) for row in rows)
