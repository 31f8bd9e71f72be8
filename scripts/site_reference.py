"""A Sphinx extension that writes a page for each command and each public Python name.

It imports the package, because the options reach signatures and docstrings only then.
"""

import inspect
import re
from itertools import groupby
from typing import get_args

import typer.main
from pydantic import BaseModel
from sphinx.util.typing import stringify_annotation

import omicsieve
from omicsieve.api.model import SignatureModel
from omicsieve.api.results import Result
from omicsieve.cli.commands import command_line
from omicsieve.options.commands import COMMANDS
from omicsieve.options.groups import declared
from omicsieve.options.shared import Reading
from omicsieve.studies.summary import Summary
from scripts.site_navigation import GENERATED, ROOT, navigation, toctree, write_generated

READING = declared(Reading)
(READING_SECTION,) = {option.section for option in READING.values()}
SUBCOMMANDS = typer.main.get_command(command_line()).commands
PUBLIC = {name: getattr(omicsieve, name) for name in omicsieve.__all__}

# What a user does with these is shown. Their other members are for the package's own use.
MEMBERS = {
    "Cohort": (),
    "InputError": (),
    "SignatureModel": ("signature", "predict", "save", "read"),
    "Result": ("figures", "save"),
}


def _plain(text):
    """Help text is not Markdown."""
    return re.sub(r"([\\`*_<>\[\]|])", r"\\\1", text)


def _table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _is_argument(parameter):
    return parameter.param_type_name == "argument"


def _spelling(parameter):
    if _is_argument(parameter):
        return parameter.metavar
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or 'N'}"


def _definitions(parameters):
    entries = []
    for parameter in parameters:
        text = _plain(parameter.help)
        if parameter.required and not _is_argument(parameter):
            text += " This option is required."
        elif parameter.default is True:
            text += " It is on by default."
        elif parameter.default is not None and parameter.default is not False:
            text += f" The default is `{parameter.default}`."
        if parameter.multiple:
            text += " It may be repeated."
        entries.append(f"`{_spelling(parameter)}`\n: {text}")
    return "\n\n".join(entries)


def _sections(command):
    """The command's listed parameters under their headings, with its own ones first."""

    def heading(parameter):
        return "Arguments" if _is_argument(parameter) else parameter.rich_help_panel or "Options"

    def place(parameter):
        return (
            heading(parameter) != "Arguments",
            heading(parameter) != "Options",
            heading(parameter),
        )

    listed = sorted((one for one in command.params if not one.hidden), key=place)
    return {title: list(group) for title, group in groupby(listed, heading)}


def _pages_that_run(name):
    """Links to the pages of the manual that have an example of the command."""
    return [
        f"[{title}](../../{path.removeprefix('docs/')})"
        for pages in navigation().values()
        for title, path in pages
        if path.startswith("docs/")
        and re.search(rf"^omicsieve {name}\b", (ROOT / path).read_text("utf-8"), re.M)
    ]


def command_page(name):
    command = SUBCOMMANDS[name]
    required = " ".join(_spelling(one) for one in command.params if one.required)
    usage = " ".join(filter(None, ["omicsieve", name, required, "[OPTIONS]"]))
    parts = [f"# omicsieve {name}", _plain(command.help), f"```text\n{usage}\n```"]
    if name in COMMANDS:
        parts.append(
            f"In Python, this is {{py:func}}`omicsieve.{COMMANDS[name].function or name}`."
        )
    if guides := _pages_that_run(name):
        parts.append(f"For examples, see: {'; '.join(guides)}.")
    for title, parameters in _sections(command).items():
        parts.append(f"## {title}")
        if title == READING_SECTION:
            flags = ", ".join(f"`{one.opts[0]}`" for one in parameters)
            parts.append(f"The [reading options](../../commands.md#reading-options): {flags}.")
        else:
            parts.append(_definitions(parameters))
    return "\n\n".join(parts) + "\n"


def commands_overview():
    rows = [
        (f"[`{name}`]({GENERATED}/commands/{name}.md)", _plain(command.help))
        for name, command in SUBCOMMANDS.items()
    ]
    return "\n\n".join(
        [
            "## All commands",
            _table(("Command", "What it does"), rows),
            "## Reading options",
            "Every command that reads a cohort takes these. [Formats](formats.md) has the rules.",
            _definitions(_sections(SUBCOMMANDS["inspect"])[READING_SECTION]),
            toctree(f"{name} <{GENERATED}/commands/{name}>" for name in SUBCOMMANDS),
        ]
    )


def _own_members(cls):
    """The public methods and properties that this package defines, and not scikit-learn."""
    if cls.__name__ in MEMBERS:
        return MEMBERS[cls.__name__]
    if issubclass(cls, Result):
        return [name for name, one in vars(cls).items() if isinstance(one, property)]
    return [
        name
        for name, method in inspect.getmembers(cls, inspect.isfunction)
        if name[0] != "_" and method.__module__.startswith("omicsieve.")
    ]


def _class_entry(cls, path):
    lines = [f".. autoclass:: {path}"]
    for name in _own_members(cls):
        kind = "property" if isinstance(getattr(cls, name), property) else "method"
        lines.append(f"   .. auto{kind}:: {name}")
    return "\n\n".join(lines)


