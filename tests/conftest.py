import functools
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED, Outcome

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _signals_reach_children():
    """Under nohup or in the background they are ignored, and child processes would inherit that."""
    for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps parsed and downloaded ontologies out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMICSIEVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts, files and reference values beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the folder ../shared of real data and reference values")
    return SHARED


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process, and returns its exit code, stdout and stderr."""
    from omicsieve.cli import main

    def run(*arguments):
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes under a name, and returns the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def dask_client():
    """Connects to a Dask cluster with the given settings, all of it on free loopback ports.

    Even without a dashboard a scheduler listens on port 8787, which another test may hold.
    """
    distributed = pytest.importorskip("distributed")
    return functools.partial(
        distributed.Client, host="tcp://127.0.0.1", dashboard_address="127.0.0.1:0"
    )
