"""The features that tell each subtype from the rest. They have no p-values: the subtypes were
made from these same features, so any test would find them different, even in one population."""

import numpy as np
import pandas as pd

from omicsieve.runtime.arrays import Ints
from omicsieve.studies.subtypes.table import Table

PER_SUBTYPE = 100


def marker_table(table: Table, labels: Ints, names: tuple[str, ...]) -> pd.DataFrame:
    """Each subtype's features with the largest standardised differences, up or down."""
    values, labels, parts = table.values[table.core].astype(np.float64), labels[table.core], []
    for code, name in enumerate(names):
        own, rest = values[labels == code], values[labels != code]
        difference = own.mean(axis=0) - rest.mean(axis=0)
        effect = difference / np.sqrt((own.var(axis=0) + rest.var(axis=0)) / 2 + 1e-12)
        best = np.argsort(-np.abs(effect), kind="stable")[:PER_SUBTYPE]
        ranks = pd.DataFrame(values[:, best]).rank().to_numpy()[labels == code]
        features = table.features.take(best)
        columns = {
            "subtype": name,
            "feature": features.ids,
            "symbol": features.detail("symbol"),
            "block": features.detail("block"),
            "difference": difference[best],
            "effect": effect[best],
            "auc": (ranks.mean(axis=0) - (len(own) + 1) / 2) / len(rest),
        }
        parts.append(pd.DataFrame(columns, index=best))
    return pd.concat(parts)
