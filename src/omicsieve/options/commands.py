"""Each command, with the options that are its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, get_args

from omicsieve.options.groups import declared
from omicsieve.options.kinds import (
    Choice,
    Count,
    File,
    Flag,
    Limit,
    Lists,
    Methods,
    Number,
    Option,
    Several,
)
from omicsieve.options.shared import (
    Applying,
    Comparing,
    GeneOntology,
    Horizon,
    Names,
    Permutations,
    Prevalence,
    Reading,
    Running,
    Seeded,
    TimeUnit,
)

Integration = Literal["together", "vote", "stack"]


class ProtocolChanges(Permutations, Prevalence, Horizon, TimeUnit, total=False):
    """Each replaces the setting of its name in the protocol, or in the protocol's `search`."""

    max_size: Annotated[
        int | None,
        Count("Most markers", "The largest number of markers that the panel may have.", least=1),
    ]
    sensitivity: Annotated[
        float | None,
        Number(
            "Sensitivity to hold",
            "The sensitivity that the threshold must reach, such as 0.95 for a test that rules a "
            "disease out.",
            above=0,
            below=1,
        ),
    ]
    specificity: Annotated[
        float | None,
        Number(
            "Specificity to hold",
            "The specificity that the threshold must reach, for a test that rules a disease in. "
            "With a sensitivity too, samples between the two thresholds are indeterminate.",
            above=0,
            below=1,
        ),
    ]
    panel_only: Annotated[
        bool | None,
        Flag(
            "Panel only",
            "Whether the model must work from its panel's features alone. By default it does "
            "wherever the assay allows that. Turn this on to allow no exception, or off to also "
            "try models that need the whole sample.",
            default=None,
        ),
    ]
    integration: Annotated[
        Names | None,
        Several(
            "Ways to combine blocks",
            "The ways to try of combining several tables: one model of all together, or a model "
            "of each, joined by a vote or a stack. By default all are tried.",
            "A,B",
            each=Choice("", "", choices={way: way for way in get_args(Integration)}),
        ),
    ]


class Discover(Reading, Running, GeneOntology, ProtocolChanges, Comparing, total=False):
    runs_on_cohort: Annotated[
        int | None,
        Count(
            "Runs",
            "How many analyses you have run on this cohort, counting this one. It is stated in "
            "methods.md.",
            least=1,
            on_page=False,
        ),
    ]


class Demo(Running, Permutations, total=False):
    pass


class Validate(Applying, Running, Prevalence, TimeUnit, Comparing, total=False):
    pass


class Recalibrate(Reading, Running, total=False):
    pass


class Differential(Reading, Running, GeneOntology, total=False):
    fdr: Annotated[
        float,
        Number(
            "False discovery rate",
            "The false discovery rate of the list.",
            default=0.05,
            above=0,
            below=1,
        ),
    ]
    gene_sets: Annotated[
        str | Path | Mapping[str, Iterable[str]] | None,
        File(
            "Gene sets",
            "Gene sets to test for enrichment, as a GMT file.",
            "FILE.gmt",
            in_python="You can also give a dict with a list of genes for each set.",
        ),
    ]
    normalise: Annotated[
        bool | None,
        Flag(
            "Normalise",
            "Subtract each sample's median. By default this is done for raw intensities whose "
            "overall level is associated with the outcome. Turning it off also stops batches from "
            "being brought to one scale.",
        ),
    ]
    skew_correction: Annotated[
        bool | None,
        Flag(
            "Correct for skew",
            "Correct small p-values by each feature's permutation distribution. By default this "
            "is done if shuffled outcomes give too many discoveries without it.",
        ),
    ]


class Rank(Reading, Seeded, total=False):
    pass


class Inspect(Reading, total=False):
    to: Annotated[
        str | Path | None, File("To", "Write the table to this file, as it was read.", "FILE.csv")
    ]
    overwrite: Annotated[bool, Flag("Overwrite", "Replace that file if it exists.", default=False)]


class Subsampling(TypedDict, total=False):
    top: Annotated[
        int,
        Count("List length", "The length of the lists to compare.", default=10, least=1, most=2000),
    ]
    sizes: Annotated[
        Iterable[int] | str | None,
        Several(
            "Panel sizes",
            "The panel sizes of the accuracy curves; by default from 1 to 100.",
            "A,B",
            default=(1, 2, 3, 5, 10, 20, 30, 50, 100),
            each=Count("", "", least=1, most=2000),
        ),
    ]
    subsamples: Annotated[
        int, Count("Subsamples", "How many subsamples to draw.", default=20, least=2, most=2000)
    ]
    fraction: Annotated[
        float,
        Number(
            "Share in each subsample",
            "The share of samples to rank on. The rest are left out for testing.",
            default=0.9,
            least=0.1,
            below=1,
        ),
    ]


class Compare(Reading, Running, GeneOntology, Subsampling, total=False):
    pass


