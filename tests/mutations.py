"""Ways in which a file goes wrong. Each takes its bytes and a random source, and gives bytes."""

import gzip
import json
import re
import sqlite3
from contextlib import closing, suppress
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

WORDS = (
    *("", " ", "0", "-1", "0.5", "1e308", "-1e308", "1e-320", "1e999", "nan", "inf", "9" * 19),
    *("9" * 5000, "x" * 5000, "NA", "not assessable", "skipped", "true", "null", "[]", "{}", '""'),
    *("\0", "\r", '"', ",", ";", "\t", "..", "/", "\\", "=1+1", "<b>", "²", "٣", "İ", "\\ud800"),
    *("2020-02-30", "item", "reader", "value", "grade", "size", "ana", "[" * 2000),
)
VALUES = (
    *(None, True, 0, -1, 2, 0.5, 2**31, 2**63 - 1, 10**30, 1e308, float("nan"), float("inf")),
    *("", " ", "x", "\0", "\ud800", "x" * 5000, "grade", [], [[]], [0], ["x", "x"], {}, {"x": {}}),
)


def in_bytes(data, rng):
    start = rng.randrange(len(data))
    end = start + rng.choice([1, 4, 64, 4096])
    before, part, after = data[:start], data[start:end], data[end:]
    noise = rng.randbytes(len(part))
    changes = noise, bytes(len(part)), b"", part * 2
    return rng.choice([before, *(before + change + after for change in changes)])


def in_used_byte(data, rng):
    """Most of a small database is zeros that nothing reads."""
    place = rng.choice([match.start() for match in re.finditer(rb"[^\0]", data)])
    return data[:place] + bytes([data[place] ^ 1 << rng.randrange(8)]) + data[place + 1 :]


def in_words(data, rng):
    parts = re.split(rb"([\w.]+)", data)
    for _ in range(rng.randint(1, 2)):
        parts[rng.randrange(1, len(parts), 2)] = rng.choice(WORDS).encode()
    return b"".join(parts)


def in_lines(data, rng):
    lines = data.splitlines(keepends=True)
    start = rng.randrange(len(lines))
    end = start + rng.choice([1, 1, 3, len(lines)])
    lines[start:end] = rng.choice([[], lines[start:end] * 2, lines[start:end][::-1]])
    return b"".join(lines)


def in_json(data, rng):
    """It stays JSON, with one value replaced or removed."""
    holder = [json.loads(data)]
    parent, key = rng.choice(list(_places(holder)))
    if parent is not holder and rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = rng.choice(VALUES)
    return json.dumps(holder[0]).encode()


def in_toml_value(data, rng):
    found = rng.choice(list(re.finditer(rb"(?<= = ).+", data)))
    value = json.dumps(rng.choice(VALUES), separators=(",", "=")).encode()
    return data[: found.start()] + value.lower().replace(b"inity", b"") + data[found.end() :]


def in_gzipped_json(data, rng):
    lines = gzip.decompress(data).splitlines()
    at = rng.randrange(len(lines))
    lines[at] = in_json(lines[at], rng)
    return gzip.compress(b"\n".join(lines))


def in_sheet(data, rng):
    return with_sheet(data, lambda xml: rng.choice([in_words, in_bytes])(xml, rng))


def in_cell(data, rng):
    """As with a database browser: whatever the schema's own guards let through."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.deserialize(data)
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table'"
        ).fetchall()
        while not database.total_changes:
            table, column = rng.choice(columns)
            with suppress(sqlite3.Error, OverflowError, UnicodeError, IndexError):
                [old] = rng.choice(database.execute(f'SELECT "{column}" FROM {table}').fetchall())
                new = rng.choice(VALUES)
                if isinstance(old, bytes) and old:
                    new = in_bytes(old, rng)
                elif isinstance(old, str) and old[:1] == "{":
                    new = in_json(old, rng).decode()
                where = f'WHERE "{column}" IS ?'
                if rng.random() < 0.1:
                    database.execute(f"DELETE FROM {table} {where}", [old])
                else:
                    database.execute(f'UPDATE {table} SET "{column}" = ? {where}', [new, old])
        return database.serialize()


def with_sheet(workbook, change):
    changed = BytesIO()
    with ZipFile(BytesIO(workbook)) as old, ZipFile(changed, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, change(part) if name.endswith("sheet1.xml") else part)
    return changed.getvalue()


def _places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from _places(child)
