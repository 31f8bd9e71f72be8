"""One simulated study's estimates and intervals beside the final model's true performance."""

import numpy as np
import pandas as pd

from omicsieve.protocol.search import Search
from omicsieve.resampling.influence import measure
from omicsieve.resampling.performance import all_metrics, difference, estimate
from omicsieve.resampling.tested import on_all_rows
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.assessment import Assessment, outer_splits
from omicsieve.studies.discover.outer import COVARIATES_ALONE, search_split

SEED = 2033


def predictions(job, population):
    """Held-out predictions, and those for the population by the final model and by one tested
    model of each repeat. With covariates, also those of the covariates alone."""
    final, splits = Search(job.cohort, job.protocol, spawn(job.seed, "final")), outer_splits(job)
    assessment = Assessment.run(job, splits, final, Workers(1))
    some = (search_split(job, split).model() for split in splits if split.fold == split.repeat)
    found = {
        "tested": assessment.tested,
        "alone": assessment.alternative(COVARIATES_ALONE),
        "fold": [model.predict(population) for model in some],
    }
    if job.adjusted:
        found["final_alone"] = final.model(final.covariates_alone()).predict(population)
    return found | {"final": final.model().predict(population)}


def beside_truth(job, outcome, found):
    """A row for each metric, the main one first. `outcome` is the population's.

    A fold's AUC is unbiased for its model's true AUC. So `bias`, the tested models' true value
    less the final one's, has the mean of the estimate's error, without the test samples' noise.
    """

    def main(predicted):
        return estimate(outcome, on_all_rows(predicted))

    final, rows = on_all_rows(found["final"]), []
    truths = {metric.name: measure(metric, final, None).estimate for metric in outcome.metrics()}
    for one in all_metrics(job.cohort, found["tested"], job.protocol.resampling, None).values():
        if one.metric in truths:
            rows.append(one.model_dump() | {"truth": truths[one.metric]})
    if found["fold"]:
        rows[0]["bias"] = np.mean([main(one) for one in found["fold"]]) - rows[0]["truth"]
    if job.adjusted:
        gain = difference(job.cohort, found["tested"], found["alone"]).model_dump()
        truth = rows[0]["truth"] - main(found["final_alone"])
        rows.append(gain | {"metric": "gain in auc", "truth": truth})
    return rows


def summary(rows):
    """Of one metric's rows. Means come with their standard errors."""
    table = pd.DataFrame(rows).reindex(columns=["estimate", "low", "high", "truth", "bias"])
    covered = table["truth"].between(table["low"], table["high"])
    bias, error = table["bias"].dropna(), table["estimate"] - table["truth"]
    return {
        "Truth": f"{table['truth'].mean():.3f}",
        "Bias": f"{bias.mean():+.3f} ± {bias.sem():.3f}" if len(bias) else "",
        "Mean error": f"{error.mean():+.3f} ± {error.sem():.3f}",
        "Covered": f"{covered.sum()} of {len(table)}",
        "Median width": f"{(table['high'] - table['low']).median():.2f}",
    }


def by_metric(runs):
    rows = pd.DataFrame([row for run in runs for row in run])
    return [{"Metric": name} | summary(own) for name, own in rows.groupby("metric", sort=False)]
