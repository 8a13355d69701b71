"""The name that stands in for an item's own."""

import secrets
import struct
from collections.abc import Iterable, Iterator

# No vowels, so no words, and nothing that is mistaken for something else when read aloud.
LETTERS = "BCDFGHJKMNPQRTVWX2346789"
ALIASES = len(LETTERS) ** 6


def alias(random_id: int) -> str:
    base = len(LETTERS)
    letters = "".join(LETTERS[random_id // base**place % base] for place in range(6))
    return f"{letters[:3]}-{letters[3:]}"


def random_ids(taken: Iterable[int] = ()) -> Iterator[int]:
    """Each with an alias of its own. By chance alone, two of 20,000 would share one."""
    used = {id_ % ALIASES for id_ in taken}
    while True:
        for [drawn] in struct.iter_unpack("Q", secrets.token_bytes(4096)):
            if (id_ := drawn >> 2) % ALIASES not in used:
                used.add(id_ % ALIASES)
                yield id_
