"""What each figure of the report shows."""

from functools import partial

import numpy as np
import pandas as pd

from omicsieve.data.factor import Factor
from omicsieve.document.page import Figure
from omicsieve.document.style import with_id
from omicsieve.report.figures import differential as draw
from omicsieve.report.figures.samples import markers_by_group
from omicsieve.studies.differential.layout import Repeats
from omicsieve.studies.differential.study import Differential

_IN_HEAT_MAP, _BY_GROUP, _BY_STUDY, _SETS = 40, 12, 10, 15
_MOST_VOLCANOES = 6
_WIDE = 9.0


def labels(table: pd.DataFrame) -> pd.Series:
    """Symbols, with the id where two features share one."""
    names = table["symbol"].mask(table["symbol"].isna() | (table["symbol"] == ""), table["feature"])
    full = [with_id(*pair) for pair in zip(names, table["feature"], strict=True)]
    return names.mask(names.duplicated(keep=False), full)


def overview_figures(analysis: Differential) -> list[Figure]:
    """For each block, since their effects are in different units."""
    summary, figures = analysis.summary, []
    table = analysis.found.get("contrasts", analysis.found["differential"])
    table = table.dropna(subset=["effect", "p_value"])
    for number, (block, tests) in enumerate(zip(summary.blocks, analysis.blocks, strict=True)):
        several = len(summary.blocks) > 1
        ending, of_block = f"_block{number + 1}" * several, f" of {block.name}" * several
        whole = analysis.found["differential"].query("_block == @number")
        means = whole.set_index("_column")["mean"]
        for code, own in list(table[table["_block"] == number].groupby("_contrast"))[
            :_MOST_VOLCANOES
        ]:
            data = own[["feature", "effect", "p_value", "fdr"]].assign(
                label=own["symbol"].where(own["symbol"].fillna("") != "", own["feature"]),
                mean=means[own["_column"]].to_numpy(),
                discovery=own["fdr"] < summary.fdr,
            )
            stem = f"{ending}_{code + 1}" if len(summary.contrasts) > 1 else ending
            compared = f", {summary.contrasts[code]}" * bool(analysis.cohort.outcome.levels)
            figures += [
                Figure(
                    f"volcano{stem}",
                    f"Volcano plot{of_block}{compared}",
                    f"Each point is a feature. Coloured ones have an FDR below {summary.fdr:g}.",
                    data,
                    partial(draw.volcano, effect=block.effect),
                ),
                Figure(
                    f"mean_difference{stem}",
                    f"MA plot{of_block}{compared}",
                    "Effects against the features' means. The cloud should lie around zero at "
                    "every level; a tilt or a shift points to a fault in normalisation.",
                    data,
                    partial(draw.mean_difference, effect=block.effect),
                ),
            ]
        counts, edges = np.histogram(whole["p_value"].dropna(), 20, (0, 1))
        figures.append(
            Figure(
                f"p_values{ending}",
                f"p-values{of_block}",
                "Without any difference the bars would follow the dotted line. True differences "
                "add a peak at the left. A hump, or a rise to the right, suggests a hidden factor.",
                pd.DataFrame({"from": edges[:-1], "to": edges[1:], "features": counts}),
                draw.p_value_histogram,
            )
        )
        if (trend := tests.trend) is not None and len(trend.knots):
            curve = np.interp(trend.levels, trend.knots, trend.heights)
            data = pd.DataFrame(
                {"log2_count": trend.levels, "root_sd": trend.spreads, "trend": curve}
            )
            figures.append(
                Figure(
                    f"mean_variance{ending}",
                    f"Mean and variance{of_block}",
                    "Low counts are noisier. Each value is weighted by the precision that the "
                    "curve gives for its count.",
                    data.sort_values("log2_count"),
                    draw.mean_variance,
                )
            )
    return figures


def _baseline(analysis: Differential) -> Factor | None:
    """The groups or batches within which samples were compared."""
    paired = analysis.blocks[0].models.layout.repeats is Repeats.WITHIN
    return analysis.cohort.groups if paired else analysis.cohort.batches


