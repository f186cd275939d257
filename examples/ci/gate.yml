# Copy to .github/workflows/gate.yml. Replace OWNER/REPOSITORY and COMMIT with the location of runner.
name: Gate
on: pull_request
jobs:
  gate:
    permissions: { contents: read, pull-requests: write }
    uses: OWNER/REPOSITORY/.github/workflows/gate.yml@COMMIT
    with:
      shards: 10
      max-time: 60m
