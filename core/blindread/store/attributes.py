"""The attributes of an item or a person, which the schema can hold only as JSON."""

from pydantic import TypeAdapter

decoded = TypeAdapter(dict[str, str]).validate_json
"""Anything but texts by name raises, so that the damage is met while the file is still open."""
