"""Refuses, before a run, the settings that its study would refuse once it had begun."""

from typing import Any

from omicsieve.api.model import SignatureModel
from omicsieve.app.form_options import options_of
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.errors import errors_about
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.ontology import load_ontology
from omicsieve.options.commands import COMMANDS, CausalSearch, ProtocolChanges, Subsampling
from omicsieve.options.groups import only
from omicsieve.options.shared import GeneOntology
from omicsieve.protocol.file import load_protocol
from omicsieve.readers.cohort.gene_sets import read_gene_sets
from omicsieve.studies.causal.question import prepare_question
from omicsieve.studies.compare.study import CompareOptions
from omicsieve.studies.comparisons.questions import Questions
from omicsieve.studies.recalibrate import recalibrate
from omicsieve.studies.subtypes.table import require_patients
from omicsieve.studies.validate.study import unseen


def check_study(
    study: str, given: dict[str, Any], cohort: Cohort, model: SignatureModel | None
) -> None:
    """`given` holds the options as the form does: lists stay lists, and numbers are text."""
    options = {name: one.default for name, one in COMMANDS[study].options.items()}
    for name, value in given.items():
        one = options_of(study)[name]
        options[name] = one.check(name, value if isinstance(value, list) else one.from_text(value))
    match study:
        case "discover":
            with errors_about("protocol"):
                protocol = load_protocol(options["protocol"])
            protocol = protocol.adjusted(**only(ProtocolChanges, options))
            cohort.outcome.check_prevalence(protocol.prevalence)
            cohort.outcome.with_purpose(protocol.purpose)
        case "differential" if options["gene_sets"]:
            with errors_about("gene_sets"):
                read_gene_sets(options["gene_sets"])
        case "subtypes":
            with errors_about("data"):
                require_patients(cohort, options["clusters"])
        case "compare":
            with errors_about("methods"):
                CompareOptions(options["methods"], **only(Subsampling, options)).job(cohort)
        case "causal":
            with errors_about("target"):
                search = only(CausalSearch, options)
                prepare_question(cohort, options["target"], options["method"], **search)
        case "validate" if model:
            cohort.outcome.check_prevalence(options["prevalence"])
            with errors_about("data"):
                unseen({"the model": model.stored}, cohort)
        case "recalibrate" if model:
            with errors_about("data"):
                recalibrate(model.stored, cohort)
    if model and "horizon" in options:
        model.stored.at(options["horizon"])
    if "versus" in options:
        Questions.of(options).answer(cohort, [], None)
    if "ontology" in options:
        _check_ontology(only(GeneOntology, options), cohort)


def _check_ontology(options: dict[str, Any], cohort: Cohort) -> None:
    if options["go"] and not (options["ontology"] or options["go_annotations"]):
        return  # The run downloads it.
    with errors_about("go_annotations"):
        if (terms := load_ontology(**options)) is not None:
            blocks = (block.listed().features for block in cohort.blocks)
            MeasuredGenes.of(Features.join(list(blocks)), terms)
