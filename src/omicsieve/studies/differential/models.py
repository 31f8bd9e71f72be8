"""A model for each feature, with p-values that hold on this table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg, special

from omicsieve.data.outcomes import Outcome
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.cox_models import cox_effects, martingale_residuals
from omicsieve.stats.effects import Effects, moderated_effects
from omicsieve.stats.linear_models import Design, column_slices, fit_columns, residuals
from omicsieve.stats.saddlepoint import permutation_p_values
from omicsieve.stats.shuffles import NullModel
from omicsieve.studies.differential.layout import Layout, Repeats

NOMINAL_RATE = 0.05
# Above this share of shuffles with a discovery, p-values are corrected. It lies two standard
# errors of the most shuffles above the nominal rate, so a test that holds is left alone.
TOLERATED_RATE = 0.0575
_SHUFFLES_AT_ONCE, _MOST_SHUFFLES = 500, 4000
# With a smaller predicted excess of extreme p-values, no shuffles are needed.
_HARMLESS_EXCESS = 1.15
# With fewer degrees of freedom, the permutations of a feature do not reach the far tail.
_LEAST_DF_TO_SHUFFLE = 20
_CORRECTED_BELOW = 0.05


@dataclass(frozen=True)
class FeatureModels:
    """`values` and `weights` have a row for each of the layout's."""

    values: Array
    layout: Layout
    weights: Floats | None = None
    moderate: bool = False

    @property
    def outcome(self) -> Outcome:
        return self.layout.outcome

    @cached_property
    def contrasts(self) -> Floats:
        return np.array(list(self.outcome.contrasts.values()))

    @cached_property
    def linear_design(self) -> Design:
        """For a Cox model, the martingale residuals stand for the outcome."""
        design = self.layout.design
        if self.outcome.risk_sets is None:
            return design
        return replace(design, tested=martingale_residuals(design, *self._follow_up)[:, None])

    @property
    def _follow_up(self) -> tuple[Floats, Array]:
        time, event = self.outcome.y.T
        return np.ascontiguousarray(time, np.float64), event > 0

    @cached_property
    def effects(self) -> Effects:
        design, repeats = self.layout.design, self.layout.repeats
        if self.outcome.risk_sets is not None:
            found = cox_effects(self.values, design, *self._follow_up)
            return self._clustered(found) if repeats is Repeats.CLUSTERED else found
        fit = fit_columns(self.values, design, self.contrasts, self.weights)
        found = moderated_effects(fit, self.moderate)
        if repeats is not Repeats.MIXED:
            return found
        # Each contrast holds or is cautious when groups are ignored, but the F test may not.
        least = np.fmin.reduce(found.p_values) * len(self.contrasts)
        return replace(found, overall_p=np.minimum(least, 1))

    def take(self, rows: Ints) -> FeatureModels:
        own = self.layout
        layout = replace(
            own,
            design=own.design.take(rows),
            outcome=own.outcome.take(rows),
            units=own.units[rows],
        )
        weights = None if self.weights is None else self.weights[rows]
        return FeatureModels(self.values[rows], layout, weights, self.moderate)

    def _clustered(self, found: Effects) -> Effects:
        """Variances grow as that of the score does, when its terms are summed by group first."""
        design, factors = self.linear_design, []
        groups = replace(design, strata=self.layout.units).members
        for part in column_slices(self.values):
            terms = np.nan_to_num(residuals(self.values[:, part], design.null)) * design.tested
            factors.append(((groups @ terms) ** 2).sum(axis=0) / ((terms**2).sum(axis=0) + 1e-300))
        widening = np.sqrt(np.maximum(np.concatenate(factors), 1))
        z = found.statistics / widening
        p = 2 * special.ndtr(-np.abs(z))
        return Effects(found.estimates, found.errors * widening, z, p, found.df, z[0], p[0])

    def false_alarm_rate(self, rng: np.random.Generator) -> tuple[float, int] | None:
        """The share of shuffled outcomes that give a discovery, and how many were drawn; None if
        there is no cause or no room to shuffle."""
        design = self.linear_design
        if design.residual_df < _LEAST_DF_TO_SHUFFLE or np.isnan(self.effects.overall_p).all():
            return None
        null = NullModel(self.values, design, self.weights, self.effects)
        if null.tail_excess(NOMINAL_RATE) <= _HARMLESS_EXCESS:
            return None
        alarms = drawn = 0
        while drawn < _MOST_SHUFFLES:
            more = max(drawn, _SHUFFLES_AT_ONCE)
            alarms, drawn = alarms + null.false_alarms(NOMINAL_RATE, more, rng), drawn + more
            if abs(alarms - TOLERATED_RATE * drawn) > 2.5 * np.sqrt(TOLERATED_RATE * drawn):
                break
        return alarms / drawn, drawn

    def corrected(self) -> Effects:
        """With each small p-value raised to that of its feature's permutation distribution."""
        found, design = self.effects, self.linear_design
        p_values = found.p_values.copy()
        for contrast, own in zip(self.contrasts, p_values, strict=True):
            others = design.tested @ linalg.null_space(contrast[None])
            tested = design.tested @ contrast[:, None]
            alone = Design(design.strata, np.hstack((design.adjusted, others)), tested)
            small = np.flatnonzero(own < _CORRECTED_BELOW)
            for columns in np.array_split(small, len(small) // 2000 + 1) if len(small) else ():
                weights = None if self.weights is None else self.weights[:, columns]
                left = residuals(self.values[:, columns], alone.null, weights)
                left *= 1 if weights is None else weights
                exact = permutation_p_values(left, alone.free[:, 0], design.strata)
                own[columns] = np.maximum(own[columns], exact)
        # The test of all contrasts is raised by the same factor as the strongest of them.
        after, before = np.fmin.reduce(p_values), np.fmin.reduce(found.p_values)
        overall = np.minimum((found.overall_p + 1e-300) / (before + 1e-300) * after, 1)
        return replace(found, p_values=p_values, overall_p=np.fmax(overall, found.overall_p))
