"""Time to an event, with right censoring."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from omicsieve.data.outcomes import survival_measures as measures
from omicsieve.data.outcomes.base import Calibration, Outcome, quantile_strata
from omicsieve.data.outcomes.class_measures import decision_curve
from omicsieve.data.outcomes.classes import find_level, is_control, label_text
from omicsieve.data.outcomes.metrics import Metric, PairMetric, slope_metric
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.errors import InputError, counted, joined, listing, option
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.solvers.cox import COX, RiskSets
from omicsieve.stats.calibration import LEAST_SLOPE
from omicsieve.stats.columns import column_chunks, covariate_basis, gather, regress_out
from omicsieve.stats.concordance import concordance_of_each, survival_pairs
from omicsieve.stats.feature_tests import FeatureTest
from omicsieve.stats.hazards import baseline_hazard
from omicsieve.stats.pooled_times import pooled_times, round_median
from omicsieve.stats.survival import uncensored_share

_DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_UNIT_IN_NAME = re.compile(r"(?<![a-z])(day|week|month|year)s?(?![a-z])")
_LEAST_AT_HORIZON = 10
# Under such a name, 1 marks the event in some files and its absence in others.
_NAMED_FOR_CENSORING = re.compile(r"(?i:cnsr|alive|censor)|(?<![a-z])cens|Cens|CENS")
_FLAGS = {"0", "1", "false", "true", "no", "yes", "n", "y"}
_EVENT = re.compile(r"(1|true|yes|y|dead|death|died|deceased|event|relapsed?|recurrence)($|[^\w.])")


@dataclass(frozen=True, eq=False)
class Survival(Outcome):
    name: str
    event_name: str
    time: Floats
    event: Bools
    purpose: Purpose = Purpose()  # noqa: RUF009
    auc_time: float | None = None  # a locked model's, for the time-dependent AUC

    kind = "survival"
    metric = "c_index"
    metric_title = "C index"
    test_title = "Cox score test"
    test_source = COX

    @classmethod
    def recognise(cls, columns: list[pd.Series], positive: Any) -> Survival | None:
        if len(columns) != 2:
            return None
        time, event = columns
        if time.nunique() <= 2 < event.nunique():
            time, event = event, time
        names = (str(time.name), str(event.name)) if time.name != event.name else ()
        return as_survival(time, event, positive, *names)

    @property
    def subject(self) -> str:
        says_nothing = self.name.casefold() in ("time", "survival")
        return "survival" if says_nothing else f"survival ({self.name})"

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: Ints) -> Self:
        return type(self)(
            self.name,
            self.event_name,
            self.time[rows],
            self.event[rows],
            self.purpose,
            self.auc_time,
        )

    @cached_property
    def risk_sets(self) -> RiskSets:
        return RiskSets(self.time, self.event)

    @property
    def strata(self) -> Ints:
        strata = np.zeros(len(self), np.int64)
        strata[self.event] = 1 + quantile_strata(self.time[self.event], 2)
        return strata

    @cached_property
    def targets(self) -> Floats:
        """Martingale residuals: observed minus expected events."""
        return self.derivatives(np.zeros(len(self)))[0][:, None]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({self.name: self.time, self.event_name: self.event.astype(np.int64)})

    def describe(self) -> str:
        return (
            f"Outcome {self.name}: survival, {counted(int(self.event.sum()), 'event')} and "
            f"{(~self.event).sum()} censored, median time observed {np.median(self.time):.4g}."
        )

    def most_folds(self, units: Ints, needed: int) -> int:
        count = len(np.unique(units[self.event]))
        if count < 2 * needed:
            raise InputError(
                f"{self.event_name!r} marks {counted(count, 'independent event')}, and at least "
                f"{2 * needed} are needed. Check {option('event')} and {option('positive')}.",
                about="event",
            )
        if needed and np.ptp(self.time) == 0:
            raise InputError(
                f"The time {self.name!r} is {self.time[0]:g} in every sample. Name the time to "
                f"the event with {option('outcome')}, or study {self.event_name!r} as two classes.",
                about="outcome",
            )
        stages = survival_pairs(self.time, self.event)[0]
        outlived = len(np.unique(units[self.event & (stages < stages.max(initial=0))]))
        if outlived < needed:
            raise InputError(
                f"Nearly all events share the last time in {self.name!r}, so they cannot be put "
                f"in order: {outlived} came earlier, and at least {needed} must. Check that "
                f"{option('outcome')} names the time to the event.",
                about="outcome",
            )
        return count // 2

    def performance(self, scores: Floats) -> Floats:
        return concordance_of_each(*survival_pairs(self.time, self.event), scores[:, :, 0])

    def derivatives(self, fitted: Floats) -> tuple[Floats, Floats]:
        expected = self.risk_sets.terms(fitted)[1]
        return self.event - expected, expected

    def residuals(self, covariates: Floats | None) -> Floats:
        return self.derivatives(self._covariate_risk(covariates))[0][:, None]

    def _covariate_risk(self, covariates: Floats | None) -> Floats:
        if covariates is None:
            return np.zeros(len(self))
        return covariates @ self.risk_sets.fit(covariates, covariates.var(axis=0))

    def test(self, values: Array, rows: Ints, covariates: Floats | None) -> FeatureTest:
        offset, basis = self._covariate_risk(covariates), covariate_basis(covariates, len(rows))
        parts = [
            self.risk_sets.score_tests(regress_out(gather(values, rows, chunk), basis), offset)
            for chunk in column_chunks(len(rows), values.shape[1], 1 << 16)
        ]
        score, variance = (np.concatenate(part) for part in zip(*parts, strict=True))
        statistic = np.divide(score**2, variance, out=np.zeros(len(score)), where=variance > 0)
        return FeatureTest(statistic, 1, np.inf)

    @property
    def rising(self) -> str:
        return "with high risk"

    def effect_title(self, difference: str) -> str:
        return "log hazard ratio"

    @property
    def unit(self) -> str | None:
        """As stated, or else as the column's name shows it."""
        named = _UNIT_IN_NAME.findall(self.name.casefold())
        return self.purpose.time_unit or (f"{named[0]}s" if len(named) == 1 else None)

    def _when(self, time: float) -> str:
        return f"{time:g} {self.unit}" if self.unit else f"time {time:g}"

    @property
    def _usual_time(self) -> float:
        if self.auc_time is not None:
            return self.auc_time
        return round_median(self.time[self.event] if self.event.any() else self.time)

    def _weights(self, horizon: float) -> tuple[Floats, Floats]:
        return measures.horizon_weights(self.time, self.event, horizon)

    def _reached(self) -> list[tuple[int, float]]:
        """The horizons that follow-up reaches, each with its column of the predictions."""
        return [pair for pair in enumerate(self.purpose.horizons) if pair[1] <= self.time.max()]

    def with_purpose(self, purpose: Purpose) -> Self:
        super().with_purpose(replace(purpose, horizons=(), time_unit=None))
        first, last = self.time[self.event].min(initial=np.inf), self.time.max()
        for horizon in purpose.horizons:
            if not first <= horizon <= last:
                raise InputError(
                    f"{option('horizon', f'{horizon:g}')} is outside the follow-up that the model "
                    f"learns from, which runs from its first event at {first:g} to {last:g}. Give "
                    "a time in that range, in the same unit.",
                    about="horizon",
                )
        return replace(self, purpose=purpose)

    def lock(self, link: Calibration, scores: Floats, units: Ints, purpose: Purpose) -> Calibration:
        """A model's file must not list its patients' times, so the baseline is kept only at the
        horizons and at times that each stand for several patients."""
        assert isinstance(link, RiskCalibration)
        assert link.baseline is not None
        kept = np.union1d(pooled_times(self.time, self.event, units), purpose.horizons)
        baseline, unit = link.baseline.only_at(kept), purpose.time_unit or link.unit
        return replace(link, baseline=baseline, horizons=purpose.horizons, unit=unit)

    def purpose_cautions(self, units: Ints, locking: bool) -> list[str]:
        lines = []
        for horizon in self.purpose.horizons or ([] if locking else [self._usual_time]):
            cases, others = (len(np.unique(units[own > 0])) for own in self._weights(horizon))
            if not cases or horizon > self.time.max():
                lines.append(
                    f"The model cannot be judged at {self._when(horizon)}: this cohort has "
                    f"{counted(cases, 'event')} by then, and follow-up ends at "
                    f"{self.time.max():g}. Check that its times have the unit of training, or "
                    f"choose another {option('horizon')}."
                )
            elif self.purpose.horizons and min(cases, others) < _LEAST_AT_HORIZON:
                lines.append(
                    f"Risks at {self._when(horizon)} are unsure: there are "
                    f"{counted(cases, 'event')} by then, and {others} are still followed."
                )
        return lines

    def purpose_methods(self) -> list[str]:
        if not self.purpose.horizons:
            return [
                f"The time-dependent AUC is at {self._when(self._usual_time)}, the median time of "
                "the events in training, rounded, with inverse weights for censoring."
            ]
        return [
            f"The probability of the event by {joined(map(self._when, self.purpose.horizons))} "
            "comes from a baseline hazard that was fitted within training, on the inner held-out "
            "scores. There, the AUC, Brier score and net benefit have inverse weights for "
            "censoring, and calibration is judged against Kaplan-Meier estimates."
        ]

    def decision_weights(self) -> tuple[Floats, Floats] | None:
        return next((self._weights(time) for column, time in self._reached() if not column), None)

    def metrics(self, prevalence: float | None = None) -> list[Metric]:
        """Uno's C and the time-dependent AUC weight each event by the inverse of the chance that
        it was not censored. Uno's C stops where those weights would run away."""
        time, event = self.time, self.event
        followed = np.maximum(uncensored_share(time, event, time), 1e-12)
        stages = survival_pairs(time, event)[0]
        timed: list[Metric] = []
        for column, horizon in self._reached():
            suffix = f"_{horizon:g}" if column else ""
            timed += measures.horizon_metrics(
                self._weights(horizon), column, suffix, self._when(horizon)
            )
        if not self.purpose.horizons:
            usual = self._usual_time
            timed.append(measures.time_auc(self._weights(usual), "time_auc", self._when(usual)))

        def slope(rows: Ints, predicted: Predictions) -> float:
            return float(self.take(rows).risk_sets.fit(predicted.values, np.zeros(1))[0])

        return [
            PairMetric("c_index", "Harrell's C", [stages], [event.astype(np.float64)]),
            PairMetric("uno_c", "Uno's C", [stages], [event * (followed >= 0.1) / followed**2]),
            *timed,
            slope_metric(slope),
        ]

    def curves_by(self, groups: Ints, names: Sequence[str]) -> dict[str, pd.DataFrame]:
        curves = measures.group_curves(self.time, self.event, groups, 1, names)
        return {"kaplan_meier": curves.assign(unit=self.unit or "")}

    def curves(self, predictions: Predictions, samples: int) -> dict[str, pd.DataFrame]:
        time, event, repeats = self.time, self.event, len(self) / samples
        groups = measures.group_curves(time, event, predictions.calls, repeats)
        curves, calibration, decision = (
            {"kaplan_meier": groups.assign(unit=self.unit or "")},
            [],
            [],
        )
        for column, horizon in self._reached():
            chances, when = predictions.chances[:, column], self._when(horizon)
            points = measures.calibration_points(time, event, chances, horizon, repeats)
            calibration.append(points.assign(horizon=when))
            cases, others = self._weights(horizon)
            if cases.any():
                decision.append(decision_curve(cases, others, chances).assign(horizon=when))
        for name, parts in ("calibration", calibration), ("decision", decision):
            if parts:
                curves[name] = pd.concat(parts, ignore_index=True)
        return curves

    def failure_of_calls(self, predictions: Predictions) -> str | None:
        high = int(predictions.calls.sum())
        if min(high, len(self) - high) >= 0.1 * len(self):
            return None
        return f"{high} of {len(self)} are called high risk, where training had half"

    @property
    def bands(self) -> pd.Categorical:
        names = ["early event", "late event", "censored"]
        return pd.Categorical.from_codes((self.strata - 1) % 3, names)

    @property
    def tally(self) -> str:
        return f"{counted(int(self.event.sum()), 'event')}, {(~self.event).sum()} censored"

    def sides(self) -> list[Bools]:
        return [self.event, np.ones(len(self), np.bool_)]

    def calibrate(self, held_out_scores: Floats) -> RiskCalibration:
        spread = round(float(held_out_scores.std()), 12) or 1.0
        slope = self.risk_sets.fit(held_out_scores / spread, np.ones(1))[0]
        slope = max(float(slope), LEAST_SLOPE) / spread
        # Rounded, so that the cut is no sample's own score.
        cut = float(f"{slope * np.median(held_out_scores):.3g}")
        baseline = Baseline(*baseline_hazard(self.time, self.event, slope * held_out_scores[:, 0]))
        return RiskCalibration(slope, cut, baseline, auc_time=self._usual_time, unit=self.unit)


