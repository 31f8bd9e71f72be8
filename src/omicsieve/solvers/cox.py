"""Cox's partial likelihood, with Efron's rule for tied times."""

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel

COX = "Cox DR (1972). J R Stat Soc B 34:187-220."

# Beyond this, risks underflow. A column that orders the deaths perfectly has no finite optimum.
_WIDEST_LOG_RISK = 600.0


class RiskSets:
    """The order of deaths and censorings, worked out once for many fits."""

    def __init__(self, time: Floats, event: Bools) -> None:
        self.event = event
        self._order = np.argsort(-time, kind="stable")
        self._edges = np.flatnonzero(np.diff(time[self._order], prepend=np.inf, append=-np.inf))

    def terms(self, linear: Floats, values: Floats | None = None) -> tuple[float, Floats, Floats]:
        """Log likelihood, each sample's expected deaths, and each death's risk-set mean."""
        values = np.empty((len(linear), 0)) if values is None else np.ascontiguousarray(values)
        return _terms(self._order, self._edges, self.event, linear - linear.max(), values)

    def score_tests(self, values: Floats, offset: Floats) -> tuple[Floats, Floats]:
        """The score and its variance for each column alone, at a coefficient of zero."""
        values = values - values[0]
        _, expected, means = self.terms(offset, values)
        variance = np.einsum("i,ij,ij->j", expected, values, values)
        return (self.event - expected) @ values, variance - np.einsum("ij,ij->j", means, means)

    def fit(self, values: Floats, penalties: Floats) -> Floats:
        """The coefficients b that maximise the log likelihood minus `sum(penalties * b**2) / 2`."""
        values = values - values.mean(axis=0)
        coefficients, step = np.zeros(values.shape[1]), np.zeros(values.shape[1])
        ridge, best = np.diag(penalties + 1e-10), -np.inf
        for _ in range(60):
            trial = coefficients + step
            linear = values @ trial
            log_likelihood, expected, means = self.terms(linear, values)
            objective = float(log_likelihood - penalties @ trial**2 / 2)
            if not objective >= best - 1e-9 or np.ptp(linear) > _WIDEST_LOG_RISK:
                step /= 2
                continue
            coefficients, best = trial, objective
            information = (values.T * expected) @ values - means.T @ means
            gradient = (self.event - expected) @ values - penalties * coefficients
            step = np.linalg.solve(information + ridge, gradient)
            if gradient @ step < 1e-12:
                coefficients = coefficients + step
                break
        return coefficients


@kernel
def _terms(
    order: Ints, edges: Ints, event: Bools, linear: Floats, values: Floats
) -> tuple[float, Floats, Floats]:
    n, width = values.shape
    risk, expected = np.exp(linear), np.zeros(n)
    means = np.empty((event.sum(), width))
    at_risk, dying = np.zeros(width), np.zeros(width)
    hazard, hazard_if_dying = np.zeros(len(edges)), np.zeros(len(edges))
    likelihood, total, n_deaths = 0.0, 0.0, 0
    for tie in range(len(edges) - 1):
        deaths, dying_total = 0, 0.0
        dying[:] = 0.0
        for i in order[edges[tie] : edges[tie + 1]]:
            total += risk[i]
            for j in range(width):
                at_risk[j] += risk[i] * values[i, j]
            if event[i]:
                deaths += 1
                dying_total += risk[i]
                likelihood += linear[i]
                for j in range(width):
                    dying[j] += risk[i] * values[i, j]
        for death in range(deaths):
            efron_share = death / deaths
            denominator = total - efron_share * dying_total
            likelihood -= np.log(denominator)
            hazard[tie] += 1 / denominator
            hazard_if_dying[tie] += (1 - efron_share) / denominator
            for j in range(width):
                means[n_deaths, j] = (at_risk[j] - efron_share * dying[j]) * (1 / denominator)
            n_deaths += 1
    earlier = 0.0
    for tie in range(len(edges) - 2, -1, -1):
        for i in order[edges[tie] : edges[tie + 1]]:
            expected[i] = risk[i] * (earlier + (hazard_if_dying[tie] if event[i] else hazard[tie]))
        earlier += hazard[tie]
    return likelihood, expected, means
