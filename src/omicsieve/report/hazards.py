"""The table of hazard ratios, and how they were found."""

import pandas as pd

from omicsieve.document.page import Item, Section, Table
from omicsieve.errors import joined, option
from omicsieve.studies.validate.hazards import HazardRatio, Hazards

_COLUMNS = ["Comparison", "Hazard ratio", "95% interval", "p", "Proportional hazards p", "Events"]


def hazards_section(found: Hazards) -> Section | None:
    if found.hazard_ratio is None and found.log_rank is None:
        return None
    ratios = {
        "One SD of the score": found.hazard_ratio,
        "High against low risk": found.group_hazard_ratio,
    }
    caption = "A small proportional hazards p means that the ratio changes with time. "
    if found.adjusted_for:
        ratios["One SD of the score, adjusted"] = found.hazard_ratio_adjusted
        ratios["High against low risk, adjusted"] = found.group_hazard_ratio_adjusted
        caption += f"The adjusted ratios allow for {joined(found.adjusted_for)}."
    else:
        caption += f"For adjusted ratios, name columns with {option('covariates')}."
    rows = [(name, *_cells(ratio)) for name, ratio in ratios.items()]
    items: list[Item] = [Table(pd.DataFrame(rows, columns=_COLUMNS), caption)]
    if (test := found.log_rank) is not None:
        items.append(
            f"The log-rank test between the risk groups gives χ² = {test.statistic:.2f} on one "
            f"degree of freedom, p = {test.p_value:.2g}."
        )
    return Section("Hazard ratios", items)


def _cells(ratio: HazardRatio | None) -> tuple[str, ...]:
    if ratio is None:
        return "no finite estimate", "", "", "", ""
    return (
        f"{ratio.estimate:.2f}",
        f"{ratio.low:.2f} to {ratio.high:.2f}",
        f"{ratio.p_value:.2g}",
        f"{ratio.proportional_hazards_p:.2g}",
        f"{ratio.events:,} of {ratio.samples:,}",
    )


def hazards_methods(found: Hazards) -> list[str]:
    if found.hazard_ratio is None:
        return []
    adjusted = ""
    if found.adjusted_for:
        adjusted = f", alone and adjusted for {joined(found.adjusted_for)} in complete cases"
    return [
        "Hazard ratios for one standard deviation of the score in this cohort, and between the "
        f"risk groups, come from Cox regression with Efron's rule for ties{adjusted}, with Wald "
        "intervals and one row for each patient. The groups were compared by the log-rank test. "
        "Proportional hazards were checked by Grambsch and Therneau's score test on the "
        "Kaplan-Meier scale of time."
    ]