class Plan(Reading, Running, total=False):
    interval_width: Annotated[
        float,
        Number(
            "Interval width",
            "The wanted width of the validation's 95% interval.",
            default=0.1,
            above=0,
            below=1,
        ),
    ]


class Subtypes(Reading, Running, total=False):
    clusters: Annotated[
        int | None,
        Count(
            "Number of subtypes",
            "Form this many groups. By default a test chooses the number, and may find no "
            "subtypes.",
            least=2,
            most=20,
        ),
    ]


class Audit(Reading, Running, total=False):
    protocol: Annotated[
        str | Path | None,
        Option(
            "Protocol",
            "An omicsieve protocol to audit, in place of your own analysis.",
            "NAME|FILE",
        ),
    ]
    permutations: Annotated[
        int, Count("Shuffles", "How many times to shuffle the labels.", default=100, least=5)
    ]
    chance: Annotated[
        float | None,
        Number(
            "Chance",
            "The score that the analysis should get on pure noise. By default it is 0.5, or 0 for "
            "a quantity.",
        ),
    ]
    panel_size: Annotated[
        int | None,
        Count(
            "Panel size",
            "The number of features in the analysis's linear classifier, for Vapnik's bound on "
            "its error.",
            least=1,
        ),
    ]


_TESTS = "The tests"
_level = partial(Number, default=0.05, above=0, section=_TESTS)
_known = partial(Lists, metavar="A,B", default=(), section="What you know already", on_page=False)


class CausalSearch(Seeded, total=False):
    alpha: Annotated[
        float,
        _level(
            "Significance level",
            "Two variables count as independent if a test gives a p-value above this.",
            below=1,
        ),
    ]
    fdr: Annotated[
        float,
        _level(
            "False discovery rate",
            "The false discovery rate of the edges; 1 turns this control off.",
            most=1,
        ),
    ]
    max_conditioning: Annotated[
        int | None,
        Limit(
            "Largest conditioning set",
            "The largest number of variables to condition on in one test; -1 for no limit.",
            default=3,
            least=0,
            in_python="None also sets no limit.",
            section=_TESTS,
        ),
    ]
    symmetry: Annotated[
        bool,
        Flag(
            "Symmetry",
            "Check that a search around each neighbour also finds the target.",
            default=True,
            section=_TESTS,
        ),
    ]
    ranks: Annotated[
        bool,
        Flag(
            "Ranks",
            "Test quantities by their ranks, which suits skewed values and outliers.",
            default=False,
            section=_TESTS,
        ),
    ]
    correlation_test: Annotated[
        Literal["z", "t"],
        Choice(
            "Correlation test",
            "The test of a partial correlation.",
            default="z",
            choices={"z": "Fisher's z", "t": "Student's t"},
            on_command_line=False,
        ),
    ]
    adjusted_df: Annotated[
        bool,
        Flag(
            "Adjusted degrees of freedom",
            "Leave empty rows and columns out of the degrees of freedom of G².",
            default=True,
            on_command_line=False,
        ),
    ]
    categorical: Annotated[
        str | Iterable[Any],
        Several(
            "Categorical columns",
            "Columns, or whole blocks, whose numbers are codes for categories.",
            "A,B",
            default=(),
            section=_TESTS,
        ),
    ]
    required: Annotated[
        Iterable[Sequence[Any]],
        _known("Required edges", "Edges that are known, each as cause and effect.", flag="require"),
    ]
    forbidden: Annotated[
        Iterable[Sequence[Any]],
        _known("Forbidden edges", "Edges to rule out, each as cause and effect.", flag="forbid"),
    ]
    tiers: Annotated[
        Iterable[Any],
        _known("Tiers", "The variables or blocks of each tier, earliest first.", flag="tier"),
    ]


class Network(Reading, Running, CausalSearch, total=False):
    pass


class Causal(Network, total=False):
    depth: Annotated[
        int,
        Count(
            "Depth",
            "How far to search from the target: 1 finds its neighbours, and 2 theirs as well.",
            default=1,
            least=1,
            most=100,
        ),
    ]
    bootstraps: Annotated[
        int,
        Count(
            "Bootstraps",
            "The number of bootstrap samples from which each edge's confidence is estimated.",
            default=100,
            least=0,
            most=100_000,
        ),
    ]


