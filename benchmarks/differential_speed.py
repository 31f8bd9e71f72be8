"""The CPU time of `differential` beside limma and PyDESeq2, on one thread.

    python -m benchmarks.differential_speed [PYTHON_WITH_PYDESEQ2 [GENES]]

Two classes and a covariate, on 20,000 features. On 1,000 samples PyDESeq2 gets only the first
GENES of them, 8,000 by default, so its time there is a lower bound.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import omicsieve as sv
from benchmarks.harness import cpu_seconds, print_table, run_process, run_r
from omicsieve.runtime.workers import one_thread
from omicsieve.stats.effects import moderated_effects
from omicsieve.stats.linear_models import Design, fit_columns
from omicsieve.stats.voom import library_sizes, log_counts_per_million, precision_weights
from omicsieve.studies.differential.tables import false_discovery_rates

FEATURES = 20_000

LIMMA = """
suppressMessages(library(edgeR))
s <- read.csv("{folder}/samples.csv"); design <- model.matrix(~ case + age, s)
x <- matrix(readBin("{folder}/values", "double", nrow(s) * {features}), {features})
work <- function() topTable(eBayes(lmFit({prepared}, design)), 2, Inf, confint = TRUE)
cat(min(replicate({repeats}, sum(system.time(work())[1:2]))))
"""

PYDESEQ2 = """
import time, numpy as np, pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.ds import DeseqStats
s = pd.read_csv("{folder}/samples.csv").rename(index=str)
counts = np.fromfile("{folder}/values").reshape(len(s), -1)[:, :{genes}].astype(int)
start = time.process_time()
counts = pd.DataFrame(counts, s.index).add_prefix("g")
fit = DeseqDataSet(counts=counts, metadata=s, design="~case + age", n_cpus=1, quiet=True)
fit.deseq2()
DeseqStats(fit, np.array([0, 1, 0]), n_cpus=1, quiet=True).summary()
print(time.process_time() - start)
"""


def simulate(n, assay):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"case": np.arange(n) % 2, "age": rng.normal(size=n)})
    shifts = np.outer(sheet["case"], rng.normal(size=FEATURES) * (rng.random(FEATURES) < 0.05))
    if assay == "log":
        spreads = np.sqrt(4 / rng.chisquare(4, FEATURES))
        return 8 + shifts + spreads * rng.normal(size=(n, FEATURES)), sheet
    means = np.outer(rng.uniform(0.5, 2, n), 2 ** rng.uniform(3, 11, FEATURES)) * 2**shifts
    sizes = 1 / rng.gamma(4, 0.04, FEATURES)
    return rng.negative_binomial(sizes, sizes / (sizes + means)).astype(float), sheet


def statistics(values, sheet, assay):
    """What the R code does: from a matrix to a sorted table with intervals and FDR."""
    terms, weights = sheet.to_numpy(float), None
    design = Design(np.zeros(len(sheet), np.int64), terms[:, 1:], terms[:, :1])
    if assay == "counts":
        values, depths = log_counts_per_million(values, library_sizes(values))
        weights, _ = precision_weights(values, depths, design)
    effects = moderated_effects(fit_columns(values, design, np.ones((1, 1)), weights))
    table = pd.DataFrame({"margin": effects.margins()[0], "p_value": effects.overall_p})
    return table.assign(fdr=false_discovery_rates(table["p_value"])).sort_values("p_value")


def measure(n, assay, python, genes):
    values, sheet = simulate(n, assay)
    cohort = sv.Cohort(values, sheet["case"], covariates=sheet[["age"]], assay=assay)
    repeats = 1 if assay == "counts" and n > 100 else 3
    with one_thread():
        ours = cpu_seconds(lambda: statistics(values, sheet, assay), repeats)
        whole = cpu_seconds(lambda: sv.differential(cohort), repeats)
    with tempfile.TemporaryDirectory() as folder:
        values.tofile(Path(folder) / "values")
        sheet.to_csv(Path(folder) / "samples.csv", index=False)
        prepared = "x" if assay == "log" else "voom(calcNormFactors(DGEList(x)), design)"
        code = LIMMA.format(folder=folder, features=FEATURES, prepared=prepared, repeats=repeats)
        (limma,), deseq = run_r(code), ""
        if python and assay == "counts":
            code = PYDESEQ2.format(folder=folder, genes=genes if n > 100 else FEATURES)
            deseq = float(run_process(python, "-c", code).stdout.split()[-1])
    return {
        "Table": f"{n:,} x {FEATURES:,}, {assay}",
        "Statistics, s": ours,
        "Whole call, s": whole,
        "limma, s": limma,
        "limma / statistics": limma / ours,
        "PyDESeq2, s": deseq,
        "PyDESeq2 / statistics": deseq and deseq / ours,
    }


def main(python=None, genes=8000):
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    cases = [(n, assay) for assay in ("log", "counts") for n in (100, 1000)]
    print_table([measure(n, assay, python, int(genes)) for n, assay in cases])


if __name__ == "__main__":
    main(*sys.argv[1:])
