"""`subtypes`: false claims, the number of planted groups, real classes, batches, speed and memory.

python -m benchmarks.subtypes [PART...] [--seed N]

The default seeds had no part in choosing the method, which was developed on seeds below 1,000.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import omicsieve as sv
from benchmarks import subtype_cases as cases
from benchmarks.harness import SHARED, cpu_seconds, print_table, run_process, run_python, run_r
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.workers import Workers
from omicsieve.studies.subtypes.clustering import Samples, cluster
from omicsieve.studies.subtypes.number import LEVEL, choose_number
from omicsieve.studies.subtypes.study import SUBSAMPLES, Grouping
from omicsieve.studies.subtypes.table import Table

NAMED = ("srbct", "leukemia", "breast_tcga", "bladder")
# No choice of method was made on these.
OTHERS = (
    "subramanian",
    "breast_grade_rnaseq",
    "covid_severity_olink",
    "gastrectomy_stool_metab",
    "diabetes_type_lcms",
    "aml_flt3",
    "ovarian_serum_mirna",
    "crohn_stool_16s",
)
CONSENSUS = """
suppressMessages(library(ConsensusClusterPlus)); pdf(NULL)
x <- t(as.matrix(read.csv("{path}", row.names = 1)))
x <- x[head(order(-apply(x, 1, var)), 2000), ]
x <- x - apply(x, 1, median)
time <- system.time(found <- suppressMessages(ConsensusClusterPlus(
    x, maxK = 6, reps = 100, pItem = 0.8, clusterAlg = "hc", distance = "pearson",
    seed = 1)))
pac <- sapply(2:6, function(k) {{ m <- found[[k]]$consensusMatrix; mean(m > 0.1 & m < 0.9) }})
cat(time[1] + time[2], found[[{count}]]$consensusClass, found[[1 + which.min(pac)]]$consensusClass)
"""


def claimed(values, seed):
    """The number of subtypes, from the part of the study that decides it."""
    number = choose_number(Samples.of(Table.of(sv.Cohort(values), seed)), None, seed, Workers(1))
    return number.best if number.p_value <= LEVEL else 1


def single(seed):
    rows = [
        {
            "population": kind,
            "cohorts": 20,
            "subtypes claimed": sum(
                claimed(cases.one_population(kind, np.random.default_rng([seed, place, n])), n) > 1
                for n in range(20)
            ),
        }
        for place, kind in enumerate(cases.POPULATIONS)
    ]
    totals = {key: sum(row[key] for row in rows) for key in ("cohorts", "subtypes claimed")}
    print_table([*rows, {"population": "all", **totals}])


def planted(seed):
    """Cohorts count only if k-means on the true features has an adjusted Rand index of 0.9."""
    errors = defaultdict(list)
    for count in range(2, 6):
        for place, background in enumerate(cases.BACKGROUNDS):
            rng, wanted = np.random.default_rng([seed, count, place]), len(errors[count]) + 6
            while len(errors[count]) < wanted:
                values, groups, true = cases.planted(count, background, rng)
                best = KMeans(count, n_init=10, random_state=0).fit_predict(true)
                if adjusted_rand_score(groups, best) >= 0.9:
                    errors[count].append(claimed(values, len(errors[count])) - count)
    errors["all"] = [error for own in errors.values() for error in own]
    print_table(
        [
            {"groups": count, "cohorts": len(own)}
            | {
                "right": own.count(0),
                "fewer": sum(e < 0 for e in own),
                "more": sum(e > 0 for e in own),
            }
            for count, own in errors.items()
        ]
    )


def read_real(name, batch=None):
    folder = next(path for part in ("data", "corpus") if (path := SHARED / part / name).is_dir())
    table = next(
        f for stem in ("expression", "mrna", "data") if (f := folder / f"{stem}.csv.gz").exists()
    )
    return sv.read(table, samples=folder / "samples.csv", outcome="class", batch=batch)


def consensus_cluster_plus(frame, count):
    """CPU seconds, the labels at `count`, and those at the number of the lowest PAC."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "table.csv", float_format="%.4f")
        seconds, *labels = run_r(CONSENSUS.format(path=path, count=count))
    return seconds, *np.reshape(labels, (2, -1)).astype(int)


