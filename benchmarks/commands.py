"""Every command as a whole process, and every Python entry point, on a small and a large table."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import omicsieve as sv
from benchmarks.harness import print_table, run_process

SHAPES = {"small": (50, 1_000), "large": (250, 30_000)}
NETWORK_WIDTHS = {"small": 20, "large": 200}


def write_cohorts(folder, n, p):
    rng = np.random.default_rng(7)
    for name in ("data", "new"):
        ids = pd.Index([f"{name}{i}" for i in range(n)], name="sample")
        cases = np.arange(n) % 2
        values = rng.normal(0, 0.7, (n, p)) + rng.normal(0, 0.7, (n, p // 20)).repeat(20, axis=1)
        values[:, :200:10] += 0.6 * cases[:, None]
        table = pd.DataFrame(2 ** (values + np.linspace(5, 12, p)), ids).add_prefix("g")
        table.T.to_csv(folder / f"{name}.csv", float_format="%.5g", index_label="gene")
        sheet = pd.DataFrame({"class": np.where(cases, "case", "control")}, ids)
        sheet.to_csv(folder / f"{name}_samples.csv")
    (folder / "suite.toml").write_text(
        'protocols = ["standard", "quick"]\n[[cohorts]]\nname = "one"\ndata = "data.csv"\n'
        'samples = "data_samples.csv"\noutcome = "class"\n'
    )


def commands(folder):
    data, new = (
        [folder / f"{name}.csv", "--samples", folder / f"{name}_samples.csv", "--outcome", "class"]
        for name in ("data", "new")
    )
    model, out = folder / "first/model.json", ["--overwrite", "--out", folder / "out"]
    return {
        "--help": ["--help"],
        "inspect": ["inspect", *data],
        "rank --method relieff": ["rank", *data, "--method", "relieff"],
        "discover": ["discover", *data, "--out", folder / "first"],
        "discover --protocol quick": ["discover", *data, "--protocol", "quick", *out],
        "predict": ["predict", model, new[0]],
        "validate": ["validate", model, *new, *out],
        "recalibrate": ["recalibrate", model, *new, *out],
        "differential": ["differential", *data, *out],
        "subtypes": ["subtypes", *data, *out],
        "compare": ["compare", *data, *out],
        "causal": ["causal", *data, *out],
        "audit --protocol quick": ["audit", *data, "--protocol", "quick", *out],
        "plan": ["plan", *data, *out],
        "benchmark": ["benchmark", folder / "suite.toml", *out],
    }


def entry_points(folder, network_width):
    def read(name="data"):
        return sv.read(
            folder / f"{name}.csv", samples=folder / f"{name}_samples.csv", outcome="class"
        )

    cohort, new, model = read(), read("new"), sv.load_model(folder / "first")
    X = np.log2(pd.read_csv(folder / "data.csv", index_col=0).T)
    y, measured = cohort.outcome.codes, X.pop("g0")
    times = np.column_stack((np.exp(-measured.to_numpy()), np.arange(len(y)) % 4 > 0))
    table, result = X.assign(g0=measured), sv.discover(cohort, "quick")
    return {
        "read": read,
        "discover": lambda: sv.discover(cohort),
        "result.save": lambda: result.save(folder / "saved", overwrite=True),
        "load_model": lambda: sv.load_model(folder / "first"),
        "model.predict": lambda: model.predict(new),
        "validate": lambda: sv.validate(model, new),
        "recalibrate": lambda: sv.recalibrate(model, new),
        "differential": lambda: sv.differential(cohort),
        "subtypes": lambda: sv.subtypes(cohort),
        "compare": lambda: sv.compare(cohort),
        "Selector('relieff').fit": lambda: sv.Selector("relieff").fit(X, y),
        "SignatureClassifier.fit": lambda: sv.SignatureClassifier().fit(X, y),
        "SignatureRegressor.fit": lambda: sv.SignatureRegressor().fit(X, measured),
        "SignatureSurvival.fit": lambda: sv.SignatureSurvival().fit(X, times),
        "audit('quick')": lambda: sv.audit("quick", cohort),
        "plan": lambda: sv.plan(cohort),
        "benchmark": lambda: sv.benchmark({"one": cohort}),
        "neighbours": lambda: sv.neighbours(table, "g0"),
        "markov_blanket": lambda: sv.markov_blanket(table, "g0"),
        "learn_network": lambda: sv.learn_network(table.iloc[:, :network_width]),
    }


def as_process(arguments):
    return run_process(sys.executable, "-m", "omicsieve", *arguments)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    processes, calls = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        # The first size is run twice: once to fill the caches of kernels and imports.
        for turn, size in enumerate(["small", *SHAPES]):
            (folder := Path(scratch) / str(turn)).mkdir()
            write_cohorts(folder, *SHAPES[size])
            for name, arguments in commands(folder).items():
                row = processes.setdefault(name, {"Command": name})
                row[f"{size}, s"] = as_process(arguments).wall
            for name, work in entry_points(folder, NETWORK_WIDTHS[size]).items():
                calls.setdefault(name, {"Call": name})[f"{size}, s"] = seconds(work)
        os.environ["NUMBA_CACHE_DIR"] = f"{scratch}/cache"
        first, later = (as_process(["demo", "--out", f"{scratch}/demo{n}"]).wall for n in range(2))
    print_table(list(processes.values()))
    print_table(list(calls.values()))
    print_table([{"demo, first run, s": first, "demo, later runs, s": later}])


if __name__ == "__main__":
    main()
