"""Ranking features with one method."""

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.cohort import Cohort, require_cohort
from omicsieve.runtime.methods import Spec
from omicsieve.runtime.progress import note
from omicsieve.selectors.base import SELECTORS
from omicsieve.studies import rank as study


def rank(cohort: Cohort, method: Spec = "test", *, seed: int = 0) -> pd.DataFrame:
    """The columns feature, score and rank, best first, from the values as given.

    It uses every sample, so a model tested on these samples afterwards will look too good.
    """
    require_cohort(cohort)
    ranking, features = study.rank(cohort, SELECTORS.create(method), seed)
    for block in (block for block in cohort.blocks if assay_of(block).depends_on_depth):
        note(
            f"The block {block.name!r} holds raw counts, so its ranks partly reflect library size. "
            "Give normalised values, such as log counts per million."
        )
    ranks = np.arange(1, len(ranking.order) + 1)
    return pd.DataFrame(
        {"feature": features.ids[ranking.order], "score": ranking.scores, "rank": ranks}
    )
