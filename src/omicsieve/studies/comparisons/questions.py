"""What is asked of held-out predictions, beyond their performance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.errors import joined
from omicsieve.options.lists import split_names
from omicsieve.readers.cohort.named_columns import known_columns, named_column
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import Tested
from omicsieve.studies.comparisons.subgroups import Subgroups, as_subgroups, by_subgroup
from omicsieve.studies.comparisons.versus import Versus, as_score, versus


class Comparisons(BaseModel):
    """Keys of result.json."""

    versus: Versus | None = None
    subgroups: list[Subgroups] = []


@dataclass(frozen=True)
class Questions:
    versus: str | None = None
    subgroups: str | Sequence[str] | None = None
    missing: Any = None

    @staticmethod
    def of(options: Mapping[str, Any]) -> Questions:
        return Questions(options["versus"], options["subgroups"], options["missing"])

    def answer(
        self, cohort: Cohort, tested: Sequence[Tested], splitter: Splitter | None
    ) -> Comparisons:
        """Without any `tested`, it only refuses columns that will not do."""
        found, names = Comparisons(), self.subgroups or ()
        if self.versus is not None:
            score = as_score(named_column(cohort, self.versus, "versus", self.missing), cohort)
            found.versus = versus(cohort, tested, splitter, score) if tested else None
        for name in split_names(names, known_columns(cohort)) if isinstance(names, str) else names:
            groups = as_subgroups(named_column(cohort, name, "subgroups", self.missing))
            found.subgroups += [by_subgroup(cohort, tested, splitter, groups)] if tested else []
        return found


def comparison_caveats(found: Comparisons, metric: str) -> list[str]:
    caveats = []
    if (rival := found.versus) is not None and rival.difference.low <= 0:
        relation = "is worse than" if rival.difference.high < 0 else "is not shown to beat"
        caveats.append(f"it {relation} {rival.column}")
    if uneven := [one.column for one in _uneven(found)]:
        caveats.append(f"its {metric} differs by {joined(uneven)}")
    return caveats


def _uneven(found: Comparisons) -> list[Subgroups]:
    tested = found.subgroups
    return [one for one in tested if one.p_value is not None and one.p_value * len(tested) < 0.05]


def comparisons_sentence(found: Comparisons, metric: str) -> str:
    """For a verdict, with a space in front."""
    text = ""
    if (rival := found.versus) is not None:
        gap = rival.difference
        relation = "not shown to differ from"
        if gap.low > 0 or gap.high < 0:
            relation = "better than" if gap.low > 0 else "worse than"
        text = (
            f" The score is {relation} {rival.column}: {metric} {rival.model.estimate:.2f} against "
            f"{rival.other.estimate:.2f} in the same {rival.samples:,} samples, a difference of "
            f"{gap.estimate:+z.2f} ({gap.low:+.2f} to {gap.high:+.2f})."
        )
    for one in _uneven(found):
        text += f" The {metric} differs by {one.column} (p = {one.p_value:.2g})."
    return text
