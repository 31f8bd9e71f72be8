"""Ranking features with one method."""

from typing import Unpack

import numpy as np
import pandas as pd

from omicsieve.api.command import with_options
from omicsieve.api.read import Data, check_data, cohort_of
from omicsieve.assays.base import assay_of
from omicsieve.options.commands import SELECTOR, Rank
from omicsieve.runtime.methods import Spec
from omicsieve.runtime.progress import note
from omicsieve.selectors.base import SELECTORS
from omicsieve.studies import rank as study


@with_options
def rank(cohort: Data, method: Spec = SELECTOR.default, **options: Unpack[Rank]) -> pd.DataFrame:
    """Rank all features with one method, on their values as given.

    It uses every sample, so a model tested on these samples afterwards will look too good.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The columns feature, score and rank, best first.

    Examples:
        >>> sv.rank(sv.demo_cohort(), "test").shape
        (2000, 3)
    """
    check_data(cohort, options)
    selector = SELECTORS.create(method)
    cohort = cohort_of(cohort, options)
    ranking, features = study.rank(cohort, selector, options["seed"])
    for block in (block for block in cohort.blocks if assay_of(block).depends_on_depth):
        note(
            f"The block {block.name!r} holds raw counts, so its ranks partly reflect library size. "
            "Give normalised values, such as log counts per million."
        )
    ranks = np.arange(1, len(ranking.order) + 1)
    return pd.DataFrame(
        {"feature": features.ids[ranking.order], "score": ranking.scores, "rank": ranks}
    )
