# Runs `runner gate` on many jobs at once. docs/ci.md is the manual.
name: Gate

on:
  workflow_call:
    inputs:
      shards:
        description: The number of jobs that play at once
        type: number
        default: 10
      max-time:
        description: The time for the whole test, builds included, such as 45m or 2h
        type: string
        default: 60m
      sprt:
        description: The SPRT bounds, as ELO0,ELO1. Bounds such as 0,5 require a gain. Or fit, together with games
        type: string
      preset:
        description: stc, ltc, or a preset of the base's runner.toml
        type: string
      tc:
        description: A time control, such as 2+0.02, in place of the limit that the gate would choose
        type: string
      nodes:
        description: A node limit per move, in place of the limit that the gate would choose
        type: string
      games:
        description: The most games to play
        type: string
      config:
        description: A TOML file in the repository, whose settings override those of the base's runner.toml
        type: string
      base:
        description: >-
          The revision to compare with; by default the first parent of the pull request's merge commit, or the
          commit before the push
        type: string
      build:
        description: The command that builds the engine. By default it comes from runner.toml, Cargo.toml or a makefile
        type: string
      bin:
        description: The path of the built engine, if the build makes several programs
        type: string
      runs-on:
        description: The label of the Linux machines that build and play
        type: string
        default: ubuntu-latest
      name:
        description: Tells the comments and artifacts of several gates apart. Letters, digits and underscores
        type: string
        default: gate

permissions: {}

# Two runs of one pull request would play the same games twice. A cancelled run keeps its games for the next.
concurrency:
  group: runner-${{ inputs.name }}-${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  prepare:
    runs-on: ${{ inputs.runs-on }}
    permissions: { contents: read }
    outputs:
      state: ${{ steps.gate.outputs.state || steps.identify.outputs.state }}
    env:
      INPUTS: ${{ toJSON(inputs) }}
    steps:
      - id: start
        name: Start the clock
        run: echo "time=$(date +%s)" >> "$GITHUB_OUTPUT"
      - name: Clear what an earlier job left on this machine
        run: rm -rf tools run cached parts

      # Given no repository, checkout would take the caller's. It refuses `unknown`.
      - uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository || 'unknown' }}
          ref: ${{ job.workflow_sha }}
          path: source
          persist-credentials: false
      - id: install
        uses: ./source/install
        with:
          repository: ${{ job.workflow_repository }}

      # The other jobs take runner from here, so that it is built at most once. None of them has a token that can write.
      - name: Gather the tools
        env:
          PROGRAM: ${{ steps.install.outputs.program }}
        run: mkdir tools && cp "$PROGRAM" source/.github/scripts/*.py tools
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}-tools
          path: tools
          overwrite: true
          retention-days: 7

      - uses: actions/checkout@v7
        with:
          path: engine
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - id: identify
        name: Identify the test
        run: python3 tools/gate.py identify
      - uses: actions/cache/restore@v6
        with:
          path: cached
          key: ${{ steps.identify.outputs.key }}
          restore-keys: ${{ steps.identify.outputs.key }}

      - id: gate
        name: Build, and take the first look
        env:
          KEY: ${{ steps.identify.outputs.key }}
          STARTED: ${{ steps.start.outputs.time }}
        run: python3 tools/gate.py prepare
      - if: ${{ !cancelled() && steps.gate.outputs.save }}
        uses: actions/cache/save@v6
        with:
          path: cached
          key: ${{ steps.gate.outputs.save }}
      - if: ${{ !cancelled() && steps.gate.outputs.save }}
        uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}-run
          path: run
          include-hidden-files: true
          overwrite: true
          retention-days: 7

  # A workflow cannot loop. WAVES in gate.py is the number of these jobs.
  wave-1:
    needs: prepare
    if: ${{ !cancelled() && fromJSON(needs.prepare.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.prepare.outputs.state }}" }
  wave-2:
    needs: wave-1
    if: ${{ !cancelled() && fromJSON(needs.wave-1.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-1.outputs.state }}" }
  wave-3:
    needs: wave-2
    if: ${{ !cancelled() && fromJSON(needs.wave-2.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-2.outputs.state }}" }
  wave-4:
    needs: wave-3
    if: ${{ !cancelled() && fromJSON(needs.wave-3.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-3.outputs.state }}" }
  wave-5:
    needs: wave-4
    if: ${{ !cancelled() && fromJSON(needs.wave-4.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-4.outputs.state }}" }
  wave-6:
    needs: wave-5
    if: ${{ !cancelled() && fromJSON(needs.wave-5.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-5.outputs.state }}" }
  wave-7:
    needs: wave-6
    if: ${{ !cancelled() && fromJSON(needs.wave-6.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-6.outputs.state }}" }
  wave-8:
    needs: wave-7
    if: ${{ !cancelled() && fromJSON(needs.wave-7.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-7.outputs.state }}" }
  wave-9:
    needs: wave-8
    if: ${{ !cancelled() && fromJSON(needs.wave-8.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-8.outputs.state }}" }
  wave-10:
    needs: wave-9
    if: ${{ !cancelled() && fromJSON(needs.wave-9.outputs.state || '{}').status == 'playing' }}
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-wave.yml
    with: { state: "${{ needs.wave-9.outputs.state }}" }

  # The check to require. GitHub counts a skipped check as passed, so this job runs whatever became of the others.
  verdict:
    needs: [prepare, wave-1, wave-2, wave-3, wave-4, wave-5, wave-6, wave-7, wave-8, wave-9, wave-10]
    if: always()
    runs-on: ubuntu-latest
    permissions: {}
    timeout-minutes: 15
    outputs:
      state: ${{ steps.verdict.outputs.state }}
    env:
      NAME: ${{ inputs.name }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.name }}-tools
          path: tools
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: ${{ inputs.name }}-run
          path: run
      - id: name
        name: Name the report
        continue-on-error: true
        run: cp run/report.html "$NAME-report.html"
      - id: report
        if: steps.name.outcome == 'success'
        uses: actions/upload-artifact@v7
        continue-on-error: true
        with:
          name: ${{ inputs.name }}-report.html
          path: ${{ inputs.name }}-report.html
          archive: false
          overwrite: true

      - id: verdict
        name: Give the verdict
        if: always()
        env:
          NEEDS: ${{ toJSON(needs) }}
          REPORT: ${{ steps.report.outputs.artifact-id }}
        run: python3 tools/gate.py verdict
      - name: Leave the result for the comment on a fork's pull request
        if: always() && steps.verdict.outputs.state
        uses: actions/upload-artifact@v7
        continue-on-error: true
        with:
          name: ${{ inputs.name }}-comment
          path: state.json
          overwrite: true
          retention-days: 1

  comment:
    needs: verdict
    if: always() && github.event.pull_request.head.repo.full_name == github.repository
    permissions: { contents: read, pull-requests: write }
    uses: ./.github/workflows/gate-comment.yml
    with:
      name: ${{ inputs.name }}
      state: ${{ needs.verdict.outputs.state }}