@dataclass(frozen=True)
class Baseline:
    """The cumulative hazard at a risk of zero. It is exact at `times`, and linear between them."""

    times: Floats
    hazards: Floats

    def at(self, times: tuple[float, ...]) -> Floats:
        return np.interp(times, self.times, self.hazards)

    def only_at(self, times: Floats) -> Baseline:
        """From a baseline that has the time of every event, where it steps up."""
        steps = np.searchsorted(self.times, times, "right")
        return Baseline(times, np.append(0, self.hazards)[steps])


@dataclass(frozen=True)
class RiskCalibration(Calibration, kind="risk"):
    """The risk, `slope * score`, is a log relative hazard. Above `cut` it is called high."""

    slope: float
    cut: float
    baseline: Baseline | None = None
    horizons: tuple[float, ...] = ()
    auc_time: float | None = None
    unit: str | None = None

    def apply(self, scores: Floats) -> Predictions:
        risk, chances = self.slope * scores, None
        if self.horizons and self.baseline is not None:
            chances = -np.expm1(-np.exp(risk) * self.baseline.at(self.horizons))
        return Predictions(risk, (risk[:, 0] > self.cut).astype(np.int64), chances)

    def at(self, horizons: tuple[float, ...]) -> RiskCalibration:
        if self.baseline is None:
            raise InputError(
                f"This model has no baseline hazard, which {option('horizon')} needs. Run "
                "discover again to get one that has.",
                about="horizon",
            )
        first, last = self.baseline.times[[0, -1]]
        for horizon in horizons:
            if not first <= horizon <= last:
                raise InputError(
                    f"{option('horizon', f'{horizon:g}')} is outside the follow-up that the model "
                    f"covers, from {first:g} to {last:g}. Give a time in that range, in the unit "
                    "of training, or run discover with this horizon.",
                    about="horizon",
                )
        return replace(self, horizons=horizons)

    def table(self, predictions: Predictions) -> pd.DataFrame:
        groups = np.array(measures.RISK_GROUPS, dtype=object)[predictions.calls]
        risks = {f"risk_by_{t:g}": predictions.chances[:, j] for j, t in enumerate(self.horizons)}
        return pd.DataFrame({"prediction": groups, "score": predictions.values[:, 0], **risks})

    def formula(self) -> tuple[list[str], Floats, str]:
        use = f"It is a log relative hazard, and is called high above {self.cut:g}."
        if self.horizons and self.baseline is not None:
            hazards = zip(self.baseline.at(self.horizons), self.horizons, strict=True)
            each = joined(f"{hazard:.4g} by time {time:g}" for hazard, time in hazards)
            use += f" The probability of the event is 1 - exp(-H exp(risk)), where H is {each}."
        return ["risk"], np.zeros(1), use

    def match(self, outcome: Outcome) -> Survival:
        if not isinstance(outcome, Survival):
            raise InputError(
                f"The model predicts survival. Name the time with {option('outcome')}, and "
                f"{option('event')}.",
                about="outcome",
            )
        time, unit = outcome.time, self.unit or outcome.unit
        if unit and outcome.unit:
            time = time * (_DAYS_IN[outcome.unit] / _DAYS_IN[unit])
        purpose = Purpose(horizons=self.horizons, time_unit=unit)
        return replace(outcome, time=time, purpose=purpose, auc_time=self.auc_time)


