import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import omicsieve as sv
from tests import support
from tests.support import simulate, write_study

NOISE, LABELS = np.random.default_rng(0).normal(size=(42, 300)), np.arange(42) % 2


def auc(estimator, X, y):
    return cross_val_score(estimator, X, y, scoring="roc_auc", cv=3).mean()


def select_first(X, y):
    return auc(RidgeClassifier(), SelectKBest(k=10).fit_transform(X, y), y)


def select_inside(X, y):
    return auc(make_pipeline(SelectKBest(k=10), RidgeClassifier()), X, y)


def accuracies(X, y):
    """The cross-validated accuracy of a nearest-mean rule on each of the first 30 features."""
    right = []
    for test in (np.arange(len(y)) % 3 == fold for fold in range(3)):
        right.append(calls(X[~test, :30], y[~test], X[test, :30]) == y[test, None])
    return np.vstack(right).mean(axis=0)


def calls(X, y, new):
    first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    return np.abs(new - second) < np.abs(new - first)


def best_of_many(X, y):
    return accuracies(X, y).max()


def best_of_many_nested(X, y):
    right = []
    for test in (np.arange(len(y)) % 6 == fold for fold in range(6)):
        best = accuracies(X[~test], y[~test]).argmax()
        right += list(calls(X[~test, best], y[~test], X[test, best]) == y[test])
    return np.mean(right)


@pytest.mark.parametrize(
    ("analysis", "guilty"),
    [
        (select_first, True),
        (select_inside, False),
        (best_of_many, True),
        (best_of_many_nested, False),
    ],
)
def test_leaks_are_convicted_and_the_same_steps_nested_are_acquitted(analysis, guilty):
    result = sv.audit(analysis, NOISE, LABELS, permutations=40, jobs=1)
    assert result.overfits == guilty
    assert result.verdict.startswith("The analysis over-fits" if guilty else "No over-fitting")
    assert (result.optimism.low > 0.1) if guilty else (result.optimism.low < 0.01)


def test_a_protocol_is_acquitted_and_its_vc_bound_is_vacuous(tmp_path):
    result = sv.audit(support.protocol(), support.cohort(), permutations=30, jobs=1)
    assert not result.overfits
    assert result.observed > 0.9
    assert result.vc_bound.vacuous
    result.save(tmp_path / "out")
    assert "vacuous" in (tmp_path / "out/report.html").read_text()


def test_a_flexible_model_has_more_variance_and_less_bias():
    table, y = simulate(n=60, p=4, effect=0.7)
    one, many = (
        sv.audit(LogisticRegression(alpha=alpha), table, y, permutations=5, jobs=1).decomposition
        for alpha in (0.01, 1000)
    )
    assert one.variance > 5 * many.variance
    assert one.bias < many.bias
    assert one.bias + one.variance == pytest.approx(one.error)


def test_a_function_in_a_file_and_its_faults(cli, tmp_path):
    data = [*write_study(tmp_path, *simulate(effect=0.0)), "--permutations", 10, "--jobs", 1]
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def best(X, y): return 0.5 + np.abs(np.corrcoef(X.T, y)[-1, :-1]).max() / 2\n"
        "def broken(X, y): return 1 / 0\n"
    )

    def run(name):
        analysis = f"{tmp_path / 'mine.py'}:{name}"
        return cli("audit", *data, "--analysis", analysis, "--out", tmp_path / name)

    assert run("best").out.startswith("The analysis over-fits")
    assert "ZeroDivisionError" in run("broken").err
    assert "Did you mean 'best'" in run("bets").err
    assert not list(tmp_path.glob("broken*"))


def test_a_function_is_given_only_the_counts_that_keep_lists():
    table, y = simulate()
    counts, widths = (2**table).round(), set()
    kept = {"keep": ["g0", "g1", "g2"], "assay": "counts"}
    cohort = sv.read(counts, samples=y.to_frame(), outcome="class", **kept)
    sv.audit(lambda X, y: widths.add(X.shape[1]) or 0.5, cohort, permutations=5, jobs=1)
    assert widths == {3}


def test_a_regressor_takes_a_few_whole_numbers_as_a_quantity():
    result = sv.audit(Ridge(), NOISE, np.arange(42) % 5, permutations=5, jobs=1)
    assert (result.chance, result.decomposition.of) == (0, "values")


def test_a_functions_annotations_are_never_evaluated(cli, tmp_path):
    data = [*write_study(tmp_path, *simulate()), "--permutations", 10, "--jobs", 1]
    (tmp_path / "mine.py").write_text("def mine(X: NotImported, y) -> float: return 0.5\n")
    code, _, err = cli(
        "audit", *data, "--analysis", f"{tmp_path / 'mine.py'}:mine", "--out", tmp_path / "out"
    )
    assert code == 0, err
