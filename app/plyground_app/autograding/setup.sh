#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to build the image.
set -euo pipefail
umask 022
cd /autograder/source

if ! python3 -m pip --version; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip
fi
python3 -m pip install --no-cache-dir --target /opt/plyground/tools uv

# The pinned packages are for the instructor's version of Python. uv takes the system's if it is
# that version, and otherwise downloads it. Ubuntu 22.04's python3.11 is only a release candidate.
export UV_PYTHON_INSTALL_DIR=/opt/plyground/python UV_NO_CACHE=1
uv=/opt/plyground/tools/bin/uv
$uv venv --python @PYTHON@ /opt/plyground/venv
$uv pip install --python /opt/plyground/venv --compile-bytecode --requirement requirements.txt

XDG_DATA_HOME=$PWD/data /opt/plyground/venv/bin/python -P -m plyground_app.autograding check
