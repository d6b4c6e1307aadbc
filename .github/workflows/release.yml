# A tag such as v1.2.3 makes a draft release. A run by hand only leaves the archives as its artifact.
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

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old Linux, as what it builds needs its glibc or a later one.
          - { runner: ubuntu-22.04, parts: "command,library,godot,dotnet,web" }
          - { runner: ubuntu-22.04-arm, parts: "command,library,godot,dotnet" }
          - { runner: windows-2022, parts: "command,library,godot,dotnet" }
          - { runner: macos-15, parts: "command,library,godot,dotnet" }
          - { runner: macos-15-intel, parts: "command,library,godot,dotnet" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - name: Keep the line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 8.0.x
      - uses: actions/setup-node@v4
        if: contains(matrix.parts, 'web')
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        if: contains(matrix.parts, 'web')
        with:
          init-shell: none
      - run: scripts/package --parts ${{ matrix.parts }} archives
      - name: Render the demos
        run: |
          mkdir renders
          for timeline in soundbanks/*/demo.timeline; do
            demo=${timeline%/*}
            target/release/dalsegno render "$demo" --timeline "$timeline" -o "renders/${demo##*/}.wav"
          done
          cmake -E sha256sum renders/*.wav
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: archives
          if-no-files-found: error

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: systems
      - run: scripts/merge-packages release systems/*
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag --generate-notes
