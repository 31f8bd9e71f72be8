"""Two or more classes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy

from omicsieve.data.outcomes import thresholds
from omicsieve.data.outcomes.base import Calibration, Outcome
from omicsieve.data.outcomes.class_measures import INDETERMINATE, class_curves, class_metrics
from omicsieve.data.outcomes.metrics import Metric
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.errors import InputError, counted, listing, option, suggestion
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.calibration import fit_softmax, softmax
from omicsieve.stats.concordance import auc_of_each

_MOST_CLASSES_IN_PAIRS = 6
_CONTROL = re.compile(
    r"(healthy|normal|controls?|ctrl|ctl|hc|he|no|n|non|not|none|false|0|-1|neg|negative|wt|wild"
    r"|wildtype|benign|untreated|unaffected|absent|placebo|vehicle|sham|mock|baseline|alive|living"
    r"|survived|survivor|censored|diseasefree)($|[^a-z0-9.])|.*[^a-z](controls?|normal|healthy)$"
)


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """`codes` index `levels`. Of two classes, the second is the positive one."""

    name: str
    codes: Ints
    levels: tuple[str, ...]
    positive_is_stated: bool = False  # by the user, and so not to be overruled by a model
    purpose: Purpose = Purpose()  # noqa: RUF009

    metric = "auc"
    metric_title = "AUC"

    @classmethod
    def recognise(cls, columns: list[pd.Series], positive: Any) -> Classes | None:
        return None if columns[1:] else as_classes(columns[0], positive, str(columns[0].name))

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> Self:
        return type(self)(
            self.name, self.codes[rows], self.levels, self.positive_is_stated, self.purpose
        )

    @property
    def strata(self) -> Ints:
        return self.codes

    @property
    def y(self) -> Ints:
        return self.codes

    @property
    def baseline_scores(self) -> Floats:
        logs = np.log(np.maximum(self.counts, 0.5))
        return np.diff(logs) if len(logs) == 2 else np.asarray(logs - logs.mean())

    def is_copied_in(self, values: Array) -> Bools:
        _, firsts, classes = np.unique(self.codes, return_index=True, return_inverse=True)
        return np.asarray((values == values[firsts][classes]).all(axis=0))

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    @property
    def scored_classes(self) -> Ints:
        """The class that each column of targets and scores stands for."""
        return np.arange(len(self.levels) == 2, len(self.levels))

    @cached_property
    def targets(self) -> Floats:
        return np.asarray(self.codes[:, None] == self.scored_classes, dtype=np.float64)

    @property
    def terms(self) -> Floats:
        return self.targets[:, 1 - len(self.levels) :]

    @property
    def contrasts(self) -> dict[str, Floats]:
        """Every pair, with a control as the baseline; of many classes, each against the others."""
        count, weights = len(self.levels), np.eye(len(self.levels))[:, 1:]
        if count > _MOST_CLASSES_IN_PAIRS:
            against = weights - (1 - weights) / (count - 1)
            return {f"{level} vs others": against[code] for code, level in enumerate(self.levels)}
        order = sorted(range(count), key=lambda c: count > 2 and not is_control(self.levels[c]))
        return {
            f"{self.levels[second]} vs {self.levels[first]}": weights[second] - weights[first]
            for first, second in combinations(order, 2)
        }

    def effect_title(self, difference: str) -> str:
        return difference

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({self.name: np.array(self.levels, dtype=object)[self.codes]})

    def describe(self) -> str:
        form = "{} (n = {})" if any(level[-1:].isdigit() for level in self.levels) else "{} {}"
        sizes = ", ".join(map(form.format, self.levels, self.counts, strict=True))
        positive = f" The positive class is {self.levels[1]}." if len(self.levels) == 2 else ""
        return f"Outcome {self.name}: {sizes}.{positive}"

    def most_folds(self, units: Ints, needed: int) -> int:
        if len(self.levels) < 2:
            raise InputError(
                f"The outcome {self.name!r} has one class only, {self.levels[0]!r}. At least two "
                f"are needed: check {option('outcome')} and {option('where')}.",
                about="outcome",
            )
        sizes = [len(set(units[self.codes == code].tolist())) for code in range(len(self.levels))]
        if (fewest := min(sizes)) < needed:
            level = sizes.index(fewest)
            size = counted(int(self.counts[level]), "sample")
            size += f" from {counted(fewest, 'group')}" if fewest < self.counts[level] else ""
            raise InputError(
                f"The class {self.levels[level]!r} has only {size}, and each class needs at least "
                f"{needed}. Merge it with another, or name the classes to keep with "
                f"{option('where')}.",
                about="where",
            )
        return fewest

    def performance(self, scores: Floats) -> Floats:
        pairs = enumerate(self.scored_classes)
        aucs = [auc_of_each(self.codes == code, scores[:, :, column]) for column, code in pairs]
        defined = [auc for auc in aucs if not np.isnan(auc).all()] or aucs
        return np.asarray(sum(defined) / len(defined))

    @property
    def rising(self) -> str:
        return f"in {self.levels[-1]}"

    def metrics(self, prevalence: float | None = None) -> list[Metric]:
        return class_metrics(
            self.codes, len(self.levels), self.scored_classes, prevalence, self.purpose
        )

    def curves(self, predictions: Predictions, samples: int) -> dict[str, pd.DataFrame]:
        return class_curves(self.codes, self.levels, self.scored_classes, predictions, samples)

    def failure_of_calls(self, predictions: Predictions) -> str | None:
        present = np.flatnonzero(self.counts)
        right = np.bincount(self.codes, predictions.calls == self.codes)[present]
        recalls, chance = right / self.counts[present], 1 / len(self.levels)
        worst, least = recalls.argmin(), chance + 0.05
        if len(self.levels) == len(present) == 2:
            # The best threshold's balanced accuracy, if the scores were normal in each class.
            auc = min(float(self.performance(predictions.values[None])[0]), 0.99)
            least = max(least, scipy.special.ndtr(scipy.special.ndtri(auc) / np.sqrt(2)) - 0.1)
        if recalls[worst] >= 0.8 * chance and recalls.mean() >= least:
            return None
        level = present[worst]
        return f"{right[worst]:.0f} of {self.counts[level]} {self.levels[level]} are called right"

    @property
    def bands(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.levels)

    def sides(self) -> list[Bools]:
        return [self.codes == code for code in range(len(self.levels))]

    def calibrate(self, held_out_scores: Floats) -> ClassCalibration:
        slope, intercepts = fit_softmax(_per_class(held_out_scores), self.codes)
        # At the prevalence, a calibrated probability maximises sensitivity plus specificity.
        threshold = float(self.codes.mean()) if len(self.levels) == 2 else None
        return ClassCalibration(self.levels, slope, intercepts, threshold)


class TwoClasses(Classes):
    kind = "binary"
    ample_merit = 0.9  # an AUC of 0.998
    test_title = "moderated t test"

    def derivatives(self, fitted: Floats) -> tuple[Floats, Floats]:
        chance = 0.5 + 0.5 * np.tanh(fitted / 2)
        return self.codes - chance, chance * (1 - chance)

    def with_purpose(self, purpose: Purpose) -> Self:
        super().with_purpose(replace(purpose, sensitivity=None, specificity=None))
        return replace(self, purpose=purpose)

    def lock(self, link: Calibration, scores: Floats, units: Ints, purpose: Purpose) -> Calibration:
        assert isinstance(link, ClassCalibration)
        odds = link.slope * scores[:, 0] + link.intercepts[1] - link.intercepts[0]
        limits = scipy.special.expit(
            thresholds.locked_limits(self.codes == 1, odds, units, purpose)
        ).tolist()
        if not limits:
            return link
        return replace(
            link,
            threshold=limits[-1],
            rule_out=limits[0] if purpose.has_grey_zone else None,
            sensitivity=purpose.sensitivity,
            specificity=purpose.specificity,
        )

    def purpose_cautions(self, units: Ints, locking: bool) -> list[str]:
        if locking:
            return thresholds.too_few(self.codes, self.levels, units, self.purpose)
        return []

    def purpose_methods(self) -> list[str]:
        return thresholds.threshold_methods(self.purpose)

    def decision_weights(self) -> tuple[Floats, Floats]:
        return 1.0 * self.codes, 1.0 - self.codes

    def failure_of_calls(self, predictions: Predictions) -> str | None:
        if not self.purpose.targets:
            return super().failure_of_calls(predictions)
        auc = float(self.performance(predictions.values[None])[0])
        return thresholds.missed_target(self.codes, predictions, self.purpose, auc)


class SeveralClasses(Classes):
    kind = "multiclass"
    test_title = "moderated F test"

    def directions(self, values: Floats) -> list[str]:
        shifts = self.residuals(None).T @ values
        return [
            f"{'higher' if shift[code] > 0 else 'lower'} in {self.levels[code]}"
            for shift, code in zip(shifts.T, self.closest_targets(values), strict=True)
        ]


CLASSES = (TwoClasses.kind, SeveralClasses.kind)


def _per_class(scores: Floats) -> Floats:
    return np.hstack((np.zeros_like(scores), scores)) if scores.shape[1] == 1 else scores


@dataclass(frozen=True)
class ClassCalibration(Calibration, kind="softmax"):
    """Probabilities are the softmax of `slope * score + intercept`. Of two classes, the first
    has score 0, and the second is called when its probability is above `threshold`. From there
    down to `rule_out` lies the grey zone. `sensitivity` and `specificity` are what they were
    locked for."""

    classes: tuple[str, ...]
    slope: float
    intercepts: Floats
    threshold: float | None
    rule_out: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None

    @property
    def purpose(self) -> Purpose:
        return Purpose(self.sensitivity, self.specificity)

    def apply(self, scores: Floats) -> Predictions:
        chances = softmax(self.slope * _per_class(scores) + self.intercepts)
        if self.threshold is None:
            return Predictions(chances, chances.argmax(axis=1))
        called = chances[:, 1] > self.threshold
        undecided = None if self.rule_out is None else ~called & (chances[:, 1] > self.rule_out)
        return Predictions(chances[:, 1:], called.astype(np.int64), undecided=undecided)

    def probabilities(self, predictions: Predictions) -> Floats:
        values = predictions.values
        return values if self.threshold is None else np.hstack((1 - values, values))

    def table(self, predictions: Predictions) -> pd.DataFrame:
        chances = zip(self.classes, self.probabilities(predictions).T, strict=True)
        calls = np.array(self.classes, dtype=object)[predictions.calls]
        if predictions.undecided is not None:
            calls[predictions.undecided] = INDETERMINATE
        return pd.DataFrame(
            {
                "prediction": calls,
                "score": predictions.values.max(axis=1),
                **{f"p_{level}": chance for level, chance in chances},
            }
        )

    def formula(self) -> tuple[list[str], Floats, str]:
        if self.threshold is None:
            use = (
                "A class's probability is exp(its score) over the sum of exp(score) of all classes."
            )
            return [f"score of {level}" for level in self.classes], self.intercepts, use
        use = f"The probability of {self.classes[1]} is 1 / (1 + exp(-log odds)). {self._rule()}"
        return [f"log odds of {self.classes[1]}"], self.intercepts[1:], use

    def _rule(self) -> str:
        rule = f"{self.classes[1]} is called at a probability above {self.threshold:.4g}"
        if self.rule_out is not None and self.rule_out != self.threshold:
            rule += f", and ruled out up to {self.rule_out:.4g}; between them it is {INDETERMINATE}"
        rates = [f"a {name} of {100 * rate:g}%" for name, rate in self.purpose.targets.items()]
        return f"The class {rule}." + f" That was locked for {' and '.join(rates)}." * bool(rates)

    def remarks(self, predictions: Predictions) -> list[str]:
        if self.purpose.targets:
            return [self._rule()]
        if (self.probabilities(predictions).argmax(axis=1) == predictions.calls).all():
            return []
        return [
            "Some samples are called the less probable class: the threshold is the positive "
            "class's share in training, not 0.5, to weigh sensitivity and specificity equally."
        ]

    def facing(self, outcome: Outcome) -> ClassCalibration:
        if not (isinstance(outcome, Classes) and outcome.positive_is_stated):
            return self
        if self.threshold is None or outcome.levels[-1].casefold() != self.classes[0].casefold():
            return self
        # Just below, so that a probability on the threshold keeps its call.
        mirrored = [1 - end - 1e-15 for end in (self.threshold, self.rule_out) if end is not None]
        return ClassCalibration(
            self.classes[::-1],
            -self.slope,
            self.intercepts[::-1],
            threshold=mirrored[-1],
            rule_out=None if self.rule_out is None else mirrored[0],
            sensitivity=self.specificity,
            specificity=self.sensitivity,
        )

    def match(self, outcome: Outcome) -> Classes:
        if not isinstance(outcome, Classes):
            raise InputError(
                f"The model predicts the classes {listing(self.classes, 10)}, but "
                f"{outcome.name!r} is a {outcome.kind} outcome. Check {option('outcome')}.",
                about="outcome",
            )
        own = {level.casefold(): code for code, level in enumerate(self.classes)}
        if unknown := [level for level in outcome.levels if level.casefold() not in own]:
            raise InputError(
                f"The model knows the classes {listing(self.classes, 10)}, but not "
                f"{listing(unknown)}. Rename them, or leave their samples out with "
                f"{option('where')}.",
                about="where",
            )
        codes = np.array([own[level.casefold()] for level in outcome.levels])[outcome.codes]
        return coded_classes(outcome.name, codes, self.classes).with_purpose(self.purpose)


def coded_classes(name: str, codes: Ints, levels: tuple[str, ...]) -> Classes:
    kind = TwoClasses if len(levels) == 2 else SeveralClasses
    return kind(name, codes.astype(np.int64), levels)


def label_text(label: Any) -> str:
    """1.0 is the label "1": a column of class codes is often read as floating point."""
    whole = isinstance(label, (float, np.floating)) and float(label).is_integer()
    return str(int(label) if whole else label)


def is_control(label: str) -> bool:
    return bool(_CONTROL.match(label.strip().casefold()))


def find_level(levels: list[str], wanted: Any, column: str) -> int:
    text = label_text(wanted).strip()
    if text in levels:
        return levels.index(text)
    folded = [level.casefold() for level in levels]
    if text.casefold() not in folded:
        raise InputError(
            f"{option('positive')} {text!r} is not a value of {column!r}. "
            f"{suggestion(text, levels)}",
            about="positive",
        )
    return folded.index(text.casefold())


def as_classes(labels: pd.Series, positive: Any, name: str) -> Classes:
    texts = [label_text(label) for label in labels.tolist()]
    numbers = {level: code for code, level in enumerate(sorted(set(texts)))}
    levels, codes = list(numbers), np.array([numbers[text] for text in texts], np.int64)
    if len(levels) > 2 and positive is not None:
        raise InputError(
            f"{option('positive')} needs two classes, but {name!r} has {listing(levels)}. Choose "
            f"two with {option('where', f'{name}=A,B')}, or leave {option('positive')} out.",
            about="positive",
        )
    if len(levels) == 2:
        controls = [is_control(level) for level in levels]
        if positive is not None:
            first_is_positive = find_level(levels, positive, name) == 0
        elif controls[0] != controls[1]:
            first_is_positive = controls[1]
        else:
            first_is_positive = bool(codes.mean() > 0.5)
        if first_is_positive:
            codes, levels = 1 - codes, levels[::-1]
    return replace(
        coded_classes(name, codes, tuple(levels)), positive_is_stated=positive is not None
    )
