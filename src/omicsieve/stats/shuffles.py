"""Whether t and F tests hold their error rate on these values, judged by shuffling the outcome.

Far in the tail they do not, when skewed features meet unequal classes: a few high values that fall
in the small class by chance give a p-value that is many times too small.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import orthonormal_basis
from omicsieve.stats.effects import Effects
from omicsieve.stats.linear_models import Design, column_slices, residuals

_SCREENED_FEATURES = 1000
_HARMLESS_GAPS = 0.01
# A shuffle is judged by this many of its smallest p-values.
_RANKS = 500
# Such an effect is taken out first: a shuffle that resembles the outcome would find it again.
_STRONG_P = 1e-4


@dataclass(frozen=True)
class NullModel:
    """The residuals of a table's columns, beside the outcome that they were tested against."""

    values: Array
    design: Design
    weights: Array | None
    effects: Effects

    def _scores(self, columns: slice | Ints) -> tuple[Floats, Floats | None, Floats]:
        """Weighted residuals, the weights unless all are 1, and the degrees of freedom. A squared
        product with a unit contrast is the share of a column's variation that this explains."""
        weights = None if self.weights is None else self.weights[:, columns]
        values, p_values = self.values[:, columns], self.effects.overall_p[columns]
        left = residuals(values, self.design.null, weights)
        if (strong := p_values < _STRONG_P).any():
            own = None if weights is None else weights[:, strong]
            left[:, strong] = residuals(values[:, strong], self.design, own)
        rows = np.full(left.shape[1], len(left))
        if (gaps := np.isnan(left)).any():
            weights = np.where(gaps, 0.0, 1.0 if weights is None else weights)
            left[gaps], rows = 0.0, rows - gaps.sum(axis=0)
        weighted = left if weights is None else left * weights
        own_df = np.maximum(self.design.residual_df - len(left) + rows, 1)
        prior_df = min(self.effects.prior_df, 1e6)
        total = np.einsum("ij,ij->j", weighted, left) + prior_df * self.effects.prior_variance
        return (
            weighted * (~np.isnan(p_values) / np.sqrt(total + 1e-300)),
            weights,
            own_df + prior_df,
        )

    def tail_excess(self, level: float) -> float:
        """About how many times too often a p-value passes Bonferroni's threshold, from the first
        cumulants of some features' permutation distributions. It is rough, and takes no time."""
        width, design = self.values.shape[1], self.design
        scores, weights, _ = self._scores(slice(None, None, -(-width // _SCREENED_FEATURES)))
        # With gaps, each feature has a balance of its own, which the cumulants below ignore.
        if weights is not None and (weights == 0).mean() > _HARMLESS_GAPS:
            return np.inf
        z = -special.ndtri(level / width / 2)
        sizes, squares = np.bincount(design.strata)[:, None], scores * scores
        second, third, fourth = (
            design.members @ m for m in (squares, squares * scores, squares**2)
        )
        varies, excess = second.sum(axis=0) > 0, []
        for term in design.free.T[design.free.any(axis=0)]:
            m2, m3, m4 = ((design.members @ term**power) / sizes[:, 0] for power in (2, 3, 4))
            variance = m2 @ second + 1e-300
            with np.errstate(all="ignore"):
                skew = m3 @ third / variance**1.5
                tails = (m4 - 3 * m2**2)[:, None] * (fourth - 3 * second**2 / sizes)
                # That holds for large strata. A pair can only change its sign.
                tails = np.where(sizes == 2, -2 * (m2[:, None] * second) ** 2, tails)
                kurtosis = tails.sum(axis=0) / variance**2
                # Strata may differ both in the features' variance and in the outcome's.
                own = sizes if weights is None else design.members @ weights
                assumed = m2 @ own * second.sum(axis=0) / own.sum(axis=0)
                logs = z**2 / 2 * (1 - assumed / variance) + z**4 / 24 * kurtosis
                tilts = np.minimum(np.abs(skew) * z**3 / 6, 20)
                ratios = np.exp(np.minimum(logs, 20)) * np.cosh(tilts)
            excess.append(np.nansum(ratios[varies]) / max(varies.sum(), 1))
        return float(max(excess, default=0.0))

    def false_alarms(self, level: float, shuffles: int, rng: np.random.Generator) -> int:
        """In how many shuffles within strata any feature has a false discovery rate below
        `level`. Each costs a matrix product, not a fit."""
        terms = self._shuffled_terms(shuffles, rng)
        size, count = len(terms), int((~np.isnan(self.effects.overall_p)).sum())
        ranks = min(_RANKS, count)
        thresholds = special.chdtri(size, level * np.arange(1, ranks + 1) / count)
        passed = np.zeros((shuffles, ranks + 1), np.int64)
        for part in column_slices(self.values, len(self.values) * 512):
            scores, weights, df = self._scores(part)
            shares = (terms @ scores.astype(np.float32)) ** 2
            if weights is not None:
                own = weights.astype(np.float32)
                totals = own.sum(axis=0) + np.float32(1e-9)
                shares /= np.maximum(terms**2 @ own - (terms @ own) ** 2 / totals, 1e-9 * totals)
            shares = shares.sum(axis=0)
            # Bartlett's transformation, which makes the statistic chi-squared at any df.
            factors = df + size / 2 - 1
            draws, columns = np.nonzero(shares > -np.expm1(-thresholds[-1] / factors))
            found = np.minimum(shares[draws, columns], 1 - 1e-6)
            first_rank = np.searchsorted(-thresholds, factors[columns] * np.log1p(-found))
            np.add.at(passed, (draws, first_rank), 1)
        return int((passed[:, :-1].cumsum(axis=1) > np.arange(ranks)).any(axis=1).sum())

    def _shuffled_terms(self, shuffles: int, rng: np.random.Generator) -> Array:
        """Terms by shuffles by rows: orthonormal, and free of the adjusted terms."""
        design = self.design
        sources = np.empty((shuffles, len(design)), np.int64)
        keys = design.strata + rng.random(sources.shape)
        sources[:, np.argsort(design.strata, kind="stable")] = keys.argsort(axis=1)
        terms = orthonormal_basis(design.free)[:, sources]
        terms -= (terms @ design.basis) @ design.basis.T
        for k, term in enumerate(terms):
            for earlier in terms[:k]:
                term -= earlier * (earlier * term).sum(axis=1, keepdims=True)
            term /= np.linalg.norm(term, axis=1, keepdims=True) + 1e-12
        return terms.astype(np.float32)
