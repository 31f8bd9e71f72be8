"""The report of `benchmark`."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from omicsieve.document.page import Fact, Figure, Item, Page, Section, Table, account_section
from omicsieve.document.style import colour, legend, marker
from omicsieve.report.figures.estimates import forest_figure
from omicsieve.resampling.performance import Performance
from omicsieve.studies.benchmark.study import Benchmark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METRICS = {"auc": "AUC", "r2": "R²", "c_index": "the C index"}


def score_against(data: pd.DataFrame, ax: Axes, label: str) -> None:
    points = [
        ax.scatter(x, y, color=colour(number), marker=marker(number), clip_on=False)
        for number, (_, x, y) in enumerate(data.itertuples(index=False))
    ]
    # Axes that only spanned the points would make any difference look large.
    scores = data["estimate"]
    ax.set(xlabel=label, ylabel="Mean score", ylim=(scores.min() - 0.03, scores.max() + 0.03))
    ax.update_datalim([(0, scores.mean())])
    ax.autoscale(axis="x")
    legend(ax, points, list(data["protocol"]))


def benchmark_page(benchmark: Benchmark) -> Page:
    summary = benchmark.summary
    standings = pd.DataFrame([one.model_dump() for one in summary.standings])
    best = next(one for one in summary.standings if one.protocol == summary.best)
    facts = [
        Fact("Best mean rank", best.protocol, f"{best.mean_rank:.1f} of {len(standings)}"),
        Fact("Its mean score", f"{best.estimate:.3f}", f"with {best.size:.1f} markers"),
    ]
    caption = (
        "Means over the cohorts. The score is each cohort's main metric (AUC, R² or C), stability "
        "is Nogueira's index, and the time is that of one search."
    )
    items: list[Item] = [Table(_table(standings, summary.reference), caption)]
    if len(standings) > 1:
        items += [_differences(benchmark), *_trade_offs(standings)]
    by_cohort: list[Item] = []
    for name, own in benchmark.results.groupby("cohort", sort=False):
        metric = own["metric"].iloc[0]
        by_cohort += [
            f"{name}, by {_METRICS.get(metric, metric)}:",
            Table(_table(own, summary.reference)),
        ]
    sections = [
        Section("Over all cohorts", items),
        Section("Each cohort", by_cohort),
        account_section(summary.account),
    ]
    return Page(
        "Benchmark of protocols",
        summary.verdict,
        sections,
        facts,
        tone="caution" if summary.caveats else "neutral",
    )


def _table(table: pd.DataFrame, reference: str) -> pd.DataFrame:
    gains = table[["protocol", "difference", "difference_low", "difference_high"]]
    shown = {
        "Protocol": table["protocol"],
        "Score": table["estimate"].map("{:.3f}".format),
        "Markers": table["size"].map("{:.1f}".format),
        "Stability": table["stability"].map("{:.2f}".format, na_action="ignore"),
        "CPU s": table["cpu_seconds"],
        "Rank": table["rank" if "rank" in table else "mean_rank"].map("{:.1f}".format),
        f"Against {reference} (95% interval)": [
            "" if name == reference else f"{gain:+z.3f} ({low:+.3f} to {high:+.3f})"
            for name, gain, low, high in gains.itertuples(index=False)
        ],
    }
    if "cohorts" in table and table["cohorts"].nunique() > 1:
        shown["Cohorts"] = table["cohorts"]
    return pd.DataFrame(shown)


def _differences(benchmark: Benchmark) -> Figure:
    reference, *others = benchmark.summary.standings
    gains = {
        one.protocol: Performance(
            metric="", estimate=one.difference, low=one.difference_low, high=one.difference_high
        )
        for one in others
    }
    return forest_figure(
        "differences",
        "Paired differences",
        "On the same splits, with 95% intervals. One that crosses the dotted line shows no clear "
        "difference.",
        gains,
        f"Difference in score from {reference.protocol}",
        0.0,
    )


def _trade_offs(standings: pd.DataFrame) -> list[Figure]:
    views = {
        "size": ("Mean panel size", "Up and to the left is better."),
        "stability": ("Mean stability", "Up and to the right is better."),
    }
    return [
        Figure(
            f"score_and_{column}",
            f"Score and {column}",
            reading,
            standings[["protocol", column, "estimate"]],
            partial(score_against, label=label),
        )
        for column, (label, reading) in views.items()
        if standings[column].notna().any()
    ]
