# Builds and tests a tagged release, and attaches its files to a draft. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, since the program needs at least the glibc that it was built with.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - name: Keep links and line ends as they are
        run: git config --global core.symlinks true && git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: cargo test --locked --all-features --package toolgate-shell --package toolgate-core --package toolgate-session --package toolgate-sandbox
      - run: cargo xtask verify-dist program
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.runner }}
          path: target/dist/

  libraries:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install --yes postgresql pgbouncer
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --target wasm32-unknown-unknown
      - run: .ci/run
      - run: cargo xtask verify-dist crates npm wheel
      - run: cargo xtask dist crates npm wheel
      - uses: actions/upload-artifact@v4
        with:
          name: libraries
          path: target/dist/

  draft:
    if: github.ref_type == 'tag'
    needs: [program, libraries]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: artifacts
      - name: Gather the files, and their checksums
        run: |
          mkdir dist
          # Every platform has packed the same launcher.
          for file in artifacts/*/*; do cp "$file" dist/; done
          cd dist
          sha256sum -- * > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
