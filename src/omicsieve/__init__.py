"""Biomarker discovery with honest accuracy estimates.

Public names load on first use, so that `omicsieve --help` imports no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omicsieve.api.audit import audit as audit
    from omicsieve.api.benchmark import benchmark as benchmark
    from omicsieve.api.causal import causal_structure as causal_structure
    from omicsieve.api.causal import independence_test as independence_test
    from omicsieve.api.causal import learn_network as learn_network
    from omicsieve.api.causal import markov_blanket as markov_blanket
    from omicsieve.api.causal import neighbours as neighbours
    from omicsieve.api.compare import compare as compare
    from omicsieve.api.differential import differential as differential
    from omicsieve.api.discover import demo as demo
    from omicsieve.api.discover import discover as discover
    from omicsieve.api.estimators import Selector as Selector
    from omicsieve.api.estimators import SignatureClassifier as SignatureClassifier
    from omicsieve.api.estimators import SignatureRegressor as SignatureRegressor
    from omicsieve.api.estimators import SignatureSurvival as SignatureSurvival
    from omicsieve.api.inspect import inspect as inspect
    from omicsieve.api.model import load_model as load_model
    from omicsieve.api.model import predict as predict
    from omicsieve.api.plan import plan as plan
    from omicsieve.api.rank import rank as rank
    from omicsieve.api.read import demo_cohort as demo_cohort
    from omicsieve.api.read import read as read
    from omicsieve.api.recalibrate import recalibrate as recalibrate
    from omicsieve.api.results import load_result as load_result
    from omicsieve.api.subtypes import subtypes as subtypes
    from omicsieve.api.validate import validate as validate
    from omicsieve.data.cohort import Cohort as Cohort
    from omicsieve.errors import InputError as InputError
    from omicsieve.ontology.ontology import load_ontology as load_ontology
    from omicsieve.protocol.file import load_protocol as load_protocol

__version__ = "0.1.0"

_HOMES = {
    "Cohort": "data.cohort",
    "InputError": "errors",
    "Selector": "api.estimators",
    "SignatureClassifier": "api.estimators",
    "SignatureRegressor": "api.estimators",
    "SignatureSurvival": "api.estimators",
    "audit": "api.audit",
    "benchmark": "api.benchmark",
    "causal_structure": "api.causal",
    "compare": "api.compare",
    "demo": "api.discover",
    "demo_cohort": "api.read",
    "differential": "api.differential",
    "discover": "api.discover",
    "independence_test": "api.causal",
    "inspect": "api.inspect",
    "learn_network": "api.causal",
    "load_model": "api.model",
    "load_ontology": "ontology.ontology",
    "load_protocol": "protocol.file",
    "load_result": "api.results",
    "markov_blanket": "api.causal",
    "neighbours": "api.causal",
    "plan": "api.plan",
    "predict": "api.model",
    "rank": "api.rank",
    "read": "api.read",
    "recalibrate": "api.recalibrate",
    "subtypes": "api.subtypes",
    "validate": "api.validate",
}

if not TYPE_CHECKING:  # or a misspelt name would pass a type checker
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'omicsieve' has no attribute {name!r}")
        return getattr(import_module(f"omicsieve.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
