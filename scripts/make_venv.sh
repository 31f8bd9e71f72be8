#!/bin/sh
# Makes .venv with the Python that is named, or else the first suitable one on the PATH.
# A .venv of that same Python is kept. Usage: make_venv.sh [PYTHON]
set -eu

# Prints the interpreter behind a command or a virtual environment, if it is new enough.
interpreter() {
  "$1" -c 'import os, sys
if sys.version_info < (3, 14): sys.exit(1)
print(os.path.realpath(sys._base_executable))' 2>/dev/null
}

# pyenv obeys .python-version here even if it lacks that version, so it is also asked outside.
find_python() {
  for name in "$@"; do
    interpreter "$name" || (cd / && interpreter "$name") || continue
    return 0
  done
  return 1
}

if [ -n "${1:-}" ]; then
  fault="PYTHON=$1 does not run Python 3.14 or later."
else
  fault="There is no Python 3.14 or later on the PATH."
  set -- python3 python3.14 python3.15 python
fi
if ! python=$(find_python "$@"); then
  echo "$fault Install one, or name it: make demo PYTHON=/path/to/python3.14" >&2
  exit 1
fi

if [ ! -x .venv/bin/pip ] || [ "$(interpreter .venv/bin/python)" != "$python" ]; then
  echo "Making .venv with $("$python" --version)."
  "$python" -m venv --clear .venv
fi