def _sample_scores(analysis: Differential, top: pd.DataFrame) -> pd.DataFrame:
    """Sample, group and each feature's standard scores, less the mean of its baseline."""
    cohort, columns = analysis.cohort, []
    for block, column in zip(top["_block"], top["_column"], strict=True):
        found = analysis.blocks[block].measurements
        columns.append(pd.Series(found.values[:, column], found.cohort.sample_ids, np.float64))
    values = pd.concat(columns, axis=1).reindex(cohort.sample_ids).reset_index(drop=True)
    baseline = _baseline(analysis)
    codes = baseline.codes if baseline else np.zeros(len(cohort), np.int64)
    within = values.groupby(codes)
    values = (values - within.transform("mean")).where(within.transform("count") > 1)
    values = (values / values.std()).set_axis(labels(top), axis=1)
    about = pd.DataFrame({"sample": cohort.sample_ids, "group": cohort.outcome.bands})
    order = np.lexsort((codes, cohort.outcome.bands.codes))
    table = pd.concat([about, values], axis=1).iloc[order]
    return table[table.iloc[:, 2:].notna().any(axis=1)]


def sample_figures(analysis: Differential) -> list[Figure]:
    table, baseline = analysis.found["differential"], _baseline(analysis)
    top = table.dropna(subset="p_value").head(_IN_HEAT_MAP)
    scores = _sample_scores(analysis, top)
    groups = len(analysis.cohort.outcome.bands.categories)
    means = scores.iloc[:, 2:].groupby(scores.iloc[:, 1].to_numpy()).mean().fillna(0).to_numpy()
    like = np.lexsort((means.argmin(axis=0), means.argmax(axis=0)))
    centred = f" The mean of each {baseline.name} is taken out." if baseline else ""
    shown = min(len(top), _BY_GROUP)
    return [
        Figure(
            "heat_map",
            f"The {len(top)} strongest features in every sample",
            "They were picked by the outcome, so even noise would show a pattern. Grey is a "
            f"missing value.{centred}",
            scores.iloc[:, [0, 1, *like + 2]],
            draw.heat_map,
            (_WIDE, 1.4 + 0.125 * len(top)),
        ),
        Figure(
            "top_features",
            f"The {shown} strongest features by outcome",
            f"Each point is a sample, and each bar a median.{centred}",
            scores.iloc[:, : 2 + shown],
            markers_by_group,
            (_WIDE, 1 + shown * min(0.12 + 0.11 * groups, 0.8)),
        ),
    ]


def study_figure(analysis: Differential) -> Figure:
    """Of the block with the strongest feature, so that all effects are in one unit."""
    table, summary = (
        analysis.found["differential"].dropna(subset="summary_effect"),
        analysis.summary,
    )
    block = table["_block"].iloc[0]
    top = table[table["_block"] == block].head(_BY_STUDY)
    named = labels(top) + (", " + top["contrast"] if len(summary.contrasts) > 1 else "")
    top, shown = top.assign(label=named), ["label", "study", "effect", "low", "high"]
    keys, name = ["_block", "_column", "_contrast"], "random-effects summary"
    ends = {end: top[f"summary_{end}"] for end in shown[2:]}
    each = top[[*keys, "label"]].merge(analysis.found["studies"], on=keys)
    data = pd.concat([top.assign(study=name, **ends)[shown], each[shown]], ignore_index=True)
    studies = [study for study in summary.studies if study != name]
    data["study"] = pd.Categorical(data["study"], [*studies, name])
    return Figure(
        "by_study",
        f"The strongest features in each {getattr(analysis.cohort.batches, 'name', 'study')}",
        "With 95% intervals. Trust most the features whose effects all lie on one side of zero.",
        data,
        partial(draw.effects_by_study, effect=summary.blocks[block].effect),
        (_WIDE, 1.1 + len(top) * min(0.16 + 0.075 * len(studies), 1.0)),
    )


def gene_set_figure(analysis: Differential) -> Figure:
    top, summary = analysis.found["gene_sets"].head(_SETS), analysis.summary
    label = top["name"] + (", " + top["contrast"] if len(summary.contrasts) > 1 else "")
    return Figure(
        "gene_sets",
        "The strongest gene sets",
        f"A set to the right ranks above the other features. Grey sets have an FDR of "
        f"{summary.fdr:g} or more.",
        top[["set", "statistic", "fdr"]].assign(label=label, discovery=top["fdr"] < summary.fdr),
        draw.gene_set_bars,
        (_WIDE, 0.9 + 0.21 * len(top)),
    )
