"""Time and peak memory on wide and tall float32 tables, and the gain from a second core."""

import sys
from statistics import median

from benchmarks.harness import SHARED, print_table, run_python

PROGRAM = """
import resource, time, numpy as np, omicsieve as sv
def table(n, p):
    X = np.random.default_rng(0).standard_normal((n, p), np.float32)
    y = np.arange(n) % 2
    X[:, :10] += 0.8 * y[:, None]
    return X, y
def work(X, y):
    {work}
work(*table(60, 500))
base = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
X, y = table({n}, {p})
start = time.process_time()
work(X, y)
print(time.process_time() - start, base)
"""
WORK = {
    "standard search": "sv.SignatureClassifier().fit(X, y)",
    "quick discover": "sv.discover(sv.Cohort(X, y), 'quick', jobs=1)",
}
SHAPES = [
    ("standard search", 300, 45_000),
    ("standard search", 300, 450_000),
    ("quick discover", 100, 5_000_000),
]
CORES = """
import time, numpy as np, omicsieve as sv
{cohort}
sv.discover(cohort, "quick", permutations=1, jobs=2)
for jobs in (1, 2) * 3:
    start = time.perf_counter()
    sv.discover(cohort, jobs=jobs)
    print(time.perf_counter() - start)
"""
READ = 'cohort = sv.read("{0}/expression.csv.gz", samples="{0}/samples.csv", outcome="class")'
COHORTS = {
    "prostate": READ.format(SHARED / "data/prostate"),
    "250 x 30,000": """
X, y = np.random.default_rng(0).standard_normal((250, 30_000)), np.arange(250) % 2
X[:, :10] += 0.6 * y[:, None]
cohort = sv.Cohort(X, y)
""",
}


def on_shape(work, n, p):
    usage = run_python(PROGRAM.format(work=WORK[work], n=n, p=p))
    seconds, base = map(float, usage.stdout.split())
    return {
        "Work": work,
        "Table": f"{n:,} x {p:,}",
        "CPU s": seconds,
        "Peak GB": usage.peak_bytes / 1e9,
        "Peak / matrix": usage.peak_bytes / (4 * n * p),
        "(Peak minus idle) / matrix": (usage.peak_bytes - base) / (4 * n * p),
    }


def on_cores(name):
    times = run_python(CORES.format(cohort=COHORTS[name])).stdout.split()
    one, two = (median(map(float, times[start::2])) for start in (0, 1))
    return {"Default discover": name, "One core, s": one, "Two cores, s": two, "Gain": one / two}


if __name__ == "__main__":
    parts = sys.argv[1:] or ["shapes", "cores"]
    if "shapes" in parts:
        print_table([on_shape(*shape) for shape in SHAPES])
    if "cores" in parts:
        print_table([on_cores(name) for name in COHORTS])
