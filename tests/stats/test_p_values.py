import numpy as np

from omicsieve.stats.p_values import monte_carlo_p


def test_ties_and_undefined_draws_count_against_the_observed_value():
    assert monte_carlo_p(0.7, [0.1, 0.2, 0.3, 0.4]) == 1 / 5
    assert monte_carlo_p(0.1 + 0.2, [0.1, 0.3, np.nan, 0.4]) == 4 / 5