def _titled(title, *parts):
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *parts]) + "\n"


def name_page(name):
    public, path = PUBLIC[name], f"omicsieve.{name}"
    entry = _class_entry(public, path) if inspect.isclass(public) else f".. autofunction:: {path}"
    return _titled(name, ".. currentmodule:: omicsieve", entry)


def _descendants(cls):
    """Its subclasses in the package itself, by name."""
    found = {one for child in cls.__subclasses__() for one in (child, *_descendants(child))}
    own = [one for one in found if one.__module__.startswith("omicsieve.")]
    return sorted(own, key=lambda one: one.__name__)


def results_page():
    classes = [Result, *_descendants(Result), SignatureModel]
    entries = [_class_entry(cls, f"{cls.__module__}::{cls.__name__}") for cls in classes]
    introduction = (
        "The functions return these objects, and you do not create them yourself. Each result "
        "also has the :doc:`keys of its result.json <keys>` as attributes."
    )
    return _titled("Results and models", introduction, *entries)


def _nested_fields(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return list(annotation.model_fields)
    return [name for part in get_args(annotation) for name in _nested_fields(part)]


def _key_rows(fields):
    for name, field in fields.items():
        kind = re.sub(r"~?(\w+\.)+", "", stringify_annotation(field.annotation))
        inner = ", ".join(f"`{key}`" for key in _nested_fields(field.annotation))
        yield f"`{name}`", _plain(kind), inner


def keys_page():
    header, shared = ("Key", "Type", "Its own keys"), Summary.model_fields
    parts = ["# Keys of result.json", "## Every result", _table(header, _key_rows(shared))]
    for summary in _descendants(Summary):
        own = {name: one for name, one in summary.model_fields.items() if name not in shared}
        kind = summary.model_fields["kind"].default
        title = summary.__name__.removesuffix("Summary")
        parts += [f"## {title}", f"Its `kind` is `{kind}`.", _table(header, _key_rows(own))]
    return "\n\n".join(parts) + "\n"


def python_overview():
    parts = []
    for title, is_class in {"Functions": False, "Classes": True}.items():
        rows = [
            (
                f"{{py:obj}}`~omicsieve.{name}`",
                " ".join(inspect.getdoc(one).split("\n\n")[0].split()),
            )
            for name, one in PUBLIC.items()
            if inspect.isclass(one) == is_class
        ]
        parts += [f"## {title}", _table(("Name", "What it does"), rows)]
    folder = f"{GENERATED}/python"
    parts += [
        "## What the functions return",
        f"See [Results and models]({folder}/results.rst) and "
        f"[Keys of result.json]({folder}/keys.md).",
        toctree(f"{folder}/{page}" for page in [*PUBLIC, "results", "keys"]),
    ]
    return "\n\n".join(parts)


def _write_pages(app):
    for name in SUBCOMMANDS:
        write_generated(app, f"commands/{name}.md", command_page(name))
    for name in PUBLIC:
        write_generated(app, f"python/{name}.rst", name_page(name))
    write_generated(app, "python/results.rst", results_page())
    write_generated(app, "python/keys.md", keys_page())


def _add_overview(app, document, source):
    if overview := {"commands": commands_overview, "api": python_overview}.get(document):
        source[0] += f"\n{overview()}"


def _shares_reading_options(function):
    """`read` describes them, and the other functions refer to it."""
    return (
        inspect.isfunction(function)
        and function is not omicsieve.read
        and READING.keys() <= inspect.signature(function).parameters.keys()
    )


def _shorten_signature(app, what, name, documented, options, signature, returned):
    if inspect.isclass(documented) and name.count(".") > 1:
        return "", None  # Users do not create results.
    if not inspect.isfunction(documented):
        return None
    whole = inspect.signature(documented)
    kept = [one.replace(annotation=one.empty) for one in whole.parameters.values()]
    if _shares_reading_options(documented):
        kept = [one for one in kept if one.name not in READING]
        kept.append(inspect.Parameter("reading", inspect.Parameter.VAR_KEYWORD))
    kept = [one for one in kept if one.name != "self"]
    result = whole.return_annotation
    is_ours = inspect.isclass(result) and result.__module__.startswith("omicsieve.")
    return str(inspect.Signature(kept)), stringify_annotation(result, "smart") if is_ours else None


def _shorten_docstring(app, what, name, documented, options, lines):
    if _shares_reading_options(documented):
        text = re.sub(
            rf"^    ({'|'.join(READING)}): .*\n( {{8}}.*\n)*", "", "\n".join(lines), flags=re.M
        )
        keywords = ", ".join(f"``{keyword}``" for keyword in READING)
        entry = f"    **reading: The options of `omicsieve.read`: {keywords}.\n"
        lines[:] = re.sub(r"^Args:\n(.+\n)*", lambda args: args[0] + entry, text, flags=re.M).split(
            "\n"
        )


def setup(app):
    app.connect("builder-inited", _write_pages)
    app.connect("source-read", _add_overview)
    app.connect("autodoc-process-signature", _shorten_signature)
    app.connect("autodoc-process-docstring", _shorten_docstring, priority=100)  # before Napoleon
    return {"parallel_read_safe": True}
