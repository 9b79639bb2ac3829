name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest # It has Chromium, Docker, Firefox, g++, Go, npm and PostgreSQL.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: sudo apt-get update && sudo apt-get install -y gnugo graphviz stockfish
      - run: go install github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.3 && echo ~/go/bin >> "$GITHUB_PATH"
      - run: npm install --prefix examples/node && npm install --prefix tests/web
      - run: make lint test test-slow test-install test-compose

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install -c constraints.txt -e '.[dev]'
      - run: CI= PYTHONUTF8=1 pytest --numprocesses auto # A test that lacks an outside program skips.
