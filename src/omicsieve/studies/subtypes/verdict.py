"""What a study of subtypes concludes, in words."""

from typing import Literal

from omicsieve.data.cohort import Cohort
from omicsieve.errors import joined, listing, option
from omicsieve.studies.subtypes.number import LEVEL, Number
from omicsieve.studies.subtypes.panel import Agreement
from omicsieve.studies.subtypes.recurrence import Recurrence
from omicsieve.studies.subtypes.ties import Tie
from omicsieve.studies.summary import headline

# "confounded" groups are distinct, but follow batch, depth, missingness or sex. "imposed" ones were
# asked for, and are not distinct.
type Finding = Literal["found", "confounded", "imposed", "none"]

STABLE = 0.75  # Jaccard index (Hennig 2007)
_NOT_DISEASE = ("batch", "depth", "missingness", "sex")


def no_subtypes(number: Number, patients: int) -> str:
    small = f", though {patients} patients show only those that lie far apart"
    return (
        f"No subtypes{small * (patients < 100)}: the samples fall into groups no more clearly than "
        f"one population with the same correlations does (p = {number.p_value:.2g}). They may "
        "still differ by degree."
    )


def judge(
    cohort: Cohort,
    number: Number,
    sizes: list[int],
    stability: dict[str, float],
    ties: list[Tie],
    studies: list[Recurrence],
) -> tuple[Finding, str, list[str]]:
    """The finding, the verdict and its caveats."""
    causes = [tie for tie in ties if tie.strong and tie.kind in _NOT_DISEASE]
    columns = [tie for tie in ties if tie.strong and tie.kind == "column"]
    samples = f"{', '.join(map(str, sizes[:-1]))} and {sizes[-1]} samples"
    p, recurring = f"p = {number.p_value:.2g}", sum(study.recurs for study in studies)
    finding: Finding = "imposed" if number.p_value > LEVEL else "confounded" if causes else "found"
    caveats = []
    if causes:
        caveats.append(f"they follow {_named(causes)}, so they may not be kinds of disease")
    if unstable := [name for name, value in stability.items() if value < STABLE]:
        which = f"{joined(unstable)} {'is' if len(unstable) == 1 else 'are'} not"
        which = "none is" if len(unstable) == len(sizes) else which
        caveats.append(f"{which} stable under resampling")
    if recurs_rarely := 2 * recurring < len(studies):
        few = f"only {recurring}" if recurring else "none"
        caveats.append(f"they recur in {few} of {len(studies)} batches")
    if cohort.batches is None and not any(tie.kind == "batch" for tie in causes):
        caveats.append("a batch effect is not ruled out, as no batches are named")
    if finding == "imposed":
        caveats.insert(0, f"they are no more distinct than cuts through one population ({p})")
        claim = f"The samples were divided into the {len(sizes)} groups that were asked for"
        lines = [headline(claim, caveats, f"they have {samples}")]
    else:
        claim = f"The cohort falls into {len(sizes)} distinct {'groups' if causes else 'subtypes'}"
        lines = [headline(f"{claim} ({p})", caveats, f"they have {samples}")]
    if columns:
        lines.append(f"They go with {_named(columns[:3])} of the sample sheet.")
    if studies and not recurs_rarely:
        lines.append(f"They recur in {recurring} of {len(studies)} batches, each clustered alone.")
    return finding, " ".join(lines), caveats


def _named(ties: list[Tie]) -> str:
    def name(tie: Tie) -> str:
        if tie.p_value is None:
            return tie.name
        return f"the {tie.kind if tie.kind in _NOT_DISEASE else 'column'} {tie.name!r}"

    return joined(f"{name(tie).replace('the sex ', 'sex, in ')} ({tie.share:.0%})" for tie in ties)


def cautions(
    cohort: Cohort, stability: dict[str, float], ties: list[Tie], agreement: Agreement
) -> list[str]:
    kinds, lines = {tie.kind for tie in ties if tie.strong}, []
    if cohort.batches is None and kinds & {"batch", "column"}:
        lines.append(
            f"If a column that the groups go with is technical, name it with {option('batch')} "
            "and run again."
        )
    if cohort.batches is None and "order" in kinds:
        lines.append(
            "The groups follow the order of the samples in the table. If that is the order in "
            "which they were measured, the groups may be batches."
        )
    if "sex" in kinds:
        lines.append(f"To look beyond sex, name its column with {option('covariates')}.")
    if kinds & {"depth", "missingness"}:
        lines.append(
            f"Leave poorly measured samples out with {option('where')}, and see whether the "
            "groups remain."
        )
    if unstable := [name for name, value in stability.items() if value < STABLE]:
        lines.append(
            f"Unstable under resampling (Jaccard index below {STABLE}): {listing(unstable, 20)}."
        )
    if agreement.estimate < 0.8:
        lines.append(
            f"The panel gives only {agreement.estimate:.0%} of held-out samples the subtype that "
            "the full clustering gave them."
        )
    return lines
