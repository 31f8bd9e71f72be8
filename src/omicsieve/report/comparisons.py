"""The sections on an existing score and on subgroups, and their methods."""

import pandas as pd

from omicsieve.data.outcomes import Outcome
from omicsieve.document.page import Figure, Item, Section, Table
from omicsieve.document.style import short
from omicsieve.errors import counted, joined, option
from omicsieve.report.by_batch import group_estimates, group_table
from omicsieve.report.figures.estimates import forest_figure
from omicsieve.report.figures.predictions import decision_curve
from omicsieve.studies.comparisons.questions import Comparisons
from omicsieve.studies.comparisons.subgroups import Subgroups
from omicsieve.studies.comparisons.versus import Versus
from omicsieve.studies.discover.verdict import signed


def comparison_sections(found: Comparisons, outcome: Outcome) -> list[Section]:
    sections = [] if found.versus is None else [_versus(found.versus, outcome)]
    return sections + ([_subgroups(found.subgroups, outcome)] if found.subgroups else [])


def _versus(rival: Versus, outcome: Outcome) -> Section:
    metric, gap = outcome.metric_title, rival.difference
    shown = {"this model": rival.model, rival.column: rival.other}
    reading = (
        "On the same samples, with 95% intervals. Judge by the paired difference, and not by "
        "whether these overlap."
    )
    items: list[Item] = [
        f"In the {counted(rival.samples, 'sample')} with a value of {rival.column} (taken as "
        f"{rival.direction}), the model's {metric} minus that of {rival.column} is "
        f"{signed(gap)}, p = {gap.p_value:.2g}.",
        forest_figure(
            "versus", f"The model and {rival.column}", reading, shown, metric, outcome.chance
        ),
    ]
    if rival.net_benefit:
        curve = pd.DataFrame(rival.decision_curve).rename(
            columns={"other": f"{short(rival.column)} alone"}
        )
        reading = "At the risk from which you would act, the highest line does the most good."
        unit = outcome.purpose.time_unit
        times = (f"{t:g} {unit}" if unit else f"time {t:g}" for t in outcome.purpose.horizons[:1])
        when = "".join(f" by {time}" for time in times)
        rows = [
            (
                f"{b.threshold:.0%}",
                f"{b.model:z.3f}",
                f"{b.other:z.3f}",
                f"{b.estimate:+z.3f} ({b.low:+.3f} to {b.high:+.3f})",
            )
            for b in rival.net_benefit
        ]
        columns = [
            "Act from a risk of",
            "Model",
            f"{rival.column} alone",
            "Difference (95% interval)",
        ]
        caption = (
            f"Net benefit is the share of patients who are true positives{when}, less the share of "
            "false positives times the odds of the risk from which you act."
        )
        items += [
            Figure("versus_decision", f"Net benefit of each{when}", reading, curve, decision_curve),
            Table(pd.DataFrame(rows, columns=columns), caption),
        ]
    elif outcome.risk_sets is not None:
        items.append(f"For net benefit, state a time within follow-up with {option('horizon')}.")
    return Section(f"Against {rival.column}", items)


def _subgroups(columns: list[Subgroups], outcome: Outcome) -> Section:
    groups = {f"{one.column}: {group.subgroup}": group for one in columns for group in one.groups}
    tests = [
        f"{one.column}, "
        + ("no test" if one.p_value is None else f"p = {one.p_value:.2g}")
        + f" ({one.without_value:,} without a value)" * bool(one.without_value)
        for one in columns
    ]
    caption = (
        f"Tests of a difference in {outcome.metric_title}: {'; '.join(tests)}. They have little "
        "power, so a large p does not show that the model serves all alike. A cell is empty where "
        "a subgroup has too few different outcomes."
    )
    items: list[Item] = [group_table(outcome, groups, "Subgroup", caption)]
    if shown := group_estimates(outcome, groups):
        reading = "The same model in each subgroup, with 95% intervals; the dotted line is chance."
        metric = outcome.metric_title
        items.insert(
            0, forest_figure("subgroups", "Each subgroup", reading, shown, metric, outcome.chance)
        )
    return Section("Subgroups", items)


def comparison_methods(found: Comparisons, resampled: bool) -> list[str]:
    lines = []
    if (rival := found.versus) is not None:
        way = "an interval from each patient's influence on the paired difference"
        way = "DeLong's paired test" if rival.difference.by_delong else way
        where = "within each training set" if resampled else "in this cohort, which favours it"
        lines.append(
            f"The model was compared with {rival.column} in the {counted(rival.samples, 'sample')} "
            f"that had it, by {way}. The direction of {rival.column}, and whether to take its "
            f"logarithm, were chosen in its favour, and it was calibrated {where}."
        )
        if rival.net_benefit:
            lines.append("Differences in net benefit have jackknife intervals.")
    if found.subgroups:
        columns = joined(one.column for one in found.subgroups)
        lines.append(
            f"Performance was measured within subgroups of {columns} "
            "(a quantity cut at its median), and compared by Cochran's Q, with errors taken from "
            "the intervals. These p-values are not corrected for their number."
        )
    return lines
