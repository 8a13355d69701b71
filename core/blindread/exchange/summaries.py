"""The totals and means that people add to a spreadsheet, which must not count as ratings."""

import re

import numpy as np

from blindread.agreement.ratings import Floats, Mask
from blindread.exchange.problems import Problems
from blindread.exchange.spelling import quoted
from blindread.exchange.table import Table

_STATISTIC = r"(?:sub)?totals?|sums?|means?|averages?|avg|medians?|st(?:d|andard)?\.? ?dev\w*|std"
SUMMARY = re.compile(rf"(?i)\b(?:{_STATISTIC})\b")
# The whole name, since "total gastrectomy 3" is an item.
_SUMMARY_ROW = (
    rf"\0(?i:(?:grand |overall |column )?(?:{_STATISTIC}|sd)(?: values?| scores?)?"
    r"\.?(?: ?\([^\0]{0,40}\))?:?)\0"
)
_LAST_ROWS = 4
_ROUNDING = 0.01


def refuse_summary_rows(table: Table, value: Floats, problems: Problems) -> None:
    item = table["item"]
    problems.flag(
        table,
        item.matches(_SUMMARY_ROW) | _sum_up(table, value),
        lambda at: f"{quoted(item[at])} sums up other rows. Delete it, or rename the item.",
        item.codes,
    )


def _sum_up(table: Table, value: Floats) -> Mask:
    """In any language: words under numbered items, beside each reader's sum or mean of those."""
    item, found = table["item"], np.zeros(len(table), bool)
    is_numbered = [bool(re.search(r"\d", name)) for name in item.texts[-_LAST_ROWS - 1 :]]
    if is_numbered[-1] or not any(is_numbered):
        return found
    first_in_words = len(item.texts) - is_numbered[::-1].index(True)
    reader, known = table["reader"], ~np.isnan(value)
    column = table["finding"].codes * len(reader.texts) + reader.codes
    above = known & (item.codes < first_in_words)
    count, total = (
        np.bincount(column[above], weights, column.max() + 1) for weights in (None, value[above])
    )
    for code in range(first_in_words, len(item.texts)):
        own = known & (item.codes == code)
        counts, sums = count[column[own]], total[column[own]]
        # Among whole numbers, such as grades, one that equals the mean is no rarity.
        means = [sums / np.maximum(counts, 1)] if (value[own] % 1).any() else []
        if own.sum() > 1 and (counts > 2).all() and (sums > value[above].max()).any():
            found |= own & any(np.allclose(value[own], s, _ROUNDING) for s in [sums, *means])
    return found
