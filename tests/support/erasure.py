"""Looking for what an erasure has left behind."""

from sqlalchemy import select

from gesilab.store import tables


def found(store, traces):
    """Those that are in any byte of the data folder, or in any row of the database."""
    haystacks = [path.read_bytes() for path in store.settings.data.rglob("*") if path.is_file()]
    with store.database.reading() as connection:
        for table in tables.metadata.sorted_tables:
            haystacks.append(repr([tuple(row) for row in connection.execute(select(table))]).encode())
    return {trace for trace in traces if any(trace.encode() in each for each in haystacks)}
