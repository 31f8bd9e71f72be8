"""The report of `differential`."""

import numpy as np
import pandas as pd

from omicsieve.document.page import (
    Bullets,
    Fact,
    Item,
    Page,
    Section,
    Table,
    account_section,
    cohort_section,
)
from omicsieve.errors import counted, joined
from omicsieve.report.differential import figures
from omicsieve.report.differential.methods import methods_paragraphs, references
from omicsieve.report.tables import repeats, three_digits
from omicsieve.studies.cohort_table import cohort_table
from omicsieve.studies.differential.study import Differential

# A browser still searches this many rows at once, and the page stays a few megabytes.
_SEARCHABLE_ROWS = 30_000
_FIRST_ROWS = 20
_BANDS_IN_TABLE = 4


def differential_page(analysis: Differential) -> Page:
    summary, table = analysis.summary, analysis.found["differential"]
    sections = [
        Section("All features", figures.overview_figures(analysis)),
        Section("The table", [_feature_table(analysis)]),
        Section("The strongest features", figures.sample_figures(analysis)),
    ]
    if "contrasts" in analysis.found:
        sections.append(_contrasts_section(analysis))
    if "detection_fdr" in table:
        sections.append(_detection_section(analysis))
    if summary.studies:
        sections.append(_studies_section(analysis))
    if "gene_sets" in analysis.found:
        sections.append(_gene_sets_section(analysis))
    sections += [
        cohort_section(cohort_table(analysis.cohort)),
        Section("Methods", [*methods_paragraphs(analysis), Bullets(references(analysis))]),
        account_section(summary.account, summary.decisions),
    ]
    return Page(
        f"Features that differ with {analysis.cohort.outcome.subject}",
        summary.verdict,
        sections,
        _facts(analysis),
        [*summary.warnings, summary.caution],
        "caution" if summary.caveats else "good" if summary.discoveries else "neutral",
    )


def _facts(analysis: Differential) -> list[Fact]:
    summary = analysis.summary
    below = f"FDR below {summary.fdr:g}"
    facts = [
        Fact("Significant features", f"{summary.discoveries:,}", f"of {summary.tested:,}, {below}"),
        Fact("Samples", f"{summary.samples:,}", ""),
    ]
    if summary.samples == len(analysis.cohort):
        facts[1] = Fact("Samples", facts[1].value, analysis.cohort.outcome.tally)
    if summary.detection_discoveries is not None:
        facts.append(Fact("Differ in detection", f"{summary.detection_discoveries:,}", below))
    if summary.studies:
        differing = f"effects differ for {summary.heterogeneous:,} of the significant features"
        facts.append(Fact("Studies or batches", str(len(summary.studies)), differing))
    if summary.gene_sets_tested is not None:
        tested = f"of {summary.gene_sets_tested:,}, {below}"
        facts.append(Fact("Significant gene sets", f"{summary.gene_set_discoveries:,}", tested))
    return facts


def _names(analysis: Differential, table: pd.DataFrame) -> dict[str, pd.Series]:
    columns = {"Feature": table["feature"]}
    if not repeats(table["symbol"], table["feature"]):
        columns = {"Symbol": table["symbol"], **columns}
    return columns | ({"Block": table["block"]} if len(analysis.blocks) > 1 else {})


def _interval(table: pd.DataFrame, prefix: str = "") -> list[str]:
    ends = zip(table[f"{prefix}low"], table[f"{prefix}high"], strict=True)
    return ["" if pd.isna(a) else f"{three_digits(a)} to {three_digits(b)}" for a, b in ends]


def _formatted(column: pd.Series, form: str = "{:.2g}") -> pd.Series:
    return column.map(form.format, na_action="ignore")


def _by_band(analysis: Differential, table: pd.DataFrame, name: str, form: str) -> pd.DataFrame:
    bands = analysis.cohort.outcome.bands.categories
    shown = bands if len(bands) <= _BANDS_IN_TABLE else []
    columns = {f"{name.title()}, {b}": _formatted(table[f"{name}_{b}"], form) for b in shown}
    return pd.DataFrame(columns, table.index)


def _feature_table(analysis: Differential) -> Table:
    whole, summary = analysis.found["differential"], analysis.summary
    table, several = whole.head(_SEARCHABLE_ROWS), len(summary.contrasts) > 1
    columns = _names(analysis, table) | ({"Contrast": table["contrast"]} if several else {})
    columns |= {"Effect": table["effect"], "95% interval": _interval(table)}
    if "hazard_ratio" in table:
        with np.errstate(over="ignore"):
            limits = _interval(np.exp(table[["low", "high"]]))
        columns |= {"Hazard ratio": table["hazard_ratio"], "Its 95% interval": limits}
    columns |= {"p": _formatted(table["p_value"]), "FDR": _formatted(table["fdr"])}
    shown = pd.DataFrame(columns)
    if analysis.cohort.outcome.levels and not several:
        shown = shown.join(_by_band(analysis, table, "mean", "{:z.2f}"))
    if (table["detected"] < 1).any():
        shown["Detected"] = _formatted(table["detected"], "{:.0%}")
    caption = f"The effect is the {joined(block.effect for block in summary.blocks)}"
    if "hazard_ratio" in table:
        caption += " for one unit of the feature, which on a log2 scale is a doubling"
    elif several:
        caption += " in the feature's strongest contrast; p and FDR are for all classes together"
    elif analysis.cohort.outcome.levels:
        caption += f", {summary.contrasts[0]}; the means are not adjusted"
    caption += ". Intervals do not allow for picking the strongest. "
    if len(whole) > len(table):
        caption += f"The first {len(table):,} features are here. "
    return Table(shown, f"{caption}differential.csv has every row and column.", first=_FIRST_ROWS)


