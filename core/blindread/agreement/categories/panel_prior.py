"""The pseudo-item of the smoothed bootstrap, as an item that a whole panel rated."""

from functools import lru_cache
from math import sqrt

import numpy as np
from scipy.sparse import coo_array

from blindread.agreement.categories.prior import nearness
from blindread.agreement.categories.scale import Scale
from blindread.agreement.categories.tally import Tally, panel_terms
from blindread.agreement.ratings import Codes, Floats
from blindread.agreement.results import Basis


class PanelPrior:
    def __init__(
        self, seen: Tally, squares: Tally, ratings: Codes, read: Codes, basis: Basis
    ) -> None:
        """`squares` sums the items' squared terms. `ratings` counts by item, `read` by reader."""
        paired = ratings[ratings > 1]
        self.pairs = float(np.mean(paired * (paired - 1))) / 2
        """Of ratings, in the usual item."""
        self._scale, self._ratings = seen.scale, float(paired.mean())
        self._weight = sqrt(basis.items / basis.patients)
        self._read = (read / len(ratings)).astype(np.float32)
        self._severity = self._as_bad_as(seen.differing["plain"], squares.differing["plain"])
        self._category_severity = self._as_bad_as(seen.split, squares.split)
        self._nearness = nearness(seen, self.pairs)

    def add(self, totals: Floats, cells: Floats) -> None:
        """Adds resamples of a pair's pseudo-item, weighing in each sum as the usual item does."""
        agreeing = np.eye(self._scale.size, dtype=bool).reshape(-1, 1)
        masses = cells * (self._weight * np.where(agreeing, 1, self._severity))
        prior = Tally.of_panel(self._scale, _two_ratings(self._scale) @ masses)
        disputed = (prior.chances - prior.matches) * (self._category_severity / self._severity)
        prior.chances[...] = prior.matches + disputed
        into = Tally.of_panel(self._scale, totals)
        for names, times in (
            (("paired", "votes", "split"), 1.0),
            (("matches", "chances"), self.pairs),
            (("values", "coincidences"), self._ratings / 2),
        ):
            for name in names:
                getattr(into, name)[...] += times * getattr(prior, name)
        for (weighting, differing), near in zip(
            into.differing.items(), self._nearness, strict=True
        ):
            differing += prior.differing[weighting] * near
        into.usage[...] += self._read[:, None, None] * prior.votes

    def scaled(self, top_up: Floats) -> Floats:
        """A pair's `category_top_up`, for this panel."""
        masses = self._weight * top_up
        masses[1] *= self._category_severity
        return masses

    def _as_bad_as(self, shares: Floats, squares: Floats) -> Floats:
        """The share of its pairs that disagree, in an item like those that hold the disagreement.

        A panel seldom disagrees in all its pairs, as two readers do. Until it has disagreed, the
        item is an even split between two categories.
        """
        even, credit = self._ratings / (2 * (self._ratings - 1)), 2 / self._ratings
        return ((squares + credit * even**2) / (shares + credit * even)).astype(np.float32)


@lru_cache(maxsize=8)
def _two_ratings(scale: Scale) -> coo_array:
    """The terms of an item that two readers rated, by each cell of their table."""
    cell = np.arange(scale.size**2)
    codes = np.concatenate(np.divmod(cell, scale.size))
    terms = panel_terms(scale, np.tile(cell, 2), np.repeat([0, 1], len(cell)), codes)
    return coo_array(terms.T, dtype=np.float32)