def as_survival(
    time: pd.Series, status: pd.Series, positive: Any, name: str = "time", event_name: str = "event"
) -> Survival:
    times = pd.to_numeric(time, errors="coerce").to_numpy(np.float64)
    if (wrong := ~(np.isfinite(times) & (times >= 0))).any():
        raise InputError(
            f"The time {name!r} holds {listing(time[wrong].unique())}. Give numbers, 0 or more."
        )
    labels = np.array([label_text(label) for label in status])
    levels = [str(level) for level in np.unique(labels)]
    if positive is not None:
        event = labels == levels[find_level(levels, positive, event_name)]
        return Survival(name, event_name, times, event)
    events = [level for level in levels if _EVENT.match(level.casefold())]
    others = [level for level in levels if level not in events and not is_control(level)]
    if len(levels) == 2 and len(others) == 1 and not events:
        events, others = others, []
    are_flags = any(level.casefold() in _FLAGS for level in levels)
    if others or len(levels) > 2 or (are_flags and _NAMED_FOR_CENSORING.search(event_name)):
        raise InputError(
            f"{event_name!r} holds {listing(levels)}, which does not show what marks the event. "
            f"Name that value with {option('positive')}.",
            about="positive",
        )
    return Survival(name, event_name, times, np.isin(labels, events))
