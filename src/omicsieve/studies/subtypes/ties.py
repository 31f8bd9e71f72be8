"""What else the subtypes go with: the ways samples were handled, sex, the sheet and the outcome."""

import re
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.runtime.arrays import Ints
from omicsieve.stats.ties import STRONG_TIE, explained_share
from omicsieve.studies.subtypes.table import Table

type Kind = Literal["batch", "depth", "missingness", "sex", "order", "outcome", "column"]

SHUFFLES = 1999
_TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|site|study|cent(er|re)|lab|run|lane|chip|slide|flowcell|platform|"
    r"instrument|operator|kit|date)(e?s|id)?(?![a-z])"
)
_SEX = re.compile(r"(?<![a-z])(sex|gender|male|female)(?![a-z])")
_SEX_GENES = {
    *("XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y"),
    *("ENSG00000229807", "ENSG00000129824", "ENSG00000067048", "ENSG00000012817"),
    *("ENSG00000198692", "ENSG00000183878", "ENSG00000114374"),
}
_CHUNK = 200


class Tie(BaseModel):
    name: str
    kind: Kind
    share: float  # of the variance in belonging to a subtype, for the subtype that it explains best
    p_value: float | None  # None for what is computed from the clustered values themselves
    strong: bool


class OutcomeTie(BaseModel):
    share: float  # of the outcome's variance
    p_value: float


def ties(cohort: Cohort, table: Table, labels: Ints) -> tuple[list[Tie], dict[str, pd.Series]]:
    """The strongest first, and the values of each in the core's samples."""
    cohort, labels = cohort.take(table.core), labels[table.core]
    members = np.eye(labels.max() + 1)[labels]
    columns = _sheet_columns(cohort)
    columns["the order of the samples"] = "order", pd.Series(table.core, dtype=np.float64)
    measures = _sex_genes(table)
    for block in cohort.blocks:
        measures |= _quality(block, f" of {block.name!r}" * (len(cohort.blocks) > 1), labels)
    found = []
    for name, (kind, column, *matters) in (columns | measures).items():
        # Many whole numbers may be a quantity, or the numbers of runs.
        guises = [explained_share(members, c) for c in (column, column.astype(object))]
        share, p_value = min(guises, key=lambda tie: tie[1])
        if (share, p_value) != (0, 1):
            strong = share >= STRONG_TIE and p_value * len(columns) < 0.05 and all(matters)
            p = min(p_value, 1) if name in columns else None
            found.append(Tie(name=name, kind=kind, share=max(share, 0), p_value=p, strong=strong))
    values = {name: entry[1] for name, entry in (columns | measures).items()}
    return sorted(found, key=lambda tie: -tie.share), values


def _sheet_columns(cohort: Cohort) -> dict[str, tuple[Kind, pd.Series]]:
    sheet = dict(cohort.samples.reset_index(drop=True).items())
    if cohort.covariates is not None:
        sheet |= dict(cohort.covariates.to_frame(pd.RangeIndex(len(cohort))).items())
    outcome = dict(cohort.outcome.table().items()) if cohort.has_outcome else {}
    columns: dict[str, tuple[Kind, pd.Series]] = {}
    for name, column in (sheet | outcome).items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()
        kind: Kind = (
            "sex" if _SEX.search(words) else "batch" if _TECHNICAL.search(words) else "column"
        )
        columns[str(name)] = "outcome" if name in outcome and kind == "column" else kind, column
    if cohort.batches is not None:
        columns[cohort.batches.name] = "batch", pd.Series(cohort.batches.labels)
    return columns


def _quality(block: Block, suffix: str, labels: Ints) -> dict[str, tuple[Kind, pd.Series, bool]]:
    """Depth and missingness, and whether the subtypes differ in each by enough to matter: the
    markers of true subtypes also move a sample's total a little."""
    if not (block.is_table and block.measured.all()):
        return {}
    assay, parts = assay_of(block), []
    for start in range(0, len(block), _CHUNK):
        cells = block.take(np.arange(start, min(start + _CHUNK, len(block)))).numbers()
        absent = np.isnan(cells) | (assay.is_raw & (cells == 0))
        total = np.nansum(cells, axis=1, dtype=np.float64)
        level = (
            np.log2(np.maximum(total, 1e-300))
            if assay.is_raw
            else total / np.maximum((~absent).sum(1), 1)
        )
        parts.append(np.column_stack((level, absent.mean(axis=1))))
    measures = pd.DataFrame(np.vstack(parts))
    ranges = np.ptp(measures.groupby(labels).median().to_numpy(), axis=0)
    found: dict[str, tuple[Kind, pd.Series, bool]] = {
        f"the share of missing values{suffix}": ("missingness", measures[1], ranges[1] >= 0.02)
    }
    if assay.is_raw or assay.has_level:
        name = "the sequencing depth" if assay.depends_on_depth else "the overall signal"
        # Normalised logs have had their depth taken out twice, so only a close tie is suspect.
        close = (
            assay.is_raw or explained_share(measures[[0]].to_numpy(), pd.Series(labels))[0] > 0.5
        )
        found[f"{name}{suffix}"] = "depth", measures[0], ranges[0] >= 0.5 and close
    return found


def _sex_genes(table: Table) -> dict[str, tuple[Kind, pd.Series, bool]]:
    """The first component of the genes that show a sample's sex, where the table has any."""
    names = (
        {re.sub(r".*:|\.\d+$", "", str(name)).upper() for name in pair}
        for pair in zip(table.features.ids, table.features.labels, strict=True)
    )
    columns = np.flatnonzero([bool(own & _SEX_GENES) for own in names])
    if not len(columns):
        return {}
    first = np.linalg.svd(table.values[np.ix_(table.core, columns)], full_matrices=False).U[:, 0]
    return {"sex, as XIST and Y genes show it": ("sex", pd.Series(first, dtype=np.float64), True)}


def outcome_tie(cohort: Cohort, table: Table, labels: Ints, seed: int) -> OutcomeTie:
    """By shuffling the subtypes within batches. The outcome had no part in making them, so this
    p-value holds. For survival the targets are log-rank scores."""
    batches, members = table.batches[table.core], np.eye(labels.max() + 1)[labels[table.core]]
    targets = pd.DataFrame(cohort.outcome.take(table.core).targets)
    within = (targets - targets.groupby(batches).transform("mean")).to_numpy()
    members /= np.sqrt(members.sum(axis=0))
    rng, order = np.random.default_rng(seed), batches.argsort(kind="stable")
    members, within = members[order], within[order]
    shuffles = (np.argsort(batches[order] + rng.random(len(order))) for _ in range(SHUFFLES))
    between = np.array([((members.T @ within[rows]) ** 2).sum() for rows in shuffles])
    observed = ((members.T @ within) ** 2).sum()
    return OutcomeTie(
        share=observed / max((within**2).sum(), 1e-300),
        p_value=(1 + (between >= observed * (1 - 1e-9)).sum()) / (1 + SHUFFLES),
    )
