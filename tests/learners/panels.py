"""Panels for the learners' tests."""

import json

import numpy as np

from omicsieve.data.outcomes import as_outcome
from omicsieve.learners.base import LEARNERS, ModelMatrix, Predictor
from tests.support import simulate


def problem(kind, n=90, p=6, effect=0.7, seed=0):
    """Standard scores, their outcome, and 40 further rows to predict."""
    table, y = simulate(kind, n + 40, p, effect, seed)
    values = ((table - table.mean()) / table.std()).to_numpy().copy(order="C")
    return values[:n], as_outcome(y).take(np.arange(n)), values[n:]


def fitted(spec, values, outcome, blocks=None):
    """The predictor, after a trip through JSON."""
    blocks = np.zeros(values.shape[1], np.int64) if blocks is None else np.array(blocks)
    predictor = LEARNERS.create(spec).fit(ModelMatrix(values, 0, blocks, 0), outcome)
    return Predictor.load(json.loads(json.dumps(predictor.dump(), allow_nan=False)))
