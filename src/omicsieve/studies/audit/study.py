"""Shuffles, bias and variance, and the VC bound."""

import numpy as np
from pydantic import BaseModel

from omicsieve.data.design import require_design
from omicsieve.errors import option
from omicsieve.resampling.splitters import Split, bootstrap
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.stats.capacity import vc_margin
from omicsieve.stats.intervals import mean_interval
from omicsieve.stats.p_values import monte_carlo_p
from omicsieve.studies.audit.analyses import Analysis, Trainable
from omicsieve.studies.confounding import design_caveats
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary, headline

# An excess that is surely above the first convicts; one that may be above the second is unclear.
TOLERANCE, UNCLEAR = 0.01, 0.08
_BOOTSTRAPS = 50


class Interval(BaseModel):
    estimate: float
    low: float
    high: float


class Decomposition(BaseModel):
    """Of the squared error in samples left out of bootstrap training sets."""

    of: str
    error: float
    bias: float  # squared, with the noise that no model could remove
    variance: float


class VcBound(BaseModel):
    panel_size: int
    training_error: float
    fixed_panel: float  # had the panel been named before the data was seen
    bound: float
    guessing_error: float
    vacuous: bool


class AuditSummary(Summary):
    kind: str = "audit"
    analysis: str
    overfits: bool
    observed: float
    chance: float
    shuffles: int
    mean: float
    optimism: Interval  # how far the mean on shuffled labels lies above chance
    p_value: float
    null: list[float]
    decomposition: Decomposition | None
    vc_bound: VcBound | None


def audit(
    analysis: Analysis,
    shuffles: int,
    chance: float | None,
    panel_size: int | None,
    seed: int,
    workers: Workers,
) -> AuditSummary:
    cohort = analysis.cohort
    require_design(cohort, 3)
    assumed = chance is None and not isinstance(analysis, Trainable)
    chance = cohort.outcome.chance if chance is None else chance
    with one_thread():
        observed = analysis.estimate(spawn(seed, "observed"))
        seeds = [spawn(seed, "shuffle", number) for number in range(shuffles)]
        null = np.array(workers.map(_on_shuffled_labels, analysis, seeds, "Shuffles"))
        decomposition = _decomposition(analysis, seed, workers)
        bound = _vc_bound(analysis, panel_size, seed)
    null = null[np.isfinite(null)]
    low, high = mean_interval(null - chance)
    optimism = Interval(estimate=float(null.mean() - chance), low=low, high=high)
    p_value, caveats = monte_carlo_p(observed, null), []
    if doubts_chance := assumed and (optimism.low > TOLERANCE or optimism.high < -UNCLEAR):
        caveats.append(
            f"that takes chance to be {chance:g}, as for the {cohort.outcome.metric_title}"
        )
    if optimism.low <= TOLERANCE and optimism.high <= UNCLEAR:
        caveats += design_caveats(cohort)
        if p_value > 0.05 and observed <= null.max():
            caveats.append("the real labels score no better than shuffled ones may")
    verdict = _verdict(optimism, chance, observed, caveats)
    if doubts_chance:
        verdict += f" For another figure, such as accuracy, give {option('chance')}."
    return AuditSummary(
        verdict=verdict,
        caveats=caveats,
        seed=seed,
        account=account(cohort),
        analysis=analysis.title,
        overfits=optimism.low > TOLERANCE,
        observed=observed,
        chance=chance,
        shuffles=len(null),
        mean=float(null.mean()),
        optimism=optimism,
        p_value=p_value,
        null=null.tolist(),
        decomposition=decomposition,
        vc_bound=bound,
    )


def _on_shuffled_labels(analysis: Analysis, seed: int) -> float:
    """Shuffled freely, so that nothing, batches and patients included, can predict the labels."""
    source = np.random.default_rng(seed).permutation(len(analysis.cohort))
    return analysis.shuffled(source).estimate(spawn(seed, "analysis"))


def _verdict(optimism: Interval, chance: float, observed: float, caveats: list[str]) -> str:
    figures = (
        f"on shuffled labels it reports {chance + optimism.estimate:.2f} on average, "
        f"{optimism.estimate:+z.2f} from chance (95% interval {optimism.low:+.2f} to "
        f"{optimism.high:+.2f})"
    )
    if optimism.low > TOLERANCE:
        return (
            f"{headline('The analysis over-fits', caveats, figures)} Its {observed:.2f} on the "
            "real labels cannot be trusted. Move every choice that uses the labels inside the "
            "cross-validation."
        )
    if optimism.high > UNCLEAR:
        return f"The audit is inconclusive: {figures}. Run it with more shuffles."
    claim = "No over-fitting was found in the steps that were rerun"
    return f"{headline(claim, caveats, figures)} On the real labels it reports {observed:.2f}."


def _out_of_bag(analysis: Trainable, seed: int) -> tuple[Ints, Floats, bool]:
    outcome = analysis.cohort.outcome
    split = Split(*bootstrap(analysis.cohort, np.random.default_rng(seed)), 0, 0)
    trained = analysis.train(split, seed)
    if not trained.on_scale:
        called = np.eye(len(outcome.levels))[trained.calls]
        return split.test, called[:, -trained.values.shape[1] :], False
    return split.test, trained.values, True


def _decomposition(analysis: Analysis, seed: int, workers: Workers) -> Decomposition | None:
    """None for a bare function, which gives no predictions, and for censored times."""
    outcome = analysis.cohort.outcome
    if not isinstance(analysis, Trainable) or outcome.risk_sets is not None:
        return None
    seeds = [spawn(seed, "bootstrap", number) for number in range(_BOOTSTRAPS)]
    draws = workers.map(_out_of_bag, analysis, seeds, "Bootstraps")
    predicted = np.full((len(draws), *outcome.targets.shape), np.nan)
    for number, (rows, values, _) in enumerate(draws):
        predicted[number, rows] = values
    twice = (~np.isnan(predicted[:, :, 0])).sum(axis=0) >= 2
    predicted, targets = predicted[:, twice], outcome.targets[twice]
    error = float(np.nanmean((predicted - targets) ** 2, axis=0).mean())
    variance = min(float(np.nanvar(predicted, axis=0, ddof=1).mean()), error)
    of = "values"
    if outcome.levels:
        of = "probabilities" if all(on_scale for *_, on_scale in draws) else "classes"
    return Decomposition(of=of, error=error, bias=error - variance, variance=variance)


def _vc_bound(analysis: Analysis, panel_size: int | None, seed: int) -> VcBound | None:
    """For two classes and a linear rule. A bare function is granted a training error of 0."""
    cohort, error = analysis.cohort, 0.0
    outcome, everyone = cohort.outcome, np.arange(len(cohort))
    if len(outcome.levels) != 2:
        return None
    if isinstance(analysis, Trainable):
        trained = analysis.train(Split(everyone, everyone, 0, 0), spawn(seed, "final"))
        error = float(np.mean(trained.calls != outcome.y))
        panel_size = trained.panel_size if panel_size is None else panel_size
    if panel_size is None:
        return None
    n, features = len(np.unique(cohort.units)), sum(len(block.features) for block in cohort.blocks)
    bound = error + vc_margin(n, panel_size, max(features, panel_size))
    guessing = float(outcome.counts.min() / len(cohort))
    return VcBound(
        panel_size=panel_size,
        training_error=error,
        fixed_panel=error + vc_margin(n, panel_size, panel_size),
        bound=bound,
        guessing_error=guessing,
        vacuous=bound >= guessing,
    )
