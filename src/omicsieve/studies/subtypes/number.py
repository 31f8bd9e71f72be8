"""Is there more than one group, and how many? The search is repeated on single populations."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel

from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.one_population import OnePopulation
from omicsieve.studies.subtypes.clustering import Samples, View, least_size
from omicsieve.studies.subtypes.table import centre_batches

LEVEL = 0.05
MOST_GROUPS = 8
# Small cohorts get more references, since theirs are cheap and their p-values are often marginal.
_REFERENCES, _REFERENCES_IF_SMALL, _SMALL = 49, 99, 150
_FIRST_REFERENCES, _HOPELESS = 19, 0.25  # The rest are not drawn after such a p-value.
# A further group must show this much by itself. A p-value alone would not do, since it only says
# that the cohort is not one population, which a wrong number of groups says too.
_CLEAR = 1.8
_HANDICAP = 0.5  # standard deviations for each doubling, since few subtypes are likelier than many
# Where hardly any reference has a gap, the faintest dip would be significant without this.
_LEAST_EVIDENCE = 1.0


class Candidate(BaseModel):
    """The best partition into one number of groups, by the two of them that are least apart."""

    clusters: int
    evidence: float
    density: float
    smallest: int
    reference_low: float  # the evidence in 5%, 50% and 95% of single populations
    reference_middle: float
    reference_high: float
    p_value: float  # allowing for all the numbers that could be chosen


@dataclass(frozen=True)
class Number:
    best: int  # whether or not it is significant
    p_value: float
    references: int
    candidates: list[Candidate]


@dataclass(frozen=True)
class _Job:
    samples: Samples  # without their values
    population: OnePopulation
    least: int
    most: int
    seed: int


def choose_number(samples: Samples, given: int | None, seed: int, workers: Workers) -> Number:
    least = least_size(len(samples), given or 2)
    most = max(min(MOST_GROUPS, len(samples) // (least + 4)), given or 2)
    view = samples.view(least, spawn(seed, "all"))
    rng = np.random.default_rng(spawn(seed, "population"))
    population = OnePopulation.like(samples.values, view.points.scores, view.points.spreads, rng)
    job = _Job(replace(samples, values=samples.values[:0]), population, least, most, seed)
    gaps = [_gaps(view, most)]
    references = _REFERENCES_IF_SMALL if len(samples) < _SMALL else _REFERENCES
    for numbers in (range(_FIRST_REFERENCES), range(_FIRST_REFERENCES, references)):
        gaps += workers.map(_on_reference, job, numbers, "Single populations")
        scores, p_values = _test(np.array(gaps), given, margin(len(samples)))
        if (p_values[given - 2] if given else p_values.min()) >= _HOPELESS:
            break
    evidence = np.array(gaps)[:, :, 0]
    clear = np.flatnonzero((p_values <= LEVEL) & (evidence[0] >= _CLEAR))
    best = given or 2 + int(clear[-1] if len(clear) else scores.argmax())
    low, middle, high = np.quantile(evidence[1:], [0.05, 0.5, 0.95], axis=0)
    candidates = [
        Candidate(
            clusters=place + 2,
            evidence=own,
            density=density,
            smallest=int(smallest),
            reference_low=low[place],
            reference_middle=middle[place],
            reference_high=high[place],
            p_value=p_values[place],
        )
        for place, (own, density, smallest, _) in enumerate(gaps[0])
    ]
    p_value = p_values[given - 2] if given else p_values.min()
    return Number(best, float(p_value), len(gaps) - 1, candidates)


def margin(samples: int) -> float:
    """A reference that comes within so many standard deviations of the cohort counts against it.

    References are fitted to the cohort and come out a little smoother, so a gradient scores above
    its own. Like any fixed difference in density, that lead grows with the root of the samples.
    """
    return float(np.sqrt(samples)) / 50


def _gaps(view: View, most: int) -> Floats:
    gaps = (partition.gap(view.points) for partition in view.search(most))
    return np.array([(*gap, view.is_apart(gap)) for gap in gaps])


def _on_reference(job: _Job, number: int) -> Floats:
    seed = spawn(job.seed, "reference", number)
    values = job.population.draw(np.random.default_rng(seed))
    if job.samples.n_batches > 1:
        centre_batches(values, job.samples.batches)
    return _gaps(replace(job.samples, values=values).view(job.least, seed), job.most)


def _test(gaps: Floats, given: int | None, margin: float) -> tuple[Floats, Floats]:
    """The cohort's score and p-value for each number, from the gaps of the cohort (first) and the
    references. Groups without a valley between them score below all that have one. Unless the
    number is given, the cohort is set against each reference's best number."""
    evidence, apart = gaps[:, :, 0], gaps[:, :, 3]
    scores = (evidence - evidence.mean(axis=0)) / (evidence.std(axis=0) + 1e-9)
    scores -= 100 * (1 - apart) + _HANDICAP * np.log2(np.arange(scores.shape[1]) + 2)
    rivals = scores if given else scores.max(axis=1, keepdims=True)
    faint = evidence[0] < _LEAST_EVIDENCE
    p_values = np.where(faint | (apart[0] == 0), 1.0, (rivals >= scores[0] - margin).mean(axis=0))
    return scores[0] - 100 * faint, p_values
