"""The methods' rankings of the whole cohort, and how far they agree."""

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing, option
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.selectors.consensus import Consensus, families, mid_ranks
from omicsieve.stats.stability import jaccard, jaccard_matrix, pair_mean
from omicsieve.studies.compare.subsample import (
    CompareJob,
    SubsampleResult,
    count_before_tie,
    rank_all,
    without_constants,
)
from omicsieve.studies.compare.views import Views


class WholeCohort:
    def __init__(self, job: CompareJob, seed: int) -> None:
        views = Views(job.cohort, np.arange(len(job.cohort)), np.empty(0, np.int64), seed)
        if views.untouched.constant.all():
            raise InputError("Every feature is constant, so there is nothing to rank. Check DATA.")
        rankings = dict(zip(job.labels, rank_all(job, views), strict=True))
        useful = {label: without_constants(ranking, views) for label, ranking in rankings.items()}
        self._job, self.features = job, views.untouched.features
        self._orders = {label: ranking.order for label, ranking in rankings.items()}
        self._useful = {label: ranking.order for label, ranking in useful.items()}
        self._before_tie = {
            label: count_before_tie(ranking, views)
            if job.ties_are_arbitrary(label)
            else len(ranking.order)
            for label, ranking in useful.items()
        }
        self._ranks = mid_ranks([rankings[label] for label in job.lineup], len(self.features))
        self.families = families(self._ranks)
        # A lone method is its own consensus.
        self._leader = "consensus" if len(job.lineup) > 1 else job.labels[0]
        self.panel = self._unpadded(self._leader)
        listed = np.unique(np.concatenate([*self.lists().values()]))
        self._leaks = listed[job.cohort.outcome.is_copied_in(views.untouched.storage[:, listed])]

    def lists(self, size: int | None = None) -> dict[str, Ints]:
        return {label: self._useful[label][: size or self._job.top] for label in self._job.lineup}

    def overlap(self, size: int | None = None) -> Floats:
        return jaccard_matrix(list(self.lists(size).values()))

    def _unpadded(self, label: str) -> Ints:
        return self._useful[label][: min(self._before_tie[label], self._job.top)]

    def unpadded_overlap(self) -> float:
        return jaccard([self._unpadded(label) for label in self._job.lineup])

    def square(self, matrix: Floats) -> pd.DataFrame:
        labels = list(self._job.lineup)
        return pd.DataFrame(matrix, pd.Index(labels, name="method"), labels).reset_index()

    def overlap_curve(self) -> pd.DataFrame:
        rows, width = [], len(self.features)
        for size in np.union1d(self._job.sizes, [self._job.top]):
            matrix = self.overlap(size)
            pairs = pd.Series(matrix[np.triu_indices(len(matrix), 1)])
            # The expected intersection of two random lists, over their expected union.
            chance = size / (2 * width - size)
            rows.append((size, float(pair_mean(matrix)), pairs.min(), pairs.max(), chance))
        return pd.DataFrame(rows, columns=["size", "mean", "lowest", "highest", "chance"])

    def _named(self, columns: dict[str, object]) -> pd.DataFrame:
        """A row per feature, in the order of the consensus."""
        names = {"feature": self.features.ids, "symbol": self.features.detail("symbol")}
        order = self._orders[self._leader]
        order = np.concatenate((order, np.setdiff1d(np.arange(len(self.features)), order, True)))
        return pd.DataFrame(names | columns).take(order).reset_index(drop=True)

    def _places(self, label: str) -> pd.arrays.IntegerArray:
        places, order = np.zeros(len(self.features), np.int64), self._orders[label]
        places[order] = np.arange(1, len(order) + 1)
        return pd.arrays.IntegerArray(places, places == 0)

    def ranking_table(self) -> pd.DataFrame:
        return self._named({label: self._places(label) for label in self._orders})

    def consensus_table(self, trials: list[SubsampleResult]) -> pd.DataFrame:
        width, leader = len(self.features), self._job.labels.index(self._leader)
        chosen = np.concatenate([trial.lists[leader][: self._job.top] for trial in trials])
        return self._named(
            {
                "rank": self._places(self._leader),
                "weighted_rank": Consensus().pooled(self._ranks),
                "methods": np.bincount(np.concatenate([*self.lists().values()]), minlength=width),
                "frequency": np.bincount(chosen, minlength=width) / len(trials),
            }
        )

    def family_labels(self) -> list[list[str]]:
        members: dict[int, list[str]] = {}
        for label, number in zip(self._job.lineup, self.families.numbers.tolist(), strict=True):
            members.setdefault(number, []).append(label)
        return list(members.values())

    def dendrogram(self) -> pd.DataFrame:
        """A row per node: the methods, then each merge of two earlier rows."""
        tree = self.families.tree
        leaves = pd.DataFrame({"method": list(self._job.lineup), "likeness": 1.0})
        merges = pd.DataFrame(
            {"likeness": 1 - tree[:, 2], "first": tree[:, 0], "second": tree[:, 1]}
        )
        nodes = pd.concat([leaves, merges], ignore_index=True).rename_axis("node").reset_index()
        return nodes.astype({"first": "Int64", "second": "Int64"})

    def warnings(self) -> list[str]:
        top, warnings = self._job.top, []
        if len(self._leaks):
            warnings.append(
                f"A likely leak: {listing(self.features.labels[self._leaks])} gives the outcome "
                "away exactly. Unless it is a real measurement, leave it out with "
                f"{option('drop')}."
            )
        padded = {
            label: self._before_tie[label]
            for label, listed in self.lists().items()
            if self._before_tie[label] < len(listed)
        }
        if padded:
            counts = ", ".join(f"{label} {known}" for label, known in padded.items())
            warnings.append(
                f"Some methods score fewer than {top} features above all the rest ({counts}). "
                "Their lists go on in column order, so their overlap there means nothing."
            )
        return warnings
