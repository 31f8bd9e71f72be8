import os
import shutil
import subprocess
import sys

from tests.support import ROOT


def test_kernels_run_where_no_folder_can_hold_their_cache(tmp_path):
    """Files stand where the folders would go, which stops root too."""
    package = tmp_path / "omicsieve"
    shutil.copytree(ROOT / "src/omicsieve", package, ignore=shutil.ignore_patterns("__pycache__"))
    for marker in list(package.rglob("__init__.py")):
        marker.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "PYTHONPATH": str(tmp_path)}
    code = (
        "import logging, numpy; logging.basicConfig(level='INFO')\n"
        "from omicsieve.stats.columns import constant_columns\n"
        "print(constant_columns(numpy.array([[1., 1.], [1., 2.]]), numpy.arange(2)).tolist())"
    )
    command = [sys.executable, "-c", code]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.stdout == "[True, False]\n", run.stderr
    assert "NUMBA_CACHE_DIR" in run.stderr
