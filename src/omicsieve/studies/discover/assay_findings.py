"""What each block's assay adds to the report of the final model."""

from collections import Counter
from functools import partial

from omicsieve.assays.base import Assay, Findings, FittedBlock
from omicsieve.protocol.model import Model
from omicsieve.protocol.search import Search
from omicsieve.studies.discover.outer import Panel


def fitted_blocks(search: Search, model: Model) -> list[tuple[Assay, FittedBlock]]:
    preprocessor, markers, found = search.preprocessor, model.markers, []
    totals, numbers = Counter(preprocessor.assays.values()), Counter[Assay]()
    derived = {part.block.name: len(part.features) for part in preprocessor.covariates}
    for name, assay in preprocessor.assays.items():
        numbers[assay] += 1
        block = FittedBlock(
            name=name,
            cohort=search.cohort,
            chain=search.best.chains.get(name) or assay.default_chain,
            prepare=partial(preprocessor.prepare, name),
            markers=list(markers.ids[markers.detail("block") == name]),
            covariates=preprocessor.covariate_values(),
            n_derived=derived.get(name, 0),
            suffix=f"_{numbers[assay]}" if totals[assay] > 1 else "",
        )
        found.append((assay, block))
    return found


def assay_findings(blocks: list[tuple[Assay, FittedBlock]]) -> dict[str, Findings]:
    """By block."""
    return {block.name: found for assay, block in blocks if (found := assay.findings(block))}


def with_final_names(blocks: list[tuple[Assay, FittedBlock]], panels: list[Panel]) -> list[Panel]:
    """The splits' panels under the final model's names, so that markers can be counted."""
    names = {block.name: assay.marker_names(block) for assay, block in blocks}
    return [list(dict.fromkeys((b, names[b](marker)) for b, marker in one)) for one in panels]
