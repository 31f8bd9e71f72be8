"""Starts and stops the page's child processes."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any


def start(
    module: str,
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    **streams: Any,
) -> subprocess.Popen[bytes]:
    """Run a module of this Python in a process group of its own. -P imports nothing from there."""
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", module, *arguments],
        cwd=folder,
        env={**os.environ, **(environment or {})},
        start_new_session=True,
        **streams,
    )


def kill(pid: int) -> None:
    """Its workers end with it. A run needs no warning: its journal is made to survive a kill."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)
