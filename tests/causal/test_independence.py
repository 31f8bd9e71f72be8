"""The conditional independence tests, against bnlearn, SciPy and their definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

import omicsieve as sv
from omicsieve.causal.kernels import log_beta_tail, log_chi2_tail
from omicsieve.causal.queries import log_p_value, separate
from omicsieve.studies.causal.question import prepare_question


def quantities(n=80, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((n, 4)) + 0.6 * rng.standard_normal((n, 1))
    return pd.DataFrame(values, columns=["x", "y", "z", "w"])


def cut(values, count):
    return pd.qcut(values, count, labels=list("abcdefghijklmnop")[:count])


def residuals(values, *columns):
    design = np.column_stack([np.ones(len(values)), *columns]).astype(float)
    return values - design @ np.linalg.lstsq(design, values)[0]


def test_the_eighty_tests_of_bnlearn_match(shared):
    cases = pd.read_csv(shared / "reference/causal/ci_tests.csv", keep_default_na=False)
    assert len(cases) == 80
    for name, rows in cases.groupby("network"):
        types = "category" if "mi" in set(rows["test"]) else float
        path = shared / "data/networks" / name / "data.csv.gz"
        table = pd.read_csv(path, dtype=types, keep_default_na=False)
        table = np.log(table) if name == "sachs" else table
        for case in rows.itertuples():
            given = case.given.split(";") if case.given else []
            options = {"adjusted_df": case.test != "mi"}
            options["correlation_test"] = "t" if case.test == "cor" else "z"
            found = sv.independence_test(table, case.x, case.y, given, **options)
            statistic = case.statistic
            if case.test == "cor":  # bnlearn reports r, and omicsieve its F
                statistic = float(case.df) * statistic**2 / (1 - statistic**2)
            assert found.statistic == pytest.approx(statistic, rel=1e-8, abs=1e-8)
            assert found.p_value == pytest.approx(case.p_value, rel=1e-8, abs=1e-300)
            assert found.df == (float(case.df) if case.test.startswith("mi") else 1)


@given(st.floats(0.001, 1300), st.integers(1, 500))
def test_the_tails_match_scipy(statistic, df):
    assert log_chi2_tail(statistic, float(df)) == pytest.approx(stats.chi2.logsf(statistic, df))
    x = 1 / (1 + statistic / 100)
    assert log_beta_tail(np.log(x), df / 2, 1.5) == pytest.approx(stats.beta.logcdf(x, df / 2, 1.5))


def test_fishers_z_is_that_of_the_residuals_correlation():
    t = quantities()
    r = stats.pearsonr(residuals(t.x, t.z, t.w), residuals(t.y, t.z, t.w))[0]
    z = np.arctanh(r) * np.sqrt(80 - 2 - 3)
    expected = z, 1, 2 * stats.norm.sf(abs(z))
    assert sv.independence_test(t, "x", "y", ["z", "w"]) == pytest.approx(expected)
    assert sv.independence_test(t * 1e-3 + 1e5, "x", "y", ["z", "w"]) == pytest.approx(expected)


def test_ranks_give_spearmans_correlation():
    t = quantities()
    found = sv.independence_test(np.exp(3 * t), "x", "y", ranks=True)
    assert np.tanh(found.statistic / np.sqrt(77)) == pytest.approx(stats.spearmanr(t.x, t.y)[0])


@pytest.mark.parametrize("levels", [2, 3, 13])
def test_g2_adds_up_over_the_strata(levels):
    t = quantities(12_000)
    t = t.assign(x=cut(t.x**3 // 1 + t.x / 99, 3), y=cut(t.y, 2), z=cut(t.z, levels))
    t["w"] = cut(t.w, levels)
    tables = [pd.crosstab(part.x, part.y) for _, part in t.groupby(["z", "w"], observed=True)]
    tests = [stats.chi2_contingency(table, False, "log-likelihood") for table in tables]
    statistic, df = sum(test.statistic for test in tests), sum(test.dof for test in tests)
    expected = statistic, df, stats.chi2.sf(statistic, df)
    assert sv.independence_test(t, "x", "y", ["z", "w"]) == pytest.approx(expected, abs=0, rel=1e-8)


def test_a_quantity_and_a_class_get_the_f_test_of_nested_regressions():
    t = quantities()
    t = t.assign(y=cut(t.y, 3), w=cut(t.w, 4))
    given = t.z, pd.get_dummies(t.w)
    small, large = (
        (residuals(t.x, *given, *more) ** 2).sum() for more in ([], [pd.get_dummies(t.y)])
    )
    f = (small - large) / 2 / (large / 73)
    for pair in ("xy", "yx"):
        found = sv.independence_test(t, *pair, ["z", "w"])
        assert found == pytest.approx((f, 2, stats.f.sf(f, 2, 73)))


def score_statistic(log_likelihood):
    """For the second of two coefficients, and any after it fitted too, by finite differences."""
    size, step = log_likelihood.size, 1e-4
    null = optimize.minimize(lambda b: -log_likelihood(np.append(b, 0)), np.zeros(size - 1)).x

    def slope(b):
        moves = step * np.eye(size)
        return np.array([log_likelihood(b + m) - log_likelihood(b - m) for m in moves]) / 2 / step

    at = np.append(null, 0)
    curvature = [(slope(at - m) - slope(at + m)) / 2 / step for m in step * np.eye(size)]
    return slope(at) @ np.linalg.solve(curvature, slope(at))


def test_two_classes_given_a_quantity_get_the_logistic_score_test():
    t = quantities(200)
    x, y = t.x > 0, t.y > 0

    def log_likelihood(b):
        return special.log_expit((2 * x - 1) * (b[0] + b[1] * t.z + b[2] * y)).sum()

    log_likelihood.size = 3
    t = t.assign(x=x.astype("category"), y=y.astype("category"))
    found = sv.independence_test(t, "x", "y", "z")
    assert found.statistic == pytest.approx(score_statistic(log_likelihood), rel=2e-3)


def test_survival_gets_the_cox_score_test():
    t, rng = quantities(150), np.random.default_rng(1)
    time, event = rng.exponential(np.exp(-t.z - 0.3 * t.y)), rng.random(150) < 0.7

    def log_likelihood(b):
        risk = (b[0] * t.z + b[1] * t.y).to_numpy()
        return (risk - np.log((time >= time[:, None]) @ np.exp(risk)))[event].sum()

    log_likelihood.size = 2
    cohort = sv.Cohort(t, pd.DataFrame({"time": time, "event": event}))
    for pair in ((cohort.outcome.name, "y"), ("y", cohort.outcome.name)):
        found = sv.independence_test(cohort, *pair, ["z"])
        assert found.statistic == pytest.approx(score_statistic(log_likelihood), rel=2e-3)


@pytest.mark.parametrize("kind", ["quantity", "two classes", "three classes", "survival"])
@pytest.mark.parametrize("categorical", [False, True])
def test_p_values_are_uniform_given_the_common_cause(kind, categorical):
    rng = np.random.default_rng(0)
    cause = rng.standard_normal(300)
    latent = cause + rng.logistic(size=300)
    y = {
        "quantity": latent,
        "two classes": np.where(latent > 0, "a", "b"),
        "three classes": (cause[:, None] * [0, 1, -1] + rng.gumbel(size=(300, 3))).argmax(1),
        "survival": np.column_stack((rng.exponential(np.exp(-cause)), rng.random(300) < 0.7)),
    }[kind]
    effects = pd.DataFrame(cause[:, None] + rng.logistic(size=(300, 400)))
    effects = (effects > 0).astype("category") if categorical else effects
    cohort = sv.Cohort(pd.concat([effects, pd.Series(cause, name="cause")], axis=1), y)
    tests = prepare_question(cohort, None, None)[1].local_search().tests
    assert np.median(separate(tests, 401, range(400)).log_p) < np.log(0.05)
    p = np.exp(separate(tests, 401, range(400), always=[400]).log_p)
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_the_scan_of_a_wide_table_agrees_with_single_tests():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((40, 400)))
    table[7] = cut(table[7], 3)
    cohort = sv.Cohort(table, np.arange(40) % 3, covariates=rng.standard_normal((40, 2)))
    tests = prepare_question(cohort, None, None)[1].local_search().tests
    alone = [log_p_value(tests, 400, y, []) for y in range(400)]
    assert separate(tests, 400, range(400)).log_p == pytest.approx(alone)


def test_covariates_are_given_in_every_test():
    t = quantities()
    cohort = sv.Cohort(t[["x", "y", "w"]], covariates=t[["z"]])
    expected = sv.independence_test(t, "x", "y", ["w", "z"])
    assert sv.independence_test(cohort, "x", "y", ["w"]) == pytest.approx(expected)


@pytest.mark.parametrize("categorical", [False, True])
def test_repeats_of_a_patient_add_no_evidence(categorical):
    t = quantities()
    t = t.apply(cut, count=2) if categorical else t
    cohort = sv.Cohort(pd.concat([t] * 3, ignore_index=True), groups=np.tile(np.arange(80), 3))
    expected = sv.independence_test(t, "x", "y", "z")
    assert sv.independence_test(cohort, "x", "y", "z") == pytest.approx(expected)


def test_a_singular_set_counts_by_its_rank():
    t = quantities()
    t = t.assign(total=t.z + t.w, copy=t.z, flat=1e8 + 0.1)
    expected = sv.independence_test(t, "x", "y", ["z", "w"])
    found = sv.independence_test(t, "x", "y", ["z", "copy", "flat", "total", "w"])
    assert found == pytest.approx(expected)
    assert sv.independence_test(t, "x", "total", ["z", "w"]).p_value == 1


def test_too_few_samples_give_no_test():
    wide = pd.DataFrame(np.random.default_rng(0).standard_normal((10, 8)))
    assert 0 < sv.independence_test(wide, 0, 1, range(2, 7)).p_value < 1
    assert np.isnan(sv.independence_test(wide, 0, 1, range(2, 8)).p_value)
    sparse = quantities().apply(cut, count=3)
    assert np.isnan(sv.independence_test(sparse, "x", "y", "z").p_value)
    assert sv.independence_test(sparse, "x", "y").df == 4
