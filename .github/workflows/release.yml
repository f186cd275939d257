name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { system: ubuntu-latest, name: linux-x86_64 }
          - { system: ubuntu-24.04-arm, name: linux-arm64 }
          - { system: macos-latest, name: macos-arm64 }
          - { system: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    env:
      NAME: runner-${{ github.ref_name }}-${{ matrix.name }}
      PROGRAM: target/wheel/runner${{ matrix.suffix }}
      RUSTUP_TOOLCHAIN: stable
      # For the workflows that `runner init` writes.
      CHESS_RUNNER_LOCATION: ${{ github.repository }}@${{ github.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: .ci/wheel
      # The install action and cargo binstall find a release by the version in Cargo.toml.
      - name: Check that the tag is the version
        run: test "$("$PROGRAM" --version)" = "runner ${GITHUB_REF_NAME#v}"
      - run: .ci/pack "$PROGRAM" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: .ci/checksums
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}

  # A job of its own, so that no build runs with the right to publish.
  pypi:
    needs: publish
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
