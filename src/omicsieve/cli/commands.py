"""Makes a command of each declaration in `options.commands`."""

import sys
from collections.abc import Mapping
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

import omicsieve
from omicsieve.cli.page import open_page
from omicsieve.options.commands import COMMANDS, Command, as_flag
from omicsieve.options.groups import declared
from omicsieve.options.kinds import Flag, Option
from omicsieve.options.shared import Running
from omicsieve.runtime.inputs import forget_inputs
from omicsieve.runtime.progress import note

# Every command accepts these, unlisted where they change nothing, so that scripts can be uniform.
_ALWAYS_ACCEPTED = ("seed", "jobs", "scheduler", "overwrite")


def command_line(wanted: str | None = None) -> typer.Typer:
    """Each command takes time to make, so if `wanted` names one, the others are left out."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for command in [COMMANDS[wanted]] if wanted in COMMANDS else COMMANDS.values():
        _register(app, command)
    app.command("app")(open_page)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"omicsieve {omicsieve.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find a short marker panel, with an accuracy figure that holds in new patients."""


def _argument(name: str, option: Option) -> Parameter:
    argument = typer.Argument(metavar=option.metavar, help=option.help)
    annotation = Annotated[option.text_type, argument]  # type: ignore[name-defined]
    return Parameter(name.lower(), Parameter.KEYWORD_ONLY, annotation=annotation)


def _option(name: str, option: Option, default: Any, hidden: bool = False) -> Parameter:
    negatable = isinstance(option, Flag) and option.default is not False
    flags = as_flag(name) + (f"/{as_flag(name, False)}" if negatable else "")
    settings = typer.Option(
        flags,
        metavar=option.metavar,
        help=option.described,
        rich_help_panel=option.section,
        hidden=hidden,
    )
    default = None if isinstance(default, tuple) else default
    annotation = Annotated[option.text_type | None, settings]  # type: ignore[name-defined]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _register(app: typer.Typer, command: Command) -> None:
    def callback(**given: Any) -> None:
        _run(command, given)

    options = {name: one for name, one in command.options.items() if one.on_command_line}
    defaults = {"out": command.default_out or Parameter.empty}
    parameters = [
        *(_argument(name, one) for name, one in command.arguments.items()),
        *(_option(name, one, defaults.get(name, one.default)) for name, one in options.items()),
        *(
            _option(name, declared(Running)[name], None, hidden=True)
            for name in _ALWAYS_ACCEPTED
            if name not in options
        ),
    ]
    callback.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(command.name, help=command.help)(callback)


def _run(command: Command, given: Mapping[str, Any]) -> None:
    forget_inputs()
    options = {
        name: one.from_text(given[name])
        for name, one in command.options.items()
        if given.get(name) is not None
    }
    if "out" in options:
        from omicsieve.runtime.workers import Workers

        # The workers' imports then run beside this process's own.
        workers = Workers(options.get("jobs"), options.get("scheduler"))
        workers.start(f"omicsieve.api.{command.result or command.name}")
    arguments = {name: given[name.lower()] for name in command.arguments}
    if command.name == "validate":
        rivals = [item for item in given["cohort"] if item.lower().endswith(".json")]
        arguments["model"] = [given["model"], *rivals]
        arguments["cohort"] = [item for item in given["cohort"] if item not in rivals]
    result = getattr(omicsieve, command.function or command.name)(**arguments, **options)
    if "out" in options:
        print(result.verdict)
        if caution := getattr(result, "caution", None):
            print(caution)
        note(f"Report: {options['out'] / 'report.html'}")
    elif isinstance(result, list):
        print("\n".join(result))
    else:
        from omicsieve.runtime.spreadsheet import write_csv

        write_csv(result, sys.stdout)
