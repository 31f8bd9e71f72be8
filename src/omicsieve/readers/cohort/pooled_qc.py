"""Uses pooled QC samples to correct drift and to measure each feature's reproducibility.

Only they are learnt from, so no study sample's values depend on another's.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import MethodsNote
from omicsieve.data.sampling import looks_logged, sampled_cells
from omicsieve.errors import counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.table.sample_columns import as_numeric
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats.columns import summarise
from omicsieve.stats.drift import drift

_FEWEST_POOLS = 3
_MOST_SPREAD = np.sqrt(np.log(1 + 0.3**2)) / np.log(2)  # a relative standard deviation of 30%
_ASSAYS = ("intensity", "abundance", "log", "as-is")


def with_pools_used(
    block: Block, sheet: pd.DataFrame, pools: Bools, options: ReadOptions, notes: list[str]
) -> Block:
    """`sheet` and `pools` have an entry for each of the block's samples."""
    if (
        pools.sum() < _FEWEST_POOLS
        or not block.holds_numbers
        or assay_of(block).name not in _ASSAYS
    ):
        return block
    values = block.numbers()
    is_logged = looks_logged(sampled_cells(values, np.arange(len(values))))
    detected = (values != 0) & ~np.isnan(values) if is_logged else values > 0
    logs = np.where(detected[pools], values[pools], np.nan).astype(np.float64)
    logs = logs if is_logged else np.log2(logs)
    batches = _batches(sheet, options)
    order, order_name = _run_order(sheet, batches)
    centre = summarise(logs, np.arange(len(logs))).mean
    residuals, corrected = np.full(logs.shape, np.nan), np.zeros(len(values), np.bool_)
    for batch in np.unique(batches):
        rows = (batches == batch) & ~np.isnan(order)
        if (own := rows[pools]).sum() < _FEWEST_POOLS:
            continue
        expected, residuals[own] = drift(order[pools][own], logs[own], order[rows])
        if order_name is not None:
            enough = (~np.isnan(logs[own])).sum(axis=0) >= _FEWEST_POOLS
            shift, old = np.where(enough, centre - expected, 0), values[rows]
            values[rows] = np.where(
                detected[rows], old + shift if is_logged else old * np.exp2(shift), old
            )
            corrected |= rows
    if corrected.any():
        within = " within each batch" * (len(set(batches)) > 1)
        notes.append(
            MethodsNote(
                f"Drift along {order_name!r} was corrected{within} by a local linear fit to the "
                "QC samples alone."
            )
        )
        if not corrected.all():
            lacking = listing(sheet.index[~corrected])
            notes.append(f"Not corrected, for want of a run order or of QC samples: {lacking}.")
        block = replace(block, storage=values, rows=None)
    return block if options.known_features else _with_spreads(block, residuals, notes)


def _with_spreads(block: Block, residuals: Floats, notes: list[str]) -> Block:
    count = (~np.isnan(residuals)).sum(axis=0)
    # A held-out residual also holds the error of the other runs' mean.
    spreads = np.sqrt(np.nansum(residuals**2, axis=0) * (count - 1).clip(0)) / np.maximum(count, 1)
    if not (noisy := (count >= _FEWEST_POOLS) & (spreads > _MOST_SPREAD)).any():
        return block
    notes.append(
        f"The QC samples' relative standard deviation is over 30% in "
        f"{counted(int(noisy.sum()), 'feature')} ({listing(block.features.ids[noisy], 3)}). "
        "Each is dropped if that is over half of its variance among the training samples."
    )
    detail = np.where(noisy, spreads.round(4).astype(object), np.array(None))
    return replace(block, features=block.features.with_detail("qc_spread", detail))


def _batches(sheet: pd.DataFrame, options: ReadOptions) -> Ints:
    """By the columns for a batch or plate that the QC samples have too."""
    columns = [name for name in sheet if names.is_named(name, *names.BATCHES[:2])]
    columns += names.spelt(options.batch or "", sheet)[:1]
    texts = [labels for name in columns if ((labels := as_text(sheet[name])) != "").all()]
    keys = pd.Series(list(zip(np.zeros(len(sheet)), *texts, strict=True)))
    return np.asarray(pd.factorize(keys)[0])


def _run_order(sheet: pd.DataFrame, batches: Ints) -> tuple[Floats, str | None]:
    """Without one, all samples have one place. A place that repeats within a batch is none."""
    for name in (name for name in sheet if names.is_named(name, names.RUN_ORDER)):
        if (order := as_numeric(sheet[name])).dtype.kind in "iuf":
            places = order.to_numpy(float)
            pairs = pd.DataFrame({"batch": batches, "place": places}).dropna()
            if pairs.duplicated().mean() < 0.1:
                return places, name
    return np.zeros(len(sheet)), None
