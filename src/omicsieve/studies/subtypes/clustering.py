"""Groups of a given number: one search on all samples, and the consensus of many on subsamples."""

from dataclasses import dataclass

import numpy as np

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.partition import Gap, Partition, Points, partitions, settle
from omicsieve.stats.subspace import MOST_FEATURES, Subspace, fit_subspace
from omicsieve.studies.subtypes.table import Table

SHARE = 0.7  # of the patients, in each subsample
WIDTHS = (
    250,
    500,
    1000,
    MOST_FEATURES,
)  # features of each block, which the subsamples take in turn
DENSEST_GAP = 0.75  # relative to the emptier of the two groups beside it
_MOST_IN_SUBSAMPLE = 400
_MOST_IN_TREE = 2000


def least_size(samples: int, count: int = 2) -> int:
    """Fewer samples than this are outliers, not a subtype."""
    return min(max(6, round(0.04 * samples)), 40, max(samples // (2 * count), 2))


@dataclass(frozen=True)
class Samples:
    """Independent samples to cluster."""

    values: Array
    blocks: Ints
    batches: Ints
    n_batches: int

    @staticmethod
    def of(table: Table, rows: Ints | None = None) -> Samples:
        rows = table.core if rows is None else rows
        return Samples(
            table.values[rows], table.blocks, table.batches[rows], table.batches.max() + 1
        )

    def __len__(self) -> int:
        return len(self.values)

    def view(self, least: int, seed: int, width: int = MOST_FEATURES) -> View:
        rng = np.random.default_rng(seed)
        subspace, scores = fit_subspace(self.values, self.blocks, least, rng, width)
        about = self.batches, self.n_batches, subspace.spreads, subspace.ridge
        return View(subspace, Points(scores, *about, least), seed)


@dataclass(frozen=True)
class View:
    """Samples in their own leading components."""

    subspace: Subspace
    points: Points
    seed: int

    def search(self, most: int) -> list[Partition]:
        """Into two groups, and so on up to `most`."""
        return partitions(self.points, range(2, most + 1), self.seed)

    def is_apart(self, gap: Gap) -> bool:
        is_gap = gap.density <= DENSEST_GAP and gap.smallest >= self.points.least
        return is_gap and self.subspace.is_real

    def assign(self, partition: Partition, values: Array, batches: Ints) -> Ints:
        return partition.assign(self.subspace.scores(values), batches)


@dataclass(frozen=True)
class Clustering:
    view: View
    partition: Partition
    resampled: Ints  # subsamples by samples: the group that each subsample's clustering gives

    def labels(self, table: Table, rows: Ints) -> Ints:
        """Of all the table's samples, given the `rows` that were clustered."""
        labels = self.view.assign(self.partition, table.values, table.batches)
        labels[rows] = self.partition.labels
        return labels


def cluster(table: Table, rows: Ints, count: int, subsamples: int, seed: int) -> Clustering:
    """The consensus of the subsamples' groups, settled on all `rows`.

    Real cohorts have several partitions of nearly equal merit, and the consensus finds the one
    that rests least on particular samples and features. But subsamples can all miss a faint gap.
    So the search on all rows, which is the one that was tested, stands where it alone has a gap.
    """
    view = Samples.of(table, rows).view(least_size(len(rows), count), spawn(seed, "all"))
    direct = view.search(count)[-1]
    seeds = (spawn(seed, "subsample", number) for number in range(subsamples))
    resampled = np.array([_on_subsample(table, rows, count, *pair) for pair in enumerate(seeds)])
    labels = consensus_groups(resampled[:, rows], count, spawn(seed, "tree"))
    agreed = settle(view.points, labels, count)
    own, other = agreed.gap(view.points), direct.gap(view.points)
    lost = view.is_apart(other) and (not view.is_apart(own) or own.evidence < other.evidence / 2)
    short = agreed.sizes.min() < view.points.least
    return Clustering(view, direct if lost or short else agreed, resampled)


def _on_subsample(table: Table, rows: Ints, count: int, number: int, seed: int) -> Ints:
    size = min(round(SHARE * len(rows)), _MOST_IN_SUBSAMPLE)
    drawn = np.random.default_rng(seed).choice(rows, size, replace=False)
    least = max(round(least_size(len(rows), count) * size / len(rows)), 2)
    view = Samples.of(table, drawn).view(least, seed, WIDTHS[number % len(WIDTHS)])
    return view.assign(view.search(count)[-1], table.values, table.batches)


def consensus_groups(resampled: Ints, count: int, seed: int) -> Ints:
    """Ward's groups on the consensus matrix. That grows as the square of the samples, so a large
    cohort's tree is of a random part. The rest join the group that they are most often with."""
    from scipy.cluster.hierarchy import fcluster, linkage

    n = resampled.shape[1]
    part = np.sort(np.random.default_rng(seed).permutation(n)[:_MOST_IN_TREE])
    distances = np.sqrt(1 - together(resampled[:, part]))[np.triu_indices(len(part), 1)]
    groups = fcluster(linkage(distances, "ward"), count, "maxclust") - 1
    members = _memberships(resampled)
    usual = [members[part[groups == group]].mean(axis=0) for group in range(groups.max() + 1)]
    labels: Ints = (members @ np.transpose(usual)).argmax(axis=1)
    labels[part] = groups
    return labels


def together(resampled: Ints) -> Floats:
    """The consensus matrix: how often each two samples are in one group."""
    members = _memberships(resampled)
    return np.asarray(members @ members.T, np.float64) / len(resampled)


def _memberships(resampled: Ints) -> Array:
    """A row for each sample, with an indicator for each group of each subsample."""
    indicators = np.eye(resampled.max() + 1, dtype=np.float32)[resampled.T]
    return indicators.reshape(len(indicators), -1)


def matching(labels: Ints, wanted: Ints, count: int) -> Ints:
    """For each group of `labels`, the group of `wanted` that it stands for."""
    from scipy.optimize import linear_sum_assignment

    shared = np.bincount(labels * count + wanted, minlength=count**2).reshape(count, count)
    return np.asarray(linear_sum_assignment(shared, maximize=True)[1], np.int64)


def jaccard(labels: Ints, wanted: Ints, count: int) -> Floats:
    """For each group of `wanted`, its overlap with the group of that number in `labels`."""
    both = np.bincount(wanted[labels == wanted], minlength=count)
    either = np.bincount(labels, minlength=count) + np.bincount(wanted, minlength=count) - both
    return np.asarray(both / np.maximum(either, 1))
