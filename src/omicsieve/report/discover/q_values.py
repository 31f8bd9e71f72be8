"""The markers' q-values in words."""

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.errors import counted
from omicsieve.studies.discover.q_values import ESTABLISHED, PERMUTATIONS


def q_text(q_value: float) -> str:
    return "" if np.isnan(q_value) else "<0.001" if q_value < 0.001 else f"{q_value:.2g}"


def established(q_values: pd.Series) -> str:
    if q_values.isna().all():
        return (
            "The markers have no q-values, since the design allows no permutation or a step made "
            "the features with the outcome's help."
        )
    return (
        f"q is a false discovery rate, and is {ESTABLISHED} or less for "
        f"{(q_values <= ESTABLISHED).sum()} of {counted(q_values.count(), 'marker')}. Of such "
        f"markers, at most {ESTABLISHED:.0%} are expected to be unrelated to the outcome. A marker "
        "with a higher q may still help the panel, but this cohort does not show that it is "
        "related on its own."
    )


def q_value_method(cohort: Cohort, citation: str) -> str:
    named = {"covariates": cohort.covariates, "batches": cohort.batches}
    given = " and ".join(name for name, value in named.items() if value is not None)
    return (
        "Each marker's q-value is a false discovery rate among the panel's markers. It sets the "
        "number of all features whose moderated test against the outcome"
        f"{f', given the {given},' if given else ''} was as strong as the marker's, on average "
        f"over {PERMUTATIONS} permutations that respected the design, against the number of "
        f"markers that were as strong{citation}."
    )
