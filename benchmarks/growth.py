"""How each command's CPU time and memory grow at ten times the samples, and the features.

    python -m benchmarks.growth [COMMAND...] [--inputs classes survival counts] [--reports]

Each is called from Python on one core, from CSV files to its result; with `--reports`, to its
folder. `compare`, `causal` and `audit` run few resamples, since all are alike.
`python -m benchmarks.growth relieff` measures ReliefF's memory on a tall table instead.
"""

import argparse
import ctypes
import re
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import omicsieve as sv
from benchmarks.harness import print_table, run_python

INPUTS = {
    "classes": {"outcome": "class"},
    "survival": {"outcome": "time", "event": "event"},
    "counts": {"outcome": "class", "batch": "lab"},
}
COMMANDS = (
    "inspect rank predict validate recalibrate differential subtypes compare causal plan audit"
)
RELIEFF = """
import numpy as np, omicsieve as sv
X = np.random.default_rng(0).standard_normal((20_000, 50))
sv.Selector("relieff").fit(X, X[:, 0] * X[:, 1] > 0)
"""


def write_cohort(stem, kind, n, p, seed):
    """Raw intensities or read counts, in correlated blocks of 20 features, with ten markers."""
    rng, ids = np.random.default_rng(seed), pd.Index([f"{stem.name}{i}" for i in range(n)])
    cases, labs = np.arange(n) % 2, rng.integers(0, 4, n)
    logs = rng.normal(0, 0.7, (n, p)) + rng.normal(0, 0.7, (n, p // 20)).repeat(20, axis=1)
    logs[:, :100:10] += 0.6 * cases[:, None]
    values = 2 ** (logs + np.linspace(5, 12, p))
    if kind == "counts":
        by_lab = 2 ** np.random.default_rng(0).normal(0, 0.3, (4, p))
        values = rng.poisson(values * by_lab[labs] * rng.uniform(0.5, 2, (n, 1)))
    genes = {"gene": [f"g{j}" for j in range(p)]}
    table = pa.table(genes | dict(zip(ids, values.astype(np.float32), strict=True)))
    csv.write_csv(table, f"{stem}.csv")
    times, ends = rng.exponential(1000 / (1 + 2 * cases)), rng.uniform(300, 2000, n)
    columns = {
        "class": np.where(cases, "case", "control"),
        "time": np.minimum(times, ends).round(2) + 1,
        "event": (times < ends).astype(int),
        "lab": [f"lab{number}" for number in labs],
    }
    sheet = pd.DataFrame(columns, ids)[list(INPUTS[kind].values())]
    sheet.to_csv(f"{stem}_samples.csv", index_label="sample")


def calls(folder, kind, n, p, reports):
    """Each command, ready to run on a new pair of cohorts."""
    folder.mkdir()
    for seed, name in enumerate(("data", "new"), 1):
        write_cohort(folder / name, kind, n, p, seed)

    def read(name="data"):
        return sv.read(
            folder / f"{name}.csv", samples=folder / f"{name}_samples.csv", **INPUTS[kind]
        )

    model = sv.discover(read(), "quick", permutations=0, jobs=1).model
    run = {"jobs": 1} | ({"out": folder / "out", "overwrite": True} if reports else {})
    return {
        "inspect": lambda: sv.inspect(read()),
        "rank": lambda: sv.rank(read()),
        "predict": lambda: sv.predict(model, folder / "new.csv"),
        "validate": lambda: sv.validate(model, read("new"), **run),
        "recalibrate": lambda: sv.recalibrate(model, read("new"), **run),
        "differential": lambda: sv.differential(read(), **run),
        "subtypes": lambda: sv.subtypes(read(), **run),
        "compare": lambda: sv.compare(read(), subsamples=2, **run),
        "causal": lambda: sv.causal_structure(read(), bootstraps=2, **run),
        "plan": lambda: sv.plan(read(), **run),
        "audit": lambda: sv.audit("quick", read(), permutations=5, **run),
    }


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(work):
    """CPU seconds, and the rise in the peak of memory in MB. It needs Linux and glibc."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident("VmRSS"), time.process_time()
    work()
    return time.process_time() - start, (resident("VmHWM") - before) / 1e6


def rows_of(kind, commands, n, p, reports):
    with tempfile.TemporaryDirectory() as scratch:
        shapes = {"base": (n, p), "tall": (10 * n, p), "wide": (n, 10 * p)}
        make = partial(calls, kind=kind, reports=reports)
        work = {name: make(Path(scratch, name), n=n, p=p) for name, (n, p) in shapes.items()}
        for command in commands:
            work["base"][command]()  # Imports, and loads the kernels.
            base, tall, wide = (measure(work[name][command]) for name in shapes)
            row = {
                "Command": command,
                "Input": kind,
                f"{n:,} x {p:,}, CPU s": base[0],
                "10 x samples / that": tall[0] / base[0],
                "10 x features / that": wide[0] / base[0],
                "MB, 10 x samples": round(tall[1]),
                "MB, 10 x features": round(wide[1]),
            }
            print(*row.values(), file=sys.stderr)
            yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", choices=[*COMMANDS.split(), "relieff"])
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--shape", nargs=2, type=int, default=(300, 600), metavar=("N", "P"))
    parser.add_argument("--reports", action="store_true")
    given = parser.parse_args()
    if given.commands == ["relieff"]:
        used = run_python(RELIEFF)
        row = {"CPU s": used.cpu, "Peak of the whole process, GB": used.peak_bytes / 1e9}
        print_table([{"ReliefF": "20,000 x 50", **row}])
        return
    commands = given.commands or COMMANDS.split()
    print_table(
        [
            row
            for kind in given.inputs
            for row in rows_of(kind, commands, *given.shape, given.reports)
        ]
    )


if __name__ == "__main__":
    main()
