#!/usr/bin/env bash
# Gradescope's own harness runs on the system's python3, so the grader gets its own environment.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/fairdeal" ] || source=/autograder/source

install_packages() {
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y "$@"
}

if [ -s "$source/system-packages" ]; then
  install_packages $(cat "$source/system-packages")
fi

tools="$source/tools"
if ! python3 -m venv "$tools"; then
  install_packages python3 python3-venv
  python3 -m venv --clear "$tools"
fi
# The image's pip may be too old to run on the instructor's Python.
"$tools/bin/python" -m pip install --quiet --upgrade pip uv

# uv downloads the instructor's version of Python, unless the image has it.
UV_PYTHON_INSTALL_DIR="$source/python" "$tools/bin/uv" venv --clear --no-project \
  --python "$(cat "$source/python-version")" "$source/venv"
"$tools/bin/python" -m pip --python "$source/venv/bin/python" install --quiet \
  --requirement "$source/fairdeal/requirements.txt"
rm -rf "$tools"
