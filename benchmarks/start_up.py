"""Fixed costs beside another checkout's: `predict` on one sample, a first demo, and `compare`.

    python -m benchmarks.start_up OTHER_CHECKOUT [predict] [demo] [compare]

Whole processes take turns, and each checkout predicts with a model of its own.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.commands import SHAPES, as_process, commands, write_cohorts
from benchmarks.harness import print_table


def run(tree, arguments):
    os.environ["PYTHONPATH"] = str(tree / "src")
    return as_process(arguments)


def in_turns(task, trees, work, turns):
    """The medians of `work(tree)`, after a turn that fills the caches."""
    usages = [[work(tree) for tree in trees] for _ in range(turns + 1)][1:]
    row = {"Task": task}
    for unit in ("cpu", "wall"):
        this, other = (statistics.median(getattr(t[k], unit) for t in usages) for k in range(2))
        row |= {f"{unit}, s": this, f"other's {unit}, s": other, f"{unit} ratio": this / other}
    return row


def predict(folder, trees):
    write_cohorts(folder, *SHAPES["small"])
    pd.read_csv(folder / "new.csv").iloc[:, :2].to_csv(folder / "one.csv", index=False)
    models = {tree: folder / f"model{number}" for number, tree in enumerate(trees)}
    for tree, out in models.items():
        run(tree, [*commands(folder)["discover"][:-1], out, "--jobs", "1"])

    def work(tree):
        return run(tree, ["predict", models[tree] / "model.json", folder / "one.csv"])

    return in_turns("predict, one sample", trees, work, 15)


def demo(folder, trees):
    def work(tree):
        scratch = Path(tempfile.mkdtemp(dir=folder))
        os.environ["NUMBA_CACHE_DIR"] = str(scratch / "cache")
        try:
            return run(tree, ["demo", "--out", scratch / "out"])
        finally:
            del os.environ["NUMBA_CACHE_DIR"]

    return in_turns("demo, compiling its kernels", trees, work, 1)


def compare(folder, trees):
    write_cohorts(folder, *SHAPES["large"])

    def work(tree):
        return run(tree, [*commands(folder)["compare"][:-1], tempfile.mkdtemp(dir=folder)])

    return in_turns("compare, 250 x 30,000", trees, work, 2)


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    trees = Path(__file__).parents[1], Path(sys.argv[1]).resolve()
    parts, rows = {part.__name__: part for part in (predict, demo, compare)}, []
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(parts[name](Path(folder), trees))
    print_table(rows)


if __name__ == "__main__":
    main()
