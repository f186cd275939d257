# Writes the gate's comment on a pull request. gate.yml calls it, and so does examples/ci/gate-forks.yml.
#
# This is the only job whose token can write. It runs one script from a fresh checkout of this repository, uses no cache,
# and takes only text from the other jobs. Its permissions are those that the calling job gives it.
name: Comment

on:
  workflow_call:
    inputs:
      name:
        description: The name of the gate
        type: string
        default: gate
      state:
        description: What to say, as gate.py gives it. After a workflow_run event it comes from that run's artifact
        type: string

jobs:
  write:
    if: >-
      github.event_name == 'pull_request' || github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    # Never a self-hosted machine, where code under test may have run.
    runs-on: ubuntu-latest
    timeout-minutes: 5
    # A gate does not fail for want of a comment.
    continue-on-error: ${{ github.event_name == 'pull_request' }}
    steps:
      # Given no repository, checkout would take the caller's. It refuses `unknown`.
      - uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository || 'unknown' }}
          ref: ${{ job.workflow_sha }}
          path: source
          sparse-checkout: .github/scripts
          persist-credentials: false
      - name: Write the comment
        env:
          NAME: ${{ inputs.name }}
          STATE: ${{ inputs.state }}
          GITHUB_TOKEN: ${{ github.token }}
        run: python3 source/.github/scripts/comment.py
