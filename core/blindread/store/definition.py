"""The tables, views and guards that a file of today's format has, and no others."""

import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files

DEFINITIONS = """SELECT type, name, sql FROM sqlite_master
                 WHERE type = 'trigger' OR tbl_name NOT IN ('_sqlite_migrations', 'sqlite_stat1')"""

# By table, what makes an inserted row take the place of one that is already there.
APPEND_ONLY = {
    "event": (
        "arrival = NEW.arrival",
        "(chain, sequence, id) = (NEW.chain, NEW.sequence, NEW.id)",
    ),
    "free_text": ("digest = NEW.digest",),
    "protocol": ("version = NEW.version",),
    "assignment": (
        "id = NEW.id",
        "(item, reader, arm, round) = (NEW.item, NEW.reader, NEW.arm, NEW.round)",
    ),
}
NOT_ERASED = """WHEN OLD.digest NOT IN (
    SELECT value FROM event, json_each(body, '$.texts') WHERE kind = 'erasure')"""


def script() -> str:
    statements = [files(__package__).joinpath("schema.sql").read_text("utf-8")]
    for table, clashes in APPEND_ONLY.items():
        refuse = f"BEGIN SELECT RAISE(ABORT, '{table} is only ever appended to'); END;"
        # INSERT OR REPLACE deletes without running delete triggers.
        replaces = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {c})" for c in clashes)
        moments = {
            "update": f"UPDATE ON {table}",
            "delete": f"DELETE ON {table} {NOT_ERASED if table == 'free_text' else ''}",
            "replace": f"INSERT ON {table} WHEN {replaces}",
        }
        statements += [
            f"CREATE TRIGGER {table}_no_{n} BEFORE {m} {refuse}" for n, m in moments.items()
        ]
    return "\n".join(statements)


@cache
def expected_definitions() -> frozenset[tuple[str, str, str | None]]:
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(script())
        return frozenset(empty.execute(DEFINITIONS))
