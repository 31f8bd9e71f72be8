"""The Vapnik-Chervonenkis bound on a linear classifier's generalisation error."""

import numpy as np
from scipy.special import gammaln


def vc_margin(samples: int, panel_size: int, chosen_from: int) -> float:
    """With 95% confidence, the true error exceeds the training error by no more than this.

    A linear rule on k features has VC dimension k + 1. The choice of the k among more features
    multiplies the number of rules by the number of such choices.
    """
    dimension = min(panel_size + 1, 2 * samples)
    choices = (
        gammaln(chosen_from + 1) - gammaln(panel_size + 1) - gammaln(chosen_from - panel_size + 1)
    )
    growth = dimension * (np.log(2 * samples / dimension) + 1)
    return float(np.sqrt((growth + choices + np.log(4 / 0.05)) / samples))
