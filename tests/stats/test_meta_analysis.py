import numpy as np

from omicsieve.stats.meta_analysis import random_effects

ESTIMATES = np.array([[0.5, 0.9, -0.1, 1.4], [0.3, 0.35, 0.28, 0.31], [2, np.nan, -1, 0.5]]).T
VARIANCES = np.array([[0.04, 0.09, 0.02, 0.25], [0.01, 0.02, 0.05, 0.01], [0.5, 0.1, 0.01, 0.2]]).T
# metafor 3.8-1: rma(y, v, control = list(threshold = 1e-12)), in the order of RandomEffects.
METAFOR = [
    [
        4,
        0.57178423,
        0.303032266,
        -0.022148098,
        1.16571656,
        0.0591770416,
        0.285051213,
        0.836598871,
        0.000514851225,
    ],
    [4, 0.311481481, 0.0608580619, 0.192201872, 0.430761091, 3.08525896e-07, 0, 0, 0.990933926],
    [
        3,
        0.39156161,
        0.858966334,
        -1.29198147,
        2.07510469,
        0.648496334,
        1.99467146,
        0.929753923,
        1.04304683e-06,
    ],
]


def test_it_equals_metafor():
    found = np.array(random_effects(ESTIMATES, VARIANCES)).T
    np.testing.assert_allclose(found, METAFOR, rtol=1e-7)


def test_one_column_may_be_a_vector():
    found = random_effects(ESTIMATES[:, 0], VARIANCES[:, 0])
    np.testing.assert_allclose(np.array(found), METAFOR[0], rtol=1e-7)


def test_one_study_is_its_own_summary_and_none_has_no_summary():
    found = random_effects(np.array([[np.nan, np.nan], [2, np.nan]]), np.full((2, 2), 0.25))
    np.testing.assert_array_equal(found.estimate, [2, np.nan])
    np.testing.assert_array_equal(found.error, [0.5, np.nan])
    assert np.isnan([found.tau2, found.i2, found.heterogeneity_p]).all()
