"""A methods section for a study of subtypes, written from what ran."""

from omicsieve.errors import counted, joined
from omicsieve.report.markdown import sections_markdown, software
from omicsieve.stats.subspace import MOST_FEATURES
from omicsieve.studies.subtypes import clustering, panel, ties
from omicsieve.studies.subtypes.number import margin
from omicsieve.studies.subtypes.study import SUBSAMPLES, Subtypes

REFERENCES = [
    "[1] Friedman HP, Rubin J (1967). J Am Stat Assoc 62:1159-1178.",
    "[2] Monti S, Tamayo P, Mesirov J, Golub T (2003). Mach Learn 52:91-118.",
    "[3] Hennig C (2007). Comput Stat Data Anal 52:258-271.",
]


def references(found: Subtypes) -> list[str]:
    return REFERENCES if found.summary.clusters > 1 else REFERENCES[:1]


def methods_paragraphs(found: Subtypes) -> list[str]:
    summary, table = found.summary, found.grouping.table
    data = [f"We analysed {counted(len(found.cohort), 'sample')}, grouped without an outcome."]
    for name, chain in table.chains.items():
        steps = [step.title for step in chain]
        steps += ["subtraction of each sample's mean level"] * (name in table.levelled)
        data.append(f"The block {name!r} went through {joined(steps)}.")
    width, most = len(found.grouping.clustering.view.points.ridge), summary.candidates[-1].clusters
    allowing = (
        f"The number of groups, {summary.clusters}, was fixed beforehand."
        if summary.clusters_given
        else "The p-value allows for the choice among numbers of groups."
    )
    test = (
        f"The most variable features (up to {MOST_FEATURES:,} of each block, with blocks weighted "
        "equally) were Pareto-scaled and reduced to "
        f"{counted(width, 'sparse principal component')}. Partitions into 2 to {most} groups were "
        "sought by the penalised determinant of their common covariance [1]. Each was "
        "scored by the shortfall of samples halfway between its two closest groups. The choice of "
        f"features, components and partitions was repeated on {summary.references} simulated "
        "single populations with the cohort's correlations and distributions, in which every "
        "valley of density had been filled. A simulation counted against the cohort if it scored "
        f"higher, or within {margin(summary.patients):.2f} standard deviations. {allowing}"
    )
    paragraphs = [" ".join([*data, *summary.decisions]), test]
    if summary.agreement is not None:
        paragraphs += [_grouping(found), _panel(found, summary.agreement)]
    return [*paragraphs, software(summary.seed)]


def _grouping(found: Subtypes) -> str:
    widths = clustering.WIDTHS
    text = (
        f"Clustering was repeated on {SUBSAMPLES} subsamples of up to {clustering.SHARE:.0%} of "
        f"the patients, with {widths[0]} to {widths[-1]:,} features of each block. Their consensus "
        "[2], refined on all patients, gave the groups, unless it lacked a gap that the tested "
        "partition had. A sample's confidence is the share of subsamples that gave it its group, "
        "and a group's stability is its mean Jaccard index [3]. Markers were ranked by "
        "standardised difference, and not tested."
    )
    if found.summary.recurrence:
        text += " Each large batch was also clustered alone, and compared with the others' groups."
    if found.summary.outcome is not None:
        text += (
            f" The tie to {found.cohort.outcome.subject} was tested by {ties.SHUFFLES:,} "
            "permutations within batches."
        )
    return text


def _panel(found: Subtypes, agreement: panel.Agreement) -> str:
    return (
        f"A linear discriminant on {counted(len(found.summary.signature), 'marker')}, found by "
        f"forward selection, assigns new samples. In {panel.FOLDS}-fold cross-validation that "
        "repeated the preprocessing, the clustering (at the same number of groups) and the "
        f"selection, it gave {agreement.estimate:.0%} of held-out samples their group in the full "
        f"clustering (95% interval {agreement.low:.0%} to {agreement.high:.0%})."
    )


def methods_markdown(found: Subtypes) -> str:
    return sections_markdown(
        {
            "Methods": methods_paragraphs(found),
            "Result": [found.summary.verdict, *found.summary.warnings],
            "References": references(found),
        }
    )
