"""The toolbox beside its peers: learners and selectors against scikit-learn and SciPy, and the
assays' steps against edgeR, limma and sva where R has them. CPU time, on one thread.

`--protocols` also compares the standard and thorough protocols, and `--batches` the accuracy with
and without ComBat. Each takes some minutes.
"""

import argparse
import time
import warnings

import numpy as np
from scipy import stats
from sklearn import decomposition, ensemble, neighbors, svm, tree
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import omicsieve as sv
from benchmarks.harness import SHARED, cpu_seconds, load_tables, print_table, run_r
from omicsieve.learners.base import LEARNERS, ModelMatrix
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.spec import Protocol
from omicsieve.selectors.base import SELECTORS
from omicsieve.steps.base import STEPS
from omicsieve.studies.rank import as_given

PEER_LEARNERS = {
    "svm": svm.SVC(gamma="auto"),
    "naive_bayes": GaussianNB(),
    "nearest_neighbours": neighbors.KNeighborsClassifier(),
    "decision_tree": tree.DecisionTreeClassifier(max_depth=3, min_samples_leaf=3),
    "random_forest": ensemble.RandomForestClassifier(200, min_samples_leaf=3),
    "gradient_boosting": ensemble.GradientBoostingClassifier(max_depth=2, min_samples_leaf=3),
}

R_TIMING = """
if (!requireNamespace("{package}", quietly = TRUE)) {{ cat("NaN"); quit() }}
suppressMessages(library({package}))
x <- as.matrix(read.csv("{path}", row.names = 1))
batch <- read.csv("{sheet}")$batch
work <- function() capture.output(suppressMessages(result <- {call}))
invisible(work())
cat(sum(system.time(work())[1:2]))
"""


def row(name, shape, ours, peer, theirs):
    cells = {"method": name, "data": "{} x {}".format(*shape), "ms": 1e3 * ours, "peer": peer}
    return {**cells, "peer ms": 1e3 * theirs, "times faster": theirs / ours}


def simulated(n, p):
    values = np.random.default_rng(0).standard_normal((n, p))
    return values, 1 * (values[:, 0] + values[:, 1] * values[:, 2] + values[:, -1] / 2 > 0)


def time_learner(name, n):
    values, labels = simulated(n, 20)
    outcome, panel = sv.Cohort(values, labels).outcome, ModelMatrix(values, 0, np.zeros(20, int), 0)
    learner, peer, new = LEARNERS.create(name), PEER_LEARNERS[name], values[: n // 4]
    ours = cpu_seconds(lambda: learner.fit(panel, outcome).scores(new))
    theirs = cpu_seconds(lambda: peer.fit(values, labels).predict(new), 1)
    return row(name, values.shape, ours, "scikit-learn", theirs)


def time_selectors():
    values, labels = simulated(100, 20_000)
    training = as_given(sv.Cohort(values, labels))
    screened = values[:, training.strongest(20)]

    def sequential(direction, size):
        peer = SequentialFeatureSelector(Ridge(40), n_features_to_select=size, direction=direction)
        return "scikit-learn", lambda: peer.fit(screened, labels)

    peers = {
        "wilcoxon": ("SciPy", lambda: stats.mannwhitneyu(values[labels == 0], values[labels == 1])),
        "forward_wrapper": sequential("forward", 10),
        "backward_wrapper": sequential("backward", 1),
    }
    for name in [*peers, "signal_to_noise", "mrmr", "stability_selection"]:
        selector = SELECTORS.create(name)
        ours = cpu_seconds(lambda s=selector: s.rank(training.take(training.rows), 10), 3)
        peer, work = peers.get(name, ("", None))
        yield row(name, values.shape, ours, peer, cpu_seconds(work, 1, False) if work else np.nan)


def step_seconds(name, training):
    def work():
        step = STEPS.create(name).fit(training.take(training.rows))
        step.apply(training.storage.copy(), training.batches)

    return cpu_seconds(work)


def time_steps():
    counts, sheet = load_tables("pickrell", "counts")
    pickrell = as_given(sv.Cohort(counts[counts.sum(axis=1) > 0].T, sheet["sex"]))
    table, sheet = load_tables("bladder")
    bladder = as_given(sv.Cohort(table, sheet["class"], batches=sheet["batch"]))
    tmm = "cpm(calcNormFactors(DGEList(x[rowSums(x) > 0, ])), log = TRUE)"
    for name, training, package, file, call in (
        ("tmm", pickrell, "edgeR", "pickrell/counts", tmm),
        ("quantile", bladder, "limma", "bladder/expression", "normalizeQuantiles(t(x))"),
        ("combat", bladder, "sva", "bladder/expression", "ComBat(t(x), batch)"),
    ):
        path = SHARED / "data" / f"{file}.csv.gz"
        sheet = path.with_name("samples.csv")
        (theirs,) = run_r(R_TIMING.format(package=package, path=path, sheet=sheet, call=call))
        yield row(name, training.storage.shape, step_seconds(name, training), package, theirs)
    values, targets = stats.zscore(bladder.storage), bladder.outcome.targets
    for name, peer in (
        ("pca", decomposition.PCA(10)),
        ("ica", decomposition.FastICA(10, random_state=0)),
        ("pls", PLSRegression(3)),
    ):
        theirs = cpu_seconds(lambda peer=peer: peer.fit(values, targets).transform(values))
        yield row(name, values.shape, step_seconds(name, bladder), "scikit-learn", theirs)


def estimate(cohort, protocol):
    start = time.process_time()
    result = sv.discover(cohort, protocol, permutations=0, jobs=1)
    return result.performance.estimate, time.process_time() - start


def compare_protocols():
    for name, outcome in (
        ("colon", "class"),
        ("pomeroy", "class"),
        ("srbct", "class"),
        ("riboflavin", "log_production"),
        ("ovarian", ["time", "event"]),
    ):
        table, sheet = load_tables(name)
        cells = {"cohort": name}
        for protocol in ("standard", "thorough"):
            figures = estimate(sv.Cohort(table, sheet[outcome]), protocol)
            cells[protocol], cells[f"{protocol} s"] = figures
        yield cells


def compare_batch_correction():
    table, sheet = load_tables("bladder")
    plain = load_protocol("standard").model_dump()
    entries = [{**entry, "steps": [*entry["steps"], "combat"]} for entry in plain["candidates"]]
    protocols = {"without": plain, "with ComBat": {**plain, "candidates": entries}}
    for name, y in (("three classes", sheet["class"]), ("cancer", sheet["class"] == "Cancer")):
        cohort = sv.Cohort(table, y, batches=sheet["batch"])
        aucs = {k: estimate(cohort, Protocol.model_validate(p))[0] for k, p in protocols.items()}
        yield {"bladder, AUC": name, **aucs}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", action="store_true")
    parser.add_argument("--batches", action="store_true")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    print_table([time_learner(name, n) for name in PEER_LEARNERS for n in (80, 2000)])
    print_table([*time_selectors(), *time_steps()])
    if options.protocols:
        print_table(list(compare_protocols()))
    if options.batches:
        print_table(list(compare_batch_correction()))


if __name__ == "__main__":
    main()
