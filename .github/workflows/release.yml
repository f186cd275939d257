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
          # An older Ubuntu, so that the program runs with an older C library too.
          - { system: ubuntu-22.04, name: linux-x86_64 }
          - { system: ubuntu-22.04-arm, name: linux-arm64 }
          - { system: macos-latest, name: macos-arm64 }
          # It then needs no Visual C++ runtime.
          - { system: windows-latest, name: windows-x86_64, suffix: .exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    env:
      NAME: runner-${{ github.ref_name }}-${{ matrix.name }}
      PROGRAM: target/release/runner${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: cargo +stable build --locked --release
      - name: Play a match
        run: |
          "$PROGRAM" match --games 20 --out "$RUNNER_TEMP/match"
      - run: .ci/pack "$PROGRAM" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum runner-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes runner-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
