# Replace OWNER/REPOSITORY@COMMIT with the location of runner. In Cargo.toml, name the same place with
# `git =` and `rev =` instead of `path =`.
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: OWNER/REPOSITORY@COMMIT
        with:
          sprt: fit
          max-time: 45m
