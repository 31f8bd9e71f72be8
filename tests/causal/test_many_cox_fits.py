import numpy as np
import pandas as pd
import pytest

from omicsieve.causal import independence
from omicsieve.causal.queries import separate
from omicsieve.causal.settings import Settings
from omicsieve.causal.variables import Variables
from omicsieve.data.outcomes import as_outcome
from omicsieve.solvers.cox import RiskSets


@pytest.mark.parametrize("seed", range(3))
def test_a_few_fits_reach_the_verdicts_of_fitting_every_conditioning_set(seed, monkeypatch):
    """Three causes act on the hazard. Variable 12 only follows them, and 13 is a fourth cause."""
    rng, n = np.random.default_rng(seed), 600
    values = rng.standard_normal((n, 14))
    values[:, 12] += values[:, [2, 5, 9]].sum(axis=1)
    time = rng.exponential(np.exp(-0.6 * values[:, [2, 5, 9, 13]].sum(axis=1)))
    outcome = as_outcome(pd.DataFrame({"time": time, "event": rng.random(n) < 0.8}))
    variables = Variables(values, np.arange(n), np.zeros(15, np.int64), np.arange(n), outcome)
    fits, fit = [], RiskSets.fit
    monkeypatch.setattr(RiskSets, "fit", lambda *given: fits.append(1) or fit(*given))

    def tried():
        tests = independence.DataTests(variables, Settings())
        return separate(tests, 14, [12, 13], range(12), range(4))

    few = tried()
    assert len(fits) <= 12
    monkeypatch.setattr(independence, "_MOST_COX_FITS", 1000)
    every = tried()
    assert few.given(0) == every.given(0) == (2, 5, 9)
    assert few.log_p[0] == pytest.approx(every.log_p[0])
    # The shortlist may miss the very weakest test of a true cause, which stays far from separated.
    assert few.log_p[1] - 1e-9 <= every.log_p[1] < np.log(1e-6)
