"""The whole default `discover` on one core: beside cv.glmnet, and on large tables beside 0.1.0.

python -m benchmarks.study glmnet
python -m benchmarks.study large CHECKOUT_OF_0.1.0
"""

import sys
from pathlib import Path

import omicsieve as sv
from benchmarks.harness import SHARED, cpu_seconds, load_tables, print_table, run_python
from benchmarks.search import for_peers, glmnet_seconds

SHAPES = [(1_000, 20_000), (500, 450_000), (20_000, 3_000)]
# Raw intensities with a weak signal, whose wide interval calls for more repeats than a strong one.
PROGRAM = """
import sys
sys.path[:0] = {path!r}
import resource, time, numpy as np, omicsieve as sv
def cohort(n, p):
    X = np.random.default_rng(0).standard_normal((n, p), np.float32)
    y = np.arange(n) % 2
    X[:, :10] += 0.5 * y[:, None]
    X += 8
    return sv.Cohort(np.exp2(X, out=X), y)
{work}
work(cohort(60, 500))
idle = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
large = cohort({n}, {p})
start = time.process_time()
work(large)
print(time.process_time() - start, idle)
"""
STUDY = "def work(cohort): sv.discover(cohort, jobs=1)"
# Release 0.1.0 runs 550 such splits, and more work besides.
RELEASED_SPLITS = 550
RELEASED_SPLIT = """
from omicsieve.runtime.workers import one_thread
from omicsieve.studies.discover.assessment import outer_splits
from omicsieve.studies.discover.outer import Job, run_split
def work(cohort):
    job = Job(cohort, sv.load_protocol("standard"), 0, explore=False)
    with one_thread():
        for split in outer_splits(job)[:3]:
            run_split(job, split)
"""


def beside_glmnet(name):
    folder, (table, samples) = SHARED / "data" / name, load_tables(name)
    cohort = sv.read(folder / "expression.csv.gz", samples=folder / "samples.csv", outcome="class")
    own = cpu_seconds(lambda: sv.discover(cohort, jobs=1))
    y = samples["class"].astype("category").cat.codes
    peer = glmnet_seconds(for_peers(table), y, "binomial", 5)
    return {"Cohort": name, "CPU s": own, "One cv.glmnet, s": peer, "cv.glmnet calls": own / peer}


def beside_release(n, p, checkout):
    usage = run_python(PROGRAM.format(path=[], work=STUDY, n=n, p=p))
    seconds, idle = map(float, usage.stdout.split())
    path = [str(Path(checkout) / "src")]
    three = run_python(PROGRAM.format(path=path, work=RELEASED_SPLIT, n=n, p=p)).stdout.split()[0]
    released = float(three) / 3 * RELEASED_SPLITS
    return {
        "Table": f"{n:,} x {p:,}",
        "CPU s": seconds,
        "0.1.0, summed": released,
        "Ratio": seconds / released,
        "Peak GB": usage.peak_bytes / 1e9,
        "(Peak minus idle) / matrix": (usage.peak_bytes - idle) / (4 * n * p),
    }


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["glmnet"]:
            print_table([beside_glmnet(name) for name in ("leukemia", "prostate")])
        case ["large", checkout]:
            print_table([beside_release(n, p, checkout) for n, p in SHAPES])
        case _:
            sys.exit(__doc__)
