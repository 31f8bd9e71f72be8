"""The tables of features: the main one, every contrast, and the effects in each study."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.effects import Effects
from omicsieve.stats.linear_models import column_slices
from omicsieve.stats.meta_analysis import random_effects
from omicsieve.studies.differential.block_tests import BlockTests

MOST_STUDIES = 40
_LEAST_STUDY_DF = 3
# Where a table's row is in the blocks. These columns are not saved.
PLACE = ["_block", "_column", "_contrast"]
_SUMMARY_NAMES = {
    "studies": "studies",
    "estimate": "summary_effect",
    "low": "summary_low",
    "high": "summary_high",
    "p_value": "summary_p_value",
    "tau2": "tau2",
    "i2": "i2",
    "heterogeneity_p": "heterogeneity_p_value",
}

type Columns = dict[str, Array]


def false_discovery_rates(p_values: pd.Series) -> pd.Series:
    """Among the tests that could be made."""
    known = p_values.dropna()
    rates = false_discovery_control(known.to_numpy()) if len(known) else known
    return pd.Series(rates, known.index).reindex(p_values.index)


class BlockTables:
    def __init__(self, tests: BlockTests, number: int) -> None:
        self._tests, self._number = tests, number
        self._names = np.array(list(tests.models.outcome.contrasts), object)
        self._every = np.arange(len(tests.measurements.features))
        self._studies = _study_effects(tests)

    def features(self) -> pd.DataFrame:
        """With several classes, each feature's strongest contrast and the test of them all."""
        tests, effects = self._tests, self._tests.effects
        strongest = np.nan_to_num(np.abs(effects.statistics), nan=-1).argmax(axis=0)
        columns = self._named(strongest) | self._estimates(effects, strongest)
        columns |= {"statistic": effects.overall_statistic, "p_value": effects.overall_p}
        columns |= {"fdr": effects.overall_p, "df": effects.df}
        if tests.is_corrected:
            columns["uncorrected_p_value"] = tests.models.effects.overall_p
        if tests.models.outcome.risk_sets is not None:
            with np.errstate(over="ignore"):
                columns["hazard_ratio"] = np.exp(columns["effect"])
        columns |= _descriptions(tests)
        if tests.detection_p is not None:
            columns |= dict.fromkeys(("detection_p_value", "detection_fdr"), tests.detection_p)
        return pd.DataFrame(columns | self._summary(strongest))

    def contrasts(self) -> list[pd.DataFrame]:
        return [
            pd.DataFrame(
                self._named(own)
                | self._estimates(self._tests.effects, own)
                | {"fdr": np.nan}
                | self._summary(own)
            )
            for own in self._each_contrast()
        ]

    def studies(self) -> list[pd.DataFrame]:
        tables = (
            pd.DataFrame(self._named(own) | {"study": study} | self._estimates(effects, own))
            for study, effects in self._studies.items()
            for own in self._each_contrast()
        )
        return [table.dropna(subset="effect") for table in tables]

    def _each_contrast(self) -> list[Ints]:
        return [np.full(len(self._every), number) for number in range(len(self._names))]

    def _named(self, contrasts: Ints) -> Columns:
        found = self._tests.measurements
        place = np.full(len(contrasts), self._number), self._every, contrasts
        return dict(zip(PLACE, place, strict=True)) | {
            "feature": found.features.ids,
            "symbol": found.features.detail("symbol"),
            "block": np.full(len(contrasts), found.name, object),
            "contrast": self._names[contrasts],
        }

    def _estimates(self, effects: Effects, contrasts: Ints) -> Columns:
        at = contrasts, self._every
        estimates, margins = effects.estimates[at], effects.margins()[at]
        return {
            "effect": estimates,
            "low": estimates - margins,
            "high": estimates + margins,
            "standard_error": effects.errors[at],
            "statistic": effects.statistics[at],
            "p_value": effects.p_values[at],
        }

    def _summary(self, contrasts: Ints) -> Columns:
        if not self._studies:
            return {}
        at, studies = (contrasts, self._every), self._studies.values()
        estimates = np.array([effects.estimates[at] for effects in studies])
        pooled = random_effects(estimates, np.array([one.errors[at] ** 2 for one in studies]))
        agreeing = (estimates * self._tests.effects.estimates[at] > 0).sum(axis=0)
        columns = {name: getattr(pooled, key) for key, name in _SUMMARY_NAMES.items()}
        return columns | {"studies_agreeing": agreeing}


def _study_effects(tests: BlockTests) -> dict[str, Effects]:
    """The same model in each batch that can hold it, if at least two can."""
    models, batches = tests.models, tests.measurements.cohort.batches
    codes = np.unique(models.layout.batches[models.layout.batches >= 0])
    if batches is None or not 2 <= len(codes) <= MOST_STUDIES:
        return {}
    found = {}
    for code in codes:
        own = models.take(np.flatnonzero(models.layout.batches == code))
        if own.layout.design.residual_df < _LEAST_STUDY_DF:
            continue
        # A feature that is constant in a study, such as a taxon never seen, says nothing there.
        effects = own.effects
        constant = np.fmax.reduce(own.values) == np.fmin.reduce(own.values)
        effects.estimates[:, constant] = np.nan
        if not np.isnan(effects.estimates).all():
            found[str(batches.levels[code])] = effects
    return found if len(found) >= 2 else {}


def _descriptions(tests: BlockTests) -> Columns:
    """Each feature's mean and share detected, in all samples and in each band of the outcome."""
    found, bands = tests.measurements, tests.measurements.cohort.outcome.bands
    members = np.vstack([np.ones(len(bands)), *(bands == band for band in bands.categories)])
    sizes = members.sum(axis=1, keepdims=True)
    means: Floats = np.empty((len(members), len(found.features)))
    shares = np.empty_like(means)
    with np.errstate(invalid="ignore"):
        for part in column_slices(found.values):
            cells = found.values[:, part]
            sums, known = members @ cells, sizes
            if np.isnan(sums[0]).any():
                sums, known = members @ np.nan_to_num(cells), members @ ~np.isnan(cells)
            means[:, part] = sums / known
            seen = known if found.nonzero is None else members @ found.nonzero[:, part]
            shares[:, part] = seen / sizes
    endings = ["", *(f"_{band}" for band in bands.categories)]
    return {
        f"{name}{ending}": row
        for name, rows in (("mean", means), ("detected", shares))
        for ending, row in zip(endings, rows, strict=True)
    }
