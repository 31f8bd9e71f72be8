"""Reading a CSV against pandas.read_csv, growth with size, and the largest binary tables."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import omicsieve as sv
from benchmarks.exports import EXPORTS
from benchmarks.harness import cpu_seconds, print_table, run_python

LAYOUTS = ("features in rows", "samples in rows")

# VmHWM starts afresh in a child process, which the peak that wait4 reports does not.
ONE_READ = """
import json, os, re, time
import anndata, pyarrow.parquet
import omicsieve as sv

def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])

sv.demo_cohort()
before, start, user = peak(), time.process_time(), os.times().user
sv.read({table!r}, samples={sheet!r}, outcome="class")
print(json.dumps([time.process_time() - start, os.times().user - user, peak() - before, peak()]))
"""


def write_cohort(folder, n, p, layout, decimals):
    """Paths of a table on a log scale, and of its sample sheet."""
    rng = np.random.default_rng(0)
    samples, features = [f"s{i}" for i in range(n)], [f"g{j}" for j in range(p)]
    rows, columns = (features, samples) if layout == LAYOUTS[0] else (samples, features)
    table, sheet = folder / "table.csv", folder / "samples.csv"
    with table.open("w") as file:
        file.write(",".join(["id", *columns]) + "\n")
        for name in rows:
            values = rng.normal(8, 2, len(columns)).round(decimals)
            file.write(",".join([name, *pa.array(values).cast(pa.string()).to_pylist()]) + "\n")
    pd.DataFrame({"sample": samples, "class": np.arange(n) % 2}).to_csv(sheet, index=False)
    return str(table), str(sheet)


def against_pandas(folder, layout, decimals):
    table, sheet = write_cohort(folder, 200, 30_000, layout, decimals)
    readers = (
        lambda: sv.read(table, samples=sheet, outcome="class"),
        lambda: pd.read_csv(table, index_col=0),
    )
    turns = [[cpu_seconds(read, 1, warm_up=False) for read in readers] for _ in range(5)]
    ours, theirs = np.median(turns, axis=0).tolist()
    return {
        "200 x 30,000": layout,
        "decimals": decimals,
        "sv.read (s)": ours,
        "pandas.read_csv (s)": theirs,
        "times faster": theirs / ours,
    }


def growth(folder, layout, n, p):
    measured = []
    for shape in ((200, 30_000), (n, p)):
        table, sheet = write_cohort(folder, *shape, layout, 4)
        measured.append(json.loads(run_python(ONE_READ.format(table=table, sheet=sheet)).stdout))
    (small_time, small_user, small_memory, _), (time, user, memory, whole) = measured
    return {
        "table": f"{n:,} x {p:,}, {layout}",
        "time (s)": time,
        "time / that of 200 x 30,000": time / small_time,
        "user time / that": user / small_user,
        "memory / that": memory / small_memory,
        "memory / matrix": memory / (8 * n * p),
        "whole process / matrix": whole / (8 * n * p),
    }


def export_growth(folder, name):
    """A usual study, and one with ten times its samples."""
    write, n, p = EXPORTS[name]
    times = []
    for samples in (n, 10 * n):
        with tempfile.TemporaryDirectory(dir=folder) as own:
            path, options = write(Path(own), samples, p)
            if samples == n:  # This also warms up.
                assert len(sv.read(path, **options)) == n
            times.append(cpu_seconds(partial(sv.read, path, **options), 1, warm_up=False))
    return {
        "export": name,
        "samples x features": f"{n:,} x {p:,}",
        "time (s)": times[0],
        "ten times the samples (s)": times[1],
        "ratio": times[1] / times[0],
    }


def binary(folder, p):
    """100 samples of float32, as methylation arrays are stored."""
    import anndata

    values = np.random.default_rng(0).random((100, p), np.float32)
    samples, features = [f"s{i}" for i in range(100)], [f"cg{j:08d}" for j in range(p)]
    sheet, parquet, h5ad = (folder / name for name in ("samples.csv", "x.parquet", "x.h5ad"))
    pd.DataFrame({"sample": samples, "class": np.arange(100) % 2}).to_csv(sheet, index=False)
    columns = {"probe": features, **dict(zip(samples, values, strict=True))}
    pq.write_table(pa.table(columns), parquet, use_dictionary=False)
    obs, var = pd.DataFrame(index=samples), pd.DataFrame(index=features)
    anndata.AnnData(values, obs, var).write_h5ad(h5ad)
    for path in (parquet, h5ad):
        code = ONE_READ.format(table=str(path), sheet=str(sheet))
        time, _, memory, _ = json.loads(run_python(code).stdout)
        yield {
            f"100 x {p:,}, float32": path.suffix,
            "time (s)": time,
            "memory / matrix": memory / values.nbytes,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ("pandas", "growth", "exports", "binary")
    parser.add_argument("--only", choices=parts, action="append")
    parts = parser.parse_args().only or parts
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "pandas" in parts:
            sv.demo_cohort()  # so that no import is timed
            print_table([against_pandas(folder, way, n) for way in LAYOUTS for n in (0, 4, 15)])
        if "growth" in parts:
            shapes = ((2000, 30_000), (100, 500_000))
            print_table([growth(folder, way, *shape) for way in LAYOUTS for shape in shapes])
        if "exports" in parts:
            sv.demo_cohort()
            print_table([export_growth(folder, name) for name in EXPORTS])
        if "binary" in parts:
            print_table(list(binary(folder, 5_000_000)))


if __name__ == "__main__":
    main()
