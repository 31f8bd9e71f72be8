"""What `compare` finds: the published study, the worth of the consensus, and the corrected AUC.

python -m benchmarks.compare_findings [published] [consensus] [correction]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import omicsieve as sv
from benchmarks.harness import SHARED, print_table
from omicsieve.options.commands import COMMANDS
from omicsieve.selectors.consensus import MeanRank
from omicsieve.studies.compare.study import CompareOptions
from omicsieve.studies.compare.subsample import run_subsample

SIZES = COMMANDS["compare"].options["sizes"].default
DATA = SHARED / "data"
STUDIED = ("colon", "leukemia", "prostate")
OTHERS = ("srbct", "west", "pomeroy", "subramanian", "bladder", "vac18", "gastric_nmr")


def read(name, **options):
    folder = DATA / name
    return sv.read(
        folder / "expression.csv.gz", samples=folder / "samples.csv", outcome="class", **options
    )


def published():
    ontology = sv.load_ontology(
        DATA / "go/godb-2022-07-01.obo.gz", DATA / "go/orghs-2022-09-12.gaf.gz"
    )
    for name in STUDIED:
        cohort = read(name, annotation=DATA / name / "probes.tsv")
        result = sv.compare(cohort, ontology=ontology, jobs=1)
        function, overlap = result.functional, result.tables["overlap"].set_index("method")
        stability = result.curves.groupby("method")["nogueira"].mean()
        univariate, multivariate = stability[result.methods[:5]], stability[result.methods[5:]]
        at_ten = result.curves.query("size == 10").set_index("method")["auc"][result.methods]
        yield {
            "cohort": name,
            "overlap": result.overlap.mean,
            "functional": function.mean,
            "chance": function.chance,
            "p": function.p_value,
            "without shared genes": function.distinct_mean,
            "its chance": function.distinct_chance,
            "chi2 with its two kin": overlap.loc["chi2", ["info_gain", "sym_uncertainty"]].min(),
            "least stable univariate": univariate.idxmin(),
            "most stable multivariate": multivariate.idxmax(),
            "least stable multivariate": multivariate.idxmin(),
            "AUC of svm_rfe, 10 genes": at_ten["svm_rfe"],
            "best AUC, 10 genes": at_ten.max(),
        }


class GeometricMean(MeanRank):
    """The consensus, but with a whole vote for each method."""

    def pooled(self, ranks):
        return np.exp(np.log(ranks).mean(axis=0))


def consensus():
    def means(result):
        return result.curves.groupby("method")[["nogueira", "auc"]].mean()

    rows = {}
    for name in (*STUDIED, *OTHERS):
        cohort = read(name, where="class=GC,BN,HE" if name == "gastric_nmr" else None)
        result = sv.compare(cohort, jobs=1)
        unweighted = means(sv.compare(cohort, {"no families": GeometricMean()}, jobs=1))
        own = means(result)
        rivals = {
            "mean_rank": own.loc["mean_rank"],
            "average method": own.loc[result.methods].mean(),
            "no families": unweighted.iloc[0],
        }
        rows[name] = pd.concat({k: own.loc["consensus"] - rival for k, rival in rivals.items()})
    for name, gains in pd.DataFrame(rows).assign(mean=lambda table: table.mean(axis=1)).items():
        yield {"cohort": name} | {", ".join(key): f"{gain:+.3f}" for key, gain in gains.items()}


def best_and_truth(markers, shift, seed, n=60, width=300, fresh=300):
    """The truth is the AUC of the winner's models in fresh samples."""
    rng, y = np.random.default_rng(seed), np.arange(n + fresh) % 2
    X = rng.standard_normal((n + fresh, width))
    X[:, rng.choice(width, markers, replace=False)] += shift * y[:, None]
    studied, everyone, unseen = sv.Cohort(X[:n], y[:n]), sv.Cohort(X, y), np.arange(n, n + fresh)
    best = sv.compare(studied, seed=seed, jobs=1).best
    design = CompareOptions(None, 10, SIZES, 20, 0.9)
    job = design.job(everyone)
    place = job.labels.index(best.method), SIZES.index(best.size)
    trials = [run_subsample(job, replace(s, test=unseen)) for s in design.draw(studied, seed)]
    scores = np.array([trial.scores[place] for trial in trials])
    return best, everyone.outcome.take(unseen).performance(scores).mean()


def correction(cohorts=30):
    for markers, shift in ((0, 0), (5, 1.0), (40, 0.6)):
        runs = [best_and_truth(markers, shift, seed) for seed in range(cohorts)]
        yield {
            "true markers": markers,
            "true AUC": np.mean([truth for _, truth in runs]),
            "best": np.mean([best.apparent for best, _ in runs]),
            "corrected": np.mean([best.corrected for best, _ in runs]),
            "interval covers the true AUC": sum(b.low <= truth <= b.high for b, truth in runs),
            "interval reaches 0.5": sum(best.low <= 0.5 for best, _ in runs),
            "of cohorts": cohorts,
        }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, consensus, correction)}
    for name in sys.argv[1:] or parts:
        print_table(list(parts[name]()))
