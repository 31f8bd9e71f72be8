"""The tables behind the figures of a study of subtypes."""

import numpy as np
import pandas as pd

from omicsieve.data.sampling import evenly
from omicsieve.document.style import with_id
from omicsieve.runtime.arrays import Ints
from omicsieve.studies.subtypes.clustering import together
from omicsieve.studies.subtypes.study import Subtypes

MOST_SHOWN = 200  # samples in a heat map
_MOST_MARKERS, _MOST_TRACKS = 30, 4


def _shown(found: Subtypes) -> Ints:
    """Places in the core, by group and then by how surely each belongs to it."""
    grouping, core = found.grouping, found.grouping.table.core
    labels, resampled = grouping.labels[core], grouping.resampled[:, core]
    order = np.lexsort((-(resampled == labels).mean(axis=0), labels))
    return order[evenly(len(order), MOST_SHOWN)]


def _front(found: Subtypes, rows: Ints) -> pd.DataFrame:
    groups = pd.Categorical.from_codes(found.grouping.labels[rows], list(found.grouping.names))
    return pd.DataFrame({"sample": found.cohort.sample_ids[rows], "group": groups})


def consensus(found: Subtypes) -> pd.DataFrame:
    """Sample, group, and a column for each sample."""
    rows = found.grouping.table.core[_shown(found)]
    matrix = together(found.grouping.resampled[:, rows]).round(2)
    columns = found.cohort.sample_ids[rows]
    return pd.concat([_front(found, rows), pd.DataFrame(matrix, columns=columns)], axis=1)


def sample_map(found: Subtypes) -> pd.DataFrame:
    """Sample, two components and group. They are those in which the subtypes differ most, or the
    first two if there are no subtypes."""
    grouping = found.grouping
    rows = np.flatnonzero(grouping.table.measured)
    scores = grouping.clustering.view.subspace.scores(grouping.table.values[rows])
    scores -= grouping.clustering.partition.offsets[grouping.table.batches[rows]]
    scores = np.pad(scores, ((0, 0), (0, max(2 - scores.shape[1], 0))))
    frame, shown = _front(found, rows), [0, 1]
    if found.summary.clusters == 1:
        frame["group"] = pd.Categorical(["All samples"] * len(rows))
    else:
        between = pd.DataFrame(scores).groupby(grouping.labels[rows]).transform("mean").var()
        shown = sorted(np.argsort(-between.to_numpy())[:2])
    for place, component in enumerate(shown, 1):
        frame.insert(place, f"Component {component + 1}", scores[:, component])
    return frame


def heat_map(found: Subtypes, markers: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Sample, group, some tracks and the markers' standard scores; and the number of tracks."""
    table, places = found.grouping.table, _shown(found)
    each = max(_MOST_MARKERS // found.summary.clusters, 1)
    best = markers[markers["effect"] > 0].groupby("subtype", sort=False).head(each)
    best = markers.head(each) if best.empty else best[~best.index.duplicated()]
    values = table.values[np.ix_(table.core, best.index)]
    scores = ((values - values.mean(axis=0)) / values.std(axis=0))[places].astype(float).round(2)
    names = list(map(with_id, best["symbol"], best["feature"], strict=True))
    ties = sorted(found.summary.ties, key=lambda tie: tie.kind not in ("outcome", "batch"))
    shown = [
        tie.name for tie in ties if tie.kind != "order" and (tie.strong or tie.p_value is not None)
    ]
    tracks = [
        found.tied_values[name].iloc[places].reset_index(drop=True).rename(name)
        for name in shown[:_MOST_TRACKS]
    ]
    parts = [_front(found, table.core[places]), *tracks, pd.DataFrame(scores, columns=names)]
    return pd.concat(parts, axis=1), len(tracks)


def outcome_counts(found: Subtypes) -> pd.DataFrame:
    """Patients by subtype (rows) and band of the outcome."""
    core = found.grouping.table.core
    bands = found.cohort.outcome.take(core).bands
    counts = np.zeros((found.summary.clusters, len(bands.categories)), np.int64)
    np.add.at(counts, (found.grouping.labels[core], bands.codes), 1)
    return pd.DataFrame(counts, list(found.grouping.names), bands.categories)


def outcome_curves(found: Subtypes) -> dict[str, pd.DataFrame]:
    grouping, core = found.grouping, found.grouping.table.core
    return found.cohort.outcome.take(core).curves_by(grouping.labels[core], grouping.names)
