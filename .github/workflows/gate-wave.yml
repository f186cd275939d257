# One wave of gate.yml: the shards play, and one job merges their games.
name: Wave

on:
  workflow_call:
    inputs:
      state:
        description: The output `state` of the job before
        type: string
        required: true
    outputs:
      # One output for every outcome, since an output that a re-run leaves empty keeps its earlier value.
      state:
        description: The plan of the next wave if its status is `playing`, and otherwise the result
        value: ${{ jobs.merge.outputs.state }}

permissions: {}

jobs:
  progress:
    if: github.event.pull_request.head.repo.full_name == github.repository
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-comment.yml
    with:
      name: ${{ fromJSON(inputs.state).name }}
      state: ${{ inputs.state }}

  shard:
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(inputs.state).shards }}
    runs-on: ${{ fromJSON(inputs.state).runs_on }}
    permissions: {}
    continue-on-error: true
    steps:
      - name: Clear what an earlier job left on this machine
        run: rm -rf tools run cached parts
      - uses: actions/download-artifact@v8
        with:
          name: ${{ fromJSON(inputs.state).name }}-tools
          path: tools
      - uses: actions/download-artifact@v8
        with:
          name: ${{ fromJSON(inputs.state).name }}-run
          path: run
      # The limit is on the step, so that the job lives to upload what a stuck shard has played. The merge reports failures.
      - name: Play
        continue-on-error: true
        timeout-minutes: ${{ fromJSON(inputs.state).timeout_minutes }}
        env:
          STATE: ${{ inputs.state }}
          SHARD: ${{ matrix.shard }}
        run: exec python3 tools/gate.py shard
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ fromJSON(inputs.state).name }}-part-${{ fromJSON(inputs.state).wave }}-${{ matrix.shard }}-${{ github.run_attempt }}
          path: parts
          if-no-files-found: ignore
          retention-days: 1

  # It runs in a cancelled run too, or cancelling would be a way to throw bad games away.
  merge:
    needs: shard
    if: always()
    runs-on: ${{ fromJSON(inputs.state).runs_on }}
    permissions: {}
    timeout-minutes: 20
    outputs:
      state: ${{ steps.gate.outputs.state }}
    steps:
      - name: Clear what an earlier job left on this machine
        run: rm -rf tools run cached parts
      - uses: actions/download-artifact@v8
        with:
          name: ${{ fromJSON(inputs.state).name }}-tools
          path: tools
      # Either copy of the run will do. The cache is ahead if a later workflow run has gone on with the test.
      - id: download
        uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: ${{ fromJSON(inputs.state).name }}-run
          path: run
      - if: steps.download.outcome != 'success'
        name: Drop an incomplete download
        run: rm -rf run
      - uses: actions/cache/restore@v6
        with:
          path: cached
          key: ${{ fromJSON(inputs.state).key }}
          restore-keys: ${{ fromJSON(inputs.state).key }}
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          pattern: ${{ fromJSON(inputs.state).name }}-part-${{ fromJSON(inputs.state).wave }}-*
          path: parts
          merge-multiple: true

      - id: gate
        name: Merge
        env:
          STATE: ${{ inputs.state }}
        run: python3 tools/gate.py merge
      - if: always() && steps.gate.outputs.save
        uses: actions/cache/save@v6
        with:
          path: cached
          key: ${{ steps.gate.outputs.save }}
      - if: always() && steps.gate.outputs.save
        uses: actions/upload-artifact@v7
        with:
          name: ${{ fromJSON(inputs.state).name }}-run
          path: run
          include-hidden-files: true
          overwrite: true
          retention-days: 7
