"""One declaration serves Python, the command line and the page."""

import ast
import inspect
import pickle
import re

import pytest
import typer

import omicsieve as sv
from omicsieve.app.form_options import as_label
from omicsieve.cli.commands import command_line
from omicsieve.errors import option, worded
from omicsieve.options.commands import COMMANDS, as_flag
from omicsieve.runtime.workers import Workers
from tests.support import ROOT

SOURCE = ROOT / "src/omicsieve"
every_command = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


@every_command
def test_each_command_is_a_function_with_its_options_as_keywords(command):
    function = getattr(sv, command.function or command.name)
    keywords = inspect.signature(function).parameters
    shown = typer.main.get_command(command_line()).commands[command.name].params
    flags = [one for one in shown if one.param_type_name == "option" and not one.hidden]
    assert flags
    for flag in flags:
        assert flag.opts == [as_flag(flag.name)]
        if flag.name != "out" and not flag.multiple:
            assert flag.default == keywords[flag.name].default
        assert flag.name in keywords
    python_only = keywords.keys() - {one.name for one in flags} - command.arguments.keys()
    assert python_only <= {
        *("checkpoints", "correlation_test", "adjusted_df", "y", "groups"),
        *("protocols", "components", "estimator"),  # A suite file states these.
    }


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("discover", "max_size", 0),
        ("discover", "prevalence", 1.0),
        ("discover", "integration", "votes"),
        ("compare", "fraction", 0.05),
        ("causal", "alpha", 2.0),
        ("plan", "interval_width", 0.0),
        ("inspect", "layout", "sideways"),
    ],
)
def test_both_fronts_refuse_a_value_alike_before_reading(cli, tmp_path, command, name, value):
    with pytest.raises(sv.InputError) as refusal:
        getattr(sv, COMMANDS[command].function or command)("absent.csv", **{name: value})
    assert refusal.value.about == name
    assert "--" not in str(refusal.value)
    out = ["--out", tmp_path / "out"] * (command != "inspect")
    said = cli(command, "absent.csv", as_flag(name), value, *out).err
    assert said == f"Error: {str(refusal.value).replace(f'`{name}`', as_flag(name))}\n"


def test_a_misspelt_keyword_is_named():
    with pytest.raises(sv.InputError, match=r"no option 'maxsize'. Did you mean 'max_size'"):
        sv.discover("absent.csv", maxsize=3)


def test_each_front_names_an_option_in_its_own_way():
    assert option("max_size", 5) == "`max_size=5`"
    assert worded(as_flag, option, "max_size", 5) == "--max-size 5"
    assert worded(as_flag, option, "symmetry", False) == "--no-symmetry"
    assert worded(as_flag, option, "for_") == "--for"
    assert worded(as_label, option, "max_size") == "“Most markers”"


def test_a_users_text_is_never_taken_for_an_option(cli, write):
    table = write("sample,g,class\na,1,x\nb,2,y\nc,3,x\n")
    name = "`max_size` --top"
    assert repr(name) in cli("inspect", table, f"--outcome={name}").err


def _refuse(_, task):
    raise sv.InputError(f"Raise {option('max_size')}.", about="max_size")


def test_an_error_keeps_its_option_and_wording_across_workers():
    with pytest.raises(sv.InputError, match="Raise --max-size") as refusal:
        worded(as_flag, Workers(2).map, _refuse, None, range(4), "Tasks")
    assert pickle.loads(pickle.dumps(refusal.value)).about == "max_size"


def _trees():
    return {path: ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}


def test_no_message_spells_out_a_flag():
    """The command line may, and so may the page where it writes a command."""
    found = []
    for path, tree in _trees().items():
        if path.parent.name == "cli" or path.name in ("runs.py", "runner.py"):
            continue
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        found += [
            (path.name, node.value)
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and node not in docstrings
            if re.search(r"(?<![-\w])--(?!no-$|make-bed)[a-z]", str(node.value))
        ]
    assert found == []


def test_messages_name_only_declared_options_and_never_on_import():
    declared = {name for one in COMMANDS.values() for name in one.options} | {
        "data",
        "port",
        "folder",
    }
    for path, tree in _trees().items():
        functions = (one for one in ast.walk(tree) if isinstance(one, ast.FunctionDef | ast.Lambda))
        deferred = {node for function in functions for node in ast.walk(function)}
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            named = [keyword.value for keyword in node.keywords if keyword.arg == "about"]
            if getattr(node.func, "id", "") == "option":
                assert node in deferred, path
                named.append(node.args[0])
            if getattr(node.func, "id", "") in ("option", "InputError"):
                assert {one.value for one in named if isinstance(one, ast.Constant)} <= declared, (
                    path
                )