DATA = Several(
    "Data",
    "The measurements, as a table or a folder. Give several for several assays or "
    "studies, and name one with name=path.",
    "DATA...",
)
MODEL = File("Model", "A model.json from discover.", "MODEL")
PROTOCOL = Option(
    "How thoroughly",
    "The protocol, which sets the methods to try and the resampling: quick, standard, "
    "thorough, markov-svm, or your own TOML file.",
    "NAME|FILE",
    default="standard",
)
SELECTOR = Option(
    "Method",
    "The selection method that ranks the features, such as relieff.",
    "NAME",
    default="test",
)
METHODS = Methods(
    "Methods to compare",
    "The selection methods to compare. 'default' stands for eight classic methods for "
    "classes, or four for a quantity or survival.",
    "A,B",
    in_python="A list, or a dict by label, may also hold scikit-learn selectors, and functions of "
    "X and y that score each feature.",
)
ANALYSIS = Option(
    "Analysis",
    "A function of X and y that returns an estimate, or a scikit-learn estimator.",
    "FILE.py:FUNCTION",
    in_python="A function also gets `groups` if it has that parameter. You can also give a "
    "protocol.",
)
TARGET = Option(
    "Feature to search around",
    "The feature whose neighbours to find. By default the search is around the outcome, "
    "and without one the whole network is learnt.",
    "NAME",
)
CAUSAL_METHOD = Choice(
    "Method",
    "The search algorithm. By default it is hiton_mb around a target or outcome, and mmhc "
    "for a whole network.",
    "NAME",
    choices={
        "hiton_mb": "Markov blanket (HITON-MB)",
        "hiton_pc": "Direct neighbours (HITON-PC)",
        "mmmb": "Markov blanket (MMMB)",
        "mmpc": "Direct neighbours (MMPC)",
        "mmhc": "Whole network (MMHC)",
        "pc": "Whole network (PC)",
        "fci": "Whole network, with hidden causes (FCI)",
    },
)


@dataclass(frozen=True)
class Command:
    """A function of `omicsieve`, as the command line and the page offer it."""

    name: str
    help: str
    keywords: Any  # the group that the function takes as **options
    positional: Mapping[str, Option] = field(default_factory=dict)  # options with a parameter
    _: KW_ONLY
    arguments: Mapping[str, Option] = field(default_factory=lambda: {"cohort": DATA})
    function: str | None = None  # where its name is not the command's
    result: str | None = None  # the kind of result, where that is not the command's name
    default_out: Path | None = None  # without one, the command line requires a folder

    @property
    def options(self) -> dict[str, Option]:
        return {**self.positional, **declared(self.keywords)}


_COMMANDS = (
    Command(
        "discover",
        "Find a panel of markers, estimate its accuracy in new samples, and write a model and "
        "a report.",
        Discover,
        {"protocol": PROTOCOL},
    ),
    Command(
        "demo",
        "Run discover on a bundled, real leukaemia cohort.",
        Demo,
        {"protocol": PROTOCOL},
        arguments={},
        result="discover",
        default_out=Path("demo-result"),
    ),
    Command(
        "inspect",
        "Show how the files were read: their samples, features, scale and outcome.",
        Inspect,
    ),
    Command(
        "predict",
        "Apply a model to new samples, as CSV on stdout.",
        Applying,
        arguments={
            "model": replace(MODEL, help="A model.json, or a list of features with weights."),
            "cohort": DATA,
        },
    ),
    Command(
        "validate",
        "Test a locked model on an independent cohort.",
        Validate,
        arguments={
            "model": replace(
                MODEL,
                help="A model.json, or a list of features with signs or weights. "
                "Further .json files are other models to compare it with.",
            ),
            "cohort": DATA,
        },
    ),
    Command(
        "recalibrate",
        "Adapt a locked model to a new lab, from a few of its samples.",
        Recalibrate,
        arguments={"model": MODEL, "cohort": DATA},
    ),
    Command(
        "differential",
        "Test each feature against the outcome: effects, false discovery rates and gene sets.",
        Differential,
    ),
    Command(
        "compare",
        "Compare selection methods by overlap, biological function, stability and accuracy.",
        Compare,
        {"methods": METHODS},
    ),
    Command(
        "rank", "Rank all features with one method, as CSV on stdout.", Rank, {"method": SELECTOR}
    ),
    Command(
        "causal",
        "Find the causal structure around an outcome or target, or a whole network.",
        Causal,
        {"target": TARGET, "method": CAUSAL_METHOD},
        function="causal_structure",
    ),
    Command(
        "subtypes",
        "Find molecular subtypes where they exist, and a panel that assigns new samples to them.",
        Subtypes,
    ),
    Command(
        "audit",
        "Find over-fitting in an analysis, by running it on shuffled labels.",
        Audit,
        {"analysis": ANALYSIS},
        arguments={"X": DATA},
    ),
    Command(
        "plan",
        "From pilot data, say what more samples would bring and how many a validation needs.",
        Plan,
        {"protocol": PROTOCOL},
    ),
    Command(
        "benchmark",
        "Compare protocols, or their components, over several cohorts on the same splits.",
        Running,
        arguments={"suite": File("Suite", "A file of cohorts and protocols.", "SUITE.toml")},
    ),
)
COMMANDS = {command.name: command for command in _COMMANDS}

_FLAGS = {name: one.flag for command in _COMMANDS for name, one in command.options.items()}


def as_flag(name: str, value: object = None) -> str:
    """How the command line names an option. A keyword such as `for_` loses its underscore."""
    word = _FLAGS.get(name) or name.removesuffix("_").replace("_", "-")
    flag = f"--no-{word}" if value is False else f"--{word}"
    return flag if value is None or isinstance(value, bool) else f"{flag} {value}"
