name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  PIP_CONSTRAINT: ${{ github.workspace }}/.github/release-tools.txt

jobs:
  # Bellrook places the cells itself, so no bitstream is built unless this nextpnr reads them back.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    outputs:
      boards: ${{ steps.names.outputs.boards }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python .github/recorded_tools.py ulx3s-85f >>"$PIP_CONSTRAINT"
      - run: make .venv/has-dev .venv/has-ecp5 .venv/has-ice40
      - run: >-
          .venv/bin/python -m pytest --thorough
          tests/boards/test_placement.py tests/boards/bitstream/test_real_tools.py
      - id: names
        run: echo "boards=$(jq -c 'keys | map(split(",")[0]) | unique' boards/bitstream/results.json)" >>"$GITHUB_OUTPUT"

  # One job for each board, as all of them would take longer than a job may.
  build:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        board: ${{ fromJSON(needs.check.outputs.boards) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python .github/recorded_tools.py ${{ matrix.board }} >>"$PIP_CONSTRAINT"
      - run: make release BOARDS=${{ matrix.board }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.board }}
          path: build/release
          overwrite: true

  # The boards that were built are attached, even if another has failed.
  attach:
    needs: [check, build]
    if: ${{ !cancelled() && needs.check.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: build/parts
      - run: make .venv/has-base
      - run: .venv/bin/python scripts/release.py build/release --join build/parts/*
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes ""
          gh release upload "$GITHUB_REF_NAME" build/release/* --clobber
