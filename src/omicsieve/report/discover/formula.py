"""The model written out, so that a reader can apply it without the software."""

import numpy as np
import pandas as pd

from omicsieve.data.features import Features
from omicsieve.document.page import Code, Item, Table
from omicsieve.document.style import with_id
from omicsieve.protocol.model import Model
from omicsieve.protocol.model_file import ModelFile, needs
from omicsieve.runtime.arrays import Array
from omicsieve.studies.discover.signature import linear_form


def formula_items(stored: ModelFile) -> list[Item]:
    model, form = stored.model, linear_form(stored.model)
    closing = (
        "The file model.json holds the whole model, its preprocessing included, and omicsieve "
        "predict applies it."
    )
    if form is None:
        return ["This learner has no short formula.", *needs(model), closing]
    names, _, use = model.link.formula()
    tables = [t for m in model.members for t in (*(b.outputs for b in m.covariates), m.markers)]
    terms = Features.join(tables)
    lines = []
    for name, constant, weights in zip(names, form.constants, np.hstack(form.weights), strict=True):
        parts = (f" {'−' if w < 0 else '+'} {abs(w):.4g} z{n}" for n, w in enumerate(weights, 1))
        terms_text = "".join(parts)
        start = f" {constant:.4g}" if constant or not terms_text else ""
        lines.append(f"{name} ={(start + terms_text).removeprefix(' +')}")
    table = pd.DataFrame(
        {
            "Term": [f"z{number}" for number in range(1, len(terms) + 1)],
            "Variable": list(map(with_id, terms.labels, terms.ids, strict=True)),
            "Mean": [f"{value:.5g}" for member in model.members for value in member.centre],
            "SD": [f"{value:.5g}" for member in model.members for value in member.scale],
        }
    )
    caption = (
        f"Each term is (value − mean) / SD, held within ±{model.members[0].clip:g}. The value is "
        "the variable after the steps that the next section lists."
    )
    if any(branch.level for branch in model.branches):
        table["Level mean"], table["Level weight"] = _level_columns(model).T
        caption += (
            " First each sample's level is taken out: it is the weighted mean of its detected "
            "markers' log2 values, each less its level mean. Raw values are divided by 2 to that "
            "power, and log values have it subtracted."
        )
    if model.blend is not None:
        use += " This is the formula for a sample that has every block."
    return [Code("\n\n".join(lines)), use, Table(table, caption), closing]


def _level_columns(model: Model) -> Array:
    parts = []
    for member in model.members:
        cells = np.full((len(member.centre), 2), "", object)
        for branch, places in zip(member.branches, member.places, strict=True):
            if branch.level is not None:
                pairs = zip(branch.level.centres, branch.level.weights, strict=True)
                cells[member.n_covariates + places] = [(f"{c:.5g}", f"{w:.4g}") for c, w in pairs]
        parts.append(cells)
    return np.vstack(parts)
