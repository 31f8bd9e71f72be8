"""What an install asks for on each platform, and that warnings fail the tests."""

import tomllib
import warnings

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("python", "platform", "without_wheel"),
    [
        ("3.14", "linux", set()),
        ("3.14", "win32", {"cyvcf2"}),
        ("3.15", "linux", {"anndata", "cyvcf2"}),  # anndata needs h5py
    ],
)
def test_the_extras_ask_only_for_libraries_that_have_a_wheel(python, platform, without_wheel):
    machine = {"python_version": python, "sys_platform": platform}
    asked = {
        requirement.name
        for extra in PROJECT["optional-dependencies"].values()
        for requirement in map(Requirement, extra)
        if not requirement.marker or requirement.marker.evaluate(machine)
    }
    assert {"anndata", "bed-reader", "cyvcf2"} - asked == without_wheel
    assert not (python == "3.15" and "h5py" in asked)


@pytest.mark.parametrize("category", [RuntimeWarning, DeprecationWarning, FutureWarning])
def test_a_warning_fails_a_test(category):
    with pytest.raises(category):
        warnings.warn("an example", category, stacklevel=1)
