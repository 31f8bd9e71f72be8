import numpy as np

from omicsieve.stats.p_values import monte_carlo_p, sequential_p


def test_ties_and_undefined_draws_count_against_the_observed_value():
    assert monte_carlo_p(0.7, [0.1, 0.2, 0.3, 0.4]) == 1 / 5
    assert monte_carlo_p(0.1 + 0.2, [0.1, 0.3, np.nan, 0.4]) == 4 / 5


def test_the_sequential_p_value_is_uniform_without_a_signal():
    draws = np.random.default_rng(0).random((4000, 200))
    p = np.array([sequential_p(row[0], row[1:], 10)[0] for row in draws])
    for level in (0.01, 0.05, 0.1, 0.5):
        assert abs((p <= level).mean() - level) < 3 * np.sqrt(level * (1 - level) / len(p))


def test_permuting_stops_at_the_draw_that_is_enough():
    assert sequential_p(0.5, [0.9, 0.1, 0.1, 0.5, 0.9], 2) == (2 / 4, 4)
    assert sequential_p(0.5, [0.9, 0.1, 0.1, 0.1], 2) == (2 / 5, None)
