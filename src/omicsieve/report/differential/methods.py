"""A methods section, written from what ran."""

from importlib.metadata import version
from platform import python_version

from omicsieve import __version__
from omicsieve.errors import counted, joined
from omicsieve.report.markdown import sections_markdown
from omicsieve.solvers.cox import COX
from omicsieve.stats.feature_tests import SMYTH
from omicsieve.stats.meta_analysis import REML
from omicsieve.stats.saddlepoint import SKOVGAARD
from omicsieve.stats.set_tests import CAMERA
from omicsieve.stats.voom import VOOM
from omicsieve.steps.counts import Tmm
from omicsieve.studies.differential import decisions
from omicsieve.studies.differential.block_tests import BlockTests
from omicsieve.studies.differential.gene_sets import LEAST_FEATURES
from omicsieve.studies.differential.measurements import LEAST_PREVALENCE
from omicsieve.studies.differential.study import Differential

_FDR = "Benjamini Y, Hochberg Y (1995). J R Stat Soc B 57:289-300."


class _Text:
    """Paragraphs, with their sources numbered in the order of citation."""

    def __init__(self, analysis: Differential) -> None:
        self._analysis, self.sources = analysis, list[str]()
        libraries = joined(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
        paragraphs = [
            *([*self._data(tests), *self._model(tests)] for tests in analysis.blocks),
            self._lists(),
            [
                f"The analysis used omicsieve {__version__} with seed {analysis.summary.seed}, on "
                f"Python {python_version()} with {libraries}."
            ],
        ]
        self.paragraphs = [" ".join(filter(None, lines)) for lines in paragraphs]

    def _cite(self, source: str) -> str:
        if source and source not in self.sources:
            self.sources.append(source)
        return f" [{self.sources.index(source) + 1}]" if source else ""

    def _data(self, tests: BlockTests) -> list[str]:
        found = tests.measurements
        name = f" in the block {found.name!r}" if len(self._analysis.blocks) > 1 else ""
        steps = [step.describe() + self._cite(step.source) for step in found.steps]
        if found.assay.is_compositional:
            steps += [
                "division of each sample by the median ratio of its common features to their usual "
                "amounts",
                "log2 transformation after adding the median limit of detection",
                f"removal of features detected in under {LEAST_PREVALENCE:.0%} of the samples",
            ]
        if found.depths is not None:
            steps.append(f"log2 counts per million with TMM library sizes{self._cite(Tmm.source)}")
        if tests.rescaled:
            steps.append("scaling of each batch to the median standard deviation of the largest")
        if tests.normalised:
            steps.append("subtraction of each sample's median distance from the features' means")
        return [
            f"We analysed {counted(len(found.cohort), 'sample')} with "
            f"{counted(found.given, 'feature')}{name} ({found.assay.title}).",
            found.cohort.outcome.describe(),
            f"Preparation consisted of: {'; '.join(steps)}. It left "
            f"{counted(len(found.features), 'feature')}.",
            "Missing values were not imputed: each feature was tested on the samples that had it."
            * (found.nonzero is None and not found.detected.all()),
        ]

    def _model(self, tests: BlockTests) -> list[str]:
        found, models = tests.measurements, tests.models
        batches, terms = found.cohort.batches, list(found.covariate_names)
        terms += ["each sample's log limit of detection"] * found.assay.is_compositional
        if models.outcome.risk_sets is not None:
            model = (
                f"Each feature entered a Cox model{self._cite(COX)} with Efron's rule for ties"
                + (f", stratified by {batches.name}" if batches else "")
                + (f", adjusted for {joined(terms)}" if terms else "")
                + ". Hazard ratios are for one unit of the prepared values, with Wald intervals "
                "and likelihood ratio tests."
            )
        else:
            terms += [batches.name] if batches else []
            model = "A linear model was fitted to each feature"
            model += f", adjusted for {joined(terms)}" if terms else ""
            if models.weights is not None:
                model += f", with precision weights from the mean-variance trend{self._cite(VOOM)}"
            kind = (
                "t tests of each contrast and F tests" if len(models.contrasts) > 1 else "t tests"
            )
            if prior_df := tests.effects.prior_df:
                model += (
                    f". We used moderated {kind}{self._cite(SMYTH)}, with a prior of "
                    f"{prior_df:.3g} degrees of freedom."
                )
            else:
                model += f". We used ordinary {kind}."
        lines = [model, decisions.repeats(tests), decisions.shuffles(tests)]
        if tests.is_corrected:
            lines[-1] = f"{lines[-1][:-1]}{self._cite(SKOVGAARD)}."
        if tests.detection_p is not None:
            lines.append(
                "Whether a feature was detected was tested apart, by the same kind of model, with "
                f"permutation p-values from a saddlepoint approximation{self._cite(SKOVGAARD)}."
            )
        return lines

    def _lists(self) -> list[str]:
        summary = self._analysis.summary
        lines = [
            f"The false discovery rate was controlled at {summary.fdr:g} over all "
            f"{counted(summary.tested, 'test')} by Benjamini and Hochberg's rule{self._cite(_FDR)}."
        ]
        if summary.studies:
            lines.append(
                f"The model was also fitted in each of {joined(summary.studies)}, and those "
                "effects were pooled with random effects, by restricted maximum likelihood"
                f"{self._cite(REML)}. Heterogeneity is given as I² and Cochran's Q."
            )
        if summary.gene_sets_tested is not None:
            lines.append(
                f"Gene sets with at least {LEAST_FEATURES} tested features were compared with the "
                "other features on the whole ranking, by the difference in mean z score, in a "
                f"variant of CAMERA{self._cite(CAMERA)}. Its variance was the sampling variance "
                "under the residuals' correlation plus that from the spread of the true effects."
            )
            lines += summary.gene_set_sources
        return lines


def methods_paragraphs(analysis: Differential) -> list[str]:
    return _Text(analysis).paragraphs


def references(analysis: Differential) -> list[str]:
    return [f"[{number}] {source}" for number, source in enumerate(_Text(analysis).sources, 1)]


def methods_markdown(analysis: Differential) -> str:
    summary = analysis.summary
    return sections_markdown(
        {
            "Methods": methods_paragraphs(analysis),
            "Result": [summary.verdict, *summary.warnings, summary.caution],
            "References": references(analysis),
        }
    )