def _contrasts_section(analysis: Differential) -> Section:
    rows = []
    for name, own in analysis.found["contrasts"].groupby("contrast", sort=False):
        found = own[own["fdr"] < analysis.summary.fdr]
        higher, strongest = (found["effect"] > 0).sum(), ", ".join(figures.labels(found.head(6)))
        rows.append((name, f"{higher:,}", f"{len(found) - higher:,}", strongest))
    table = pd.DataFrame(rows, columns=["Contrast", "Higher", "Lower", "Strongest"])
    caption = "Each contrast has its own FDR. contrasts.csv has every feature in each."
    return Section("Each contrast", [Table(table, caption)])


def _detection_section(analysis: Differential) -> Section:
    table, summary = analysis.found["differential"], analysis.summary
    found = table[table["detection_fdr"] < summary.fdr].sort_values("detection_p_value")
    items: list[Item] = [
        "The table above compares the values that were measured, and imputes none. A feature may "
        "also be detected more often with one outcome, which is tested apart, given how many "
        f"features each sample has. Of {table['detection_fdr'].count():,} features with gaps, "
        f"{len(found) or 'none'} {'differ' if len(found) > 1 else 'differs'} in that way at an FDR "
        f"of {summary.fdr:g}."
    ]
    if len(found):
        shown = pd.DataFrame(_names(analysis, found))
        shown = shown.join(_by_band(analysis, found, "detected", "{:.0%}"))
        shown["FDR of detection"] = _formatted(found["detection_fdr"])
        shown["FDR of the values"] = _formatted(found["fdr"])
        items.append(Table(shown, first=_FIRST_ROWS // 2))
    return Section("Detected or not", items)


def _studies_section(analysis: Differential) -> Section:
    table, summary = (
        analysis.found["differential"].dropna(subset="summary_effect"),
        analysis.summary,
    )
    found, top = table[table["fdr"] < summary.fdr], table.head(_FIRST_ROWS // 2)
    lead = f"The same model was fitted in each of {joined(summary.studies)}."
    if len(found):
        agree = (found["studies_agreeing"] == found["studies"]) & (found["studies"] > 1)
        lead += (
            f" Of the {counted(len(found), 'significant feature')}, {agree.sum():,} point the same "
            f"way wherever they could be estimated, and {summary.heterogeneous:,} differ in size "
            "between them (Cochran's Q, p < 0.05)."
        )
    agreeing = zip(top["studies_agreeing"], top["studies"], strict=True)
    columns = _names(analysis, top) | {
        "Summary effect": top["summary_effect"],
        "95% interval": _interval(top, "summary_"),
        "Same direction": [f"{same:.0f} of {count:.0f}" for same, count in agreeing],
        "I²": _formatted(top["i2"], "{:.0%}"),
        "p of heterogeneity": _formatted(top["heterogeneity_p_value"]),
    }
    caption = (
        "Random-effects summaries. From a few studies the variance between them is uncertain, so "
        "these intervals may be too narrow. studies.csv has every effect in each."
    )
    shown = Table(pd.DataFrame(columns), caption)
    return Section("Study by study", [lead, figures.study_figure(analysis), shown])


def _gene_sets_section(analysis: Differential) -> Section:
    table, summary = analysis.found["gene_sets"].head(_SEARCHABLE_ROWS), analysis.summary
    found = summary.gene_set_discoveries or 0
    lead = (
        f"At an FDR of {summary.fdr:g}, {found or 'none'} of "
        f"{counted(summary.gene_sets_tested or 0, 'test')} of a set against the other features "
        f"{'show' if found > 1 else 'shows'} a difference. They use the whole "
        "ranking. Genes that rise and fall together count as less evidence than independent ones."
    )
    columns = {
        "Set": table["name"].where(
            table["name"] == table["set"], table["name"] + ", " + table["set"]
        )
    }
    columns |= {"Block": table["block"]} if len(analysis.blocks) > 1 else {}
    columns |= {"Contrast": table["contrast"]} if len(summary.contrasts) > 1 else {}
    columns |= {
        "Features": table["features"],
        "Direction": table["direction"],
        "p": _formatted(table["p_value"]),
        "FDR": _formatted(table["fdr"]),
        "Leading features": table["leading"],
    }
    shown = Table(pd.DataFrame(columns), "gene_sets.csv has every set.", first=_FIRST_ROWS // 2)
    return Section("Gene sets", [lead, figures.gene_set_figure(analysis), shown])
