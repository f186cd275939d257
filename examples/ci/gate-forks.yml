# Writes the gate's comment on pull requests from forks, whose own token cannot. Copy to .github/workflows/gate-forks.yml
# on the default branch. Replace OWNER/REPOSITORY and COMMIT with the location of runner.
name: Gate comment
on:
  workflow_run:
    workflows: [Gate]
    types: [completed]
jobs:
  comment:
    permissions: { actions: read, contents: read, pull-requests: write }
    uses: OWNER/REPOSITORY/.github/workflows/gate-comment.yml@COMMIT
