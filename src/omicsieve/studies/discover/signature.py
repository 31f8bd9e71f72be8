"""The final panel, marker by marker, and the views of the samples that go with it."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.learners.linear import Linear
from omicsieve.protocol.model import Model
from omicsieve.protocol.search import Search
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats.batches import within_batches
from omicsieve.stats.columns import (
    centre_and_scale,
    gather,
    project,
    standardise,
    summarise,
    top_columns,
)
from omicsieve.stats.components import principal_axes
from omicsieve.steps.base import Prepared

LEAST_SUBSTITUTE_CORRELATION = 0.75
_MOST_SUBSTITUTES = 3
_MAP_FEATURES, _MAP_SAMPLES = 2000, 500


def marker_scores(model: Model, cohort: Cohort) -> Floats:
    """Samples by markers, as standard scores after the model's steps."""
    parts = [((m.panel(cohort) - m.centre) / m.scale)[:, m.n_covariates :] for m in model.members]
    return np.hstack(parts)


class LinearForm(NamedTuple):
    """The calibrated scores as `constants` plus weights on each member's standard scores."""

    constants: Floats
    weights: list[Floats]  # for each member, targets by columns


def _gain(model: Model, member: int) -> float:
    """What blending and calibration multiply a member's score by."""
    blend = model.blend
    return float(model.link.slope * (blend.weights[member] / blend.spreads[member] if blend else 1))


def linear_form(model: Model) -> LinearForm | None:
    constants, weights, blend = model.link.formula()[1], [], model.blend
    for number, member in enumerate(model.members):
        if not isinstance(member.predictor, Linear):
            return None
        gain = _gain(model, number)
        constants = constants + gain * (
            member.predictor.intercepts - (blend.centres[number] if blend else 0)
        )
        weights.append(gain * member.predictor.weights)
    return LinearForm(constants, weights)


def signature_table(
    model: Model, search: Search, times: Counter[tuple[str, str]], splits: int
) -> pd.DataFrame:
    """`times` counts the outer splits that selected each marker, by block and id."""
    markers, centred = model.markers, np.nan_to_num(marker_scores(model, search.cohort))
    if (batches := search.preprocessor.batches) is not None:
        centred = within_batches(centred, batches)
    keys = list(zip(markers.detail("block"), markers.ids, strict=True))
    substitutes = _substitutes(model, search)
    return pd.DataFrame(
        {
            "feature": markers.ids,
            "symbol": markers.detail("symbol"),
            "block": markers.detail("block"),
            "direction": search.cohort.outcome.directions(centred),
            "weight": _marker_weights(model, search.cohort.outcome.closest_targets(centred)),
            "frequency": [times[key] / splits for key in keys],
            "substitutes": [substitutes[key] for key in keys],
            "role": ["reference" if one else "marker" for one in references(model)],
        }
    )


def references(model: Model) -> Bools:
    """Which of the model's markers only show the sample's level."""
    parts = (np.arange(len(m.order)) >= len(m.order) - m.n_references for m in model.members)
    return np.concatenate(list(parts))


def _marker_weights(model: Model, targets: Ints) -> Floats:
    """With several classes, a marker's weight is for the class that its direction names."""
    parts = [member.marker_weights for member in model.members]
    if not model.is_linear:
        return np.full(len(model.markers), np.nan)
    table = np.hstack(
        [_gain(model, number) * part for number, part in enumerate(parts) if part is not None]
    )
    return np.asarray(table[targets, np.arange(table.shape[1])])


def prepared_block(search: Search, name: str) -> Prepared:
    return search.preprocessor.prepare(name, search.best.chains[name])


def _substitutes(model: Model, search: Search) -> dict[tuple[str, str], str]:
    """For each marker, the features outside the panel that follow it most closely."""
    found = {}
    for branch in model.branches:
        part = prepared_block(search, branch.block)
        own, rows = part.features.positions(branch.outputs.ids), np.arange(len(part.rows))
        markers = gather(part.values, rows, own)
        markers = standardise(markers, *centre_and_scale(markers), np.inf) / np.sqrt(len(rows))
        squares, products = project(part.values, rows, np.ascontiguousarray(markers.T))
        products /= np.sqrt(np.maximum(squares, 1e-300))
        for name, correlation in zip(branch.outputs.ids, products, strict=True):
            correlation[own] = 0
            best = top_columns(np.abs(correlation), _MOST_SUBSTITUTES)
            best = best[np.abs(correlation[best]) >= LEAST_SUBSTITUTE_CORRELATION]
            others = part.features.take(best)
            found[branch.block, name] = "; ".join(
                f"{label} ({'' if label == other else f'{other}, '}r = {r:.2f})"
                for label, other, r in zip(
                    others.labels, others.ids, correlation[best], strict=True
                )
            )
    return found


def sample_map(search: Search) -> pd.DataFrame:
    """Two principal components of the first block's most variable features, without the outcome."""
    part = prepared_block(search, search.best.recipes[0].blocks[0])
    rows = np.arange(len(part.rows))
    _, means, variances = summarise(part.values, rows)
    most_variable = top_columns(variances, _MAP_FEATURES)
    some = (
        gather(part.values, evenly(len(rows), _MAP_SAMPLES), most_variable) - means[most_variable]
    )
    axes = principal_axes(some, min(2, *some.shape)) if some.any() else some[:0]
    scores = np.vstack(
        [
            (gather(part.values, own, most_variable) - means[most_variable]) @ axes.T
            for own in np.array_split(rows, len(rows) // _MAP_SAMPLES + 1)
        ]
    )
    shares = (scores**2).mean(axis=0) / max(float(variances[most_variable].sum()), 1e-300)
    table = pd.DataFrame({"sample": search.cohort.sample_ids[part.rows]})
    for number, share in enumerate(shares):
        table[f"PC{number + 1} ({share:.0%} of variance)"] = scores[:, number]
    return table.set_axis(part.rows)


def effects_by_batch(cohort: Cohort, scores: Floats) -> pd.DataFrame:
    """Markers by batches: the correlation of each marker with the outcome, where there is one."""
    if cohort.batches is None or scores.size == 0:
        return pd.DataFrame()
    codes, scores = cohort.batches.codes, np.nan_to_num(scores)
    scores = within_batches(scores, codes)
    targets = within_batches(cohort.outcome.targets, codes)[
        :, cohort.outcome.closest_targets(scores)
    ]
    effects = {}
    for code in np.unique(codes):
        x, y = scores[codes == code], targets[codes == code]
        lengths = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
        if len(x) > 3 and (lengths > 1e-9).any():
            effects[cohort.batches.levels[code]] = (x * y).sum(axis=0) / np.where(
                lengths > 1e-9, lengths, np.nan
            )
    return pd.DataFrame(effects)