def on_classes(name, cohort, seeds):
    classes, given, own, numbers = cohort.outcome.strata, [], [], []
    for seed in seeds:
        grouping = Grouping.of(cohort, None, seed, Workers(1))
        table, found = grouping.table, grouping.number.p_value <= LEVEL
        fixed = cluster(table, table.core, classes.max() + 1, SUBSAMPLES, seed)
        given.append(adjusted_rand_score(classes, fixed.labels(table, table.core)))
        own.append(adjusted_rand_score(classes, grouping.labels * found))
        numbers.append(grouping.number.best if found else 1)
    preprocessor, block = Preprocessor(cohort, 0), cohort.blocks[0].name
    values = preprocessor.prepare(block, preprocessor.assays[block].default_chain).values
    widest = np.argsort(-values.var(axis=0))[:2000]
    _, *theirs = consensus_cluster_plus(pd.DataFrame(values[:, widest]), classes.max() + 1)
    return {
        "cohort": name,
        "number given": np.mean(given),
        "own number": np.mean(own),
        "peer, given": adjusted_rand_score(classes, theirs[0]),
        "peer, own": adjusted_rand_score(classes, theirs[1]),
        "numbers": " ".join(map(str, numbers)),
        "peer's number": theirs[1].max(),
    }


def with_mean(rows):
    return [
        *rows,
        dict.fromkeys(rows[0], "") | {"cohort": "mean", **pd.DataFrame(rows).iloc[:, 1:5].mean()},
    ]


def named(seed):
    seeds = range(seed, seed + 5)
    rows = with_mean([on_classes(name, read_real(name, "none"), seeds) for name in NAMED])
    print_table([*rows, on_classes("bladder, batches named", read_real("bladder"), seeds)])


def others(seed):
    print_table(with_mean([on_classes(name, read_real(name), (seed, seed + 1)) for name in OTHERS]))


def batches(seed):
    """One population in two to four batches, which a column of the sheet holds."""
    rows = []
    for column, batch in (("batch", None), ("scan_date", "none"), ("where", "none")):
        none = explained = unexplained = 0
        for number in range(12):
            rng = np.random.default_rng([seed, number])
            values, codes = cases.batched(cases.BATCH_EFFECTS[number % 4], 2 + number % 3, rng)
            table = pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format)
            sheet = pd.DataFrame({column: [f"b{code}" for code in codes]}, table.index)
            result = sv.subtypes(table, samples=sheet, batch=batch, seed=number, jobs=1)
            none += result.clusters == 1
            explained += result.clusters > 1 and repr(column) in result.verdict
            unexplained += result.clusters > 1 and repr(column) not in result.verdict
        rows.append(
            {"column": column, "taken as batch": batch is None, "no subtypes": none}
            | {"column in the verdict": explained, "unexplained": unexplained}
        )
    print_table(rows)


def speed(seed):
    """The peer's time leaves out the start of R and the reading of the table, like the study's."""
    rows = []
    for n in (200, 1000):
        values = cases.planted(3, "correlated", np.random.default_rng(seed), (n, 2000))[0]
        table = pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format)
        cohort, times = sv.Cohort(table), []
        assert n > 200 or sv.subtypes(cohort, jobs=1).clusters == 3  # which also loads the kernels
        for _ in range(5 if n == 200 else 1):  # in turns, so that other work slows both alike
            own = cpu_seconds(lambda c=cohort: sv.subtypes(c, jobs=1), 1, False)
            times.append((own, consensus_cluster_plus(table, 3)[0]))
        own, peer = np.median(times, axis=0)
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder) / "table.csv", float_format="%.4f")
            command = "subtypes", path, "--out", Path(folder) / "out", "--jobs", 1
            command += "--layout", "samples-in-rows"
            whole = run_process(sys.executable, "-m", "omicsieve", *command).cpu
        rows.append(
            {"samples": n, "one run of the peer, s": peer, "study, s": own, "in runs": own / peer}
            | {"command with its report, s": whole, "command in runs": whole / peer}
        )
    print_table(rows)


def memory(seed):
    usage = run_python(
        f"""
import tempfile, numpy as np, omicsieve as sv
rng = np.random.default_rng({seed})
values = rng.standard_normal((10_000, 20_000), np.float32)
groups = rng.integers(3, size=len(values))
for group in range(3):
    values[groups == group, 30 * group : 30 * group + 30] += 1.5
with tempfile.TemporaryDirectory() as folder:
    print(sv.subtypes(sv.Cohort(values), jobs=1, out=folder + "/out").clusters)
"""
    )
    row = {"samples": 10_000, "features": 20_000, "subtypes of 3": usage.stdout.strip()}
    print_table([row | {"CPU, s": usage.cpu, "peak, GB": usage.peak_bytes / 1e9}])


PARTS = {part.__name__: part for part in (single, planted, named, others, batches, speed, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(PARTS))
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.seed)
