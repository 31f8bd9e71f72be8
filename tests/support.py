"""Small simulated cohorts and protocols that many tests share."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from omicsieve.data.cohort import Cohort
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Protocol
from omicsieve.studies.discover.assay_findings import fitted_blocks

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
KINDS = ("binary", "multiclass", "continuous", "survival")

_READERS = {
    ".h5ad": ("anndata", "needs anndata, whose h5py has no build for Python 3.15 yet"),
    ".vcf": ("cyvcf2", "needs cyvcf2, which has no build for Windows or Python 3.15"),
}


def needs_reader(*paths):
    """Skip the test if one of these files needs a library that is not installed."""
    for suffix, (library, reason) in _READERS.items():
        if any(suffix in Path(path).suffixes for path in paths) and not find_spec(library):
            pytest.skip(reason)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def draw_outcome(kind, n, rng):
    """An outcome of that kind, and the standardised quantity behind it."""
    if kind in ("binary", "multiclass"):
        levels = np.array(["control", "case"] if kind == "binary" else ["a", "b", "c"])
        codes = rng.permutation(np.arange(n) % len(levels))
        return pd.Series(levels[codes], name="class"), (codes - codes.mean()) / codes.std()
    latent = rng.standard_normal(n)
    if kind == "continuous":
        return pd.Series(10 + 3 * latent, name="dose"), latent
    death, censoring = rng.exponential(np.exp(-2 * latent)), rng.exponential(6, n)
    return pd.DataFrame(
        {"time": np.minimum(death, censoring), "event": 1 * (death < censoring)}
    ), latent


def simulate(kind="binary", n=48, p=60, effect=1.0, seed=0):
    """A table on a log scale whose features g0 to g3 follow the outcome, and that outcome."""
    rng = np.random.default_rng(seed)
    y, latent = draw_outcome(kind, n, rng)
    values = rng.standard_normal((n, p)) + rng.normal(8, 1, p)
    values[:, :4] += effect * latent[:, None] * np.array([1, -1, 1, -1])
    ids = pd.Index([f"s{i}" for i in range(n)], name="sample")
    return pd.DataFrame(values, ids, [f"g{j}" for j in range(p)]), y.set_axis(ids)


def cohort(kind="binary", **settings):
    return Cohort(*simulate(kind, **settings))


def protocol(steps=("assay",), selector="test", learner="ridge", sizes=(2, 4), **settings):
    """A protocol of few recipes, with one 3-fold repeat inside and outside."""
    candidates = {"steps": steps, "selectors": [selector], "sizes": sizes, "learners": [learner]}
    return Protocol.model_validate(
        {
            "estimator": {"method": "nested", "folds": 3, "repeats": 1},
            "permutations": 0,
            "search": {"folds": 3},
            "candidates": [candidates],
            **settings,
        }
    )


def write_study(folder, table, y, **columns):
    """Save a table and its sample sheet, and return the command line's arguments for them."""
    folder.mkdir(exist_ok=True)
    sheet = pd.DataFrame(y).assign(**columns)
    table.to_csv(folder / "data.csv")
    sheet.to_csv(folder / "samples.csv")
    return [folder / "data.csv", "--samples", folder / "samples.csv", "--outcome", sheet.columns[0]]


def viewed(view, cohort, **settings):
    """An assay's summary of the final search and its model, without the outer loop."""
    search = Search(cohort, protocol(**settings), 0)
    ((_, block),) = fitted_blocks(search, search.model())
    return view(block)
