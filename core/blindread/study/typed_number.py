"""A number as a person types it into a field."""

import re

from blindread.errors import InputError


def typed_number(text: str) -> float:
    """With a decimal point or a decimal comma."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{text} can be read in two ways. Type {whole} or {decimal}.")
    if not re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)", text):
        raise InputError(f'"{text}" is not a number.')
    return float(text.replace(",", "."))
