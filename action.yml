name: Chess engine regression gate
description: Fails a change that makes a UCI chess engine weaker, slower or broken

inputs:
  build:
    description: >-
      The command that builds the engine. It runs in sh, or in cmd on Windows, at the root of a copy of each revision.
      By default it comes from runner.toml, Cargo.toml or a makefile
  bin:
    description: >-
      The path of the built engine, relative to the repository's root. By default it comes from runner.toml,
      or is the program that the build makes
  base:
    description: >-
      The revision to compare with; by default the first parent of the pull request's merge commit, or the
      commit before the push
  candidate:
    description: The revision to test; by default the working tree
  sprt:
    description: The SPRT bounds, as ELO0,ELO1; or fit, for the narrowest test that ends within max-time
  nodes:
    description: A node limit per move. By default the gate chooses a limit; with one given, it checks neither speed nor clock use
  tc:
    description: A time control, such as 2+0.02, in place of the limit that the gate would choose
  max-time:
    description: A time limit, such as 45m. Build time counts towards it
  max-slowdown:
    description: Fail if the candidate is more than this many percent slower than the base, with 95% confidence, even if it is stronger. Without it, the limit is 3 for a candidate that plays the same moves
  allow-inconclusive:
    description: Pass if the games, the time or the openings run out before the SPRT has a verdict, provided that the games rule out a loss of 100 Elo
    default: "false"
  config:
    description: A TOML file with any other settings

outputs:
  folder:
    description: The folder that holds the run's games, summary and report
    value: ${{ steps.gate.outputs.folder }}

runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, and the action lies outside it.
    - name: Identify runner
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$({
          uname -sm
          getconf GNU_LIBC_VERSION 2>/dev/null || true
          find Cargo.toml Cargo.lock build.rs openings src -type f | LC_ALL=C sort | xargs git hash-object --
        } | git hash-object --stdin)
        echo "key=chess-runner-$hash" >> "$GITHUB_OUTPUT"

    - name: Restore runner
      id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.source.outputs.key }}

    - name: Install runner
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      # Away from the checkout, whose toolchain file would choose the compiler, and without the job's flags,
      # which could tie the cached binary to this processor.
      run: |
        cd "$GITHUB_ACTION_PATH"
        CARGO_ENCODED_RUSTFLAGS='' cargo install --locked --path . --root "$RUNNER_TEMP/chess-runner"

    # Saved now, since a job that fails its gate would save nothing at its end.
    - name: Save runner
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.source.outputs.key }}

    # Inputs reach the shell only as variables, so none can inject a command.
    - name: Run the gate
      id: gate
      shell: bash
      env:
        GATE_BUILD: ${{ inputs.build }}
        GATE_BIN: ${{ inputs.bin }}
        GATE_BASE: ${{ inputs.base }}
        GATE_EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GATE_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_SPRT: ${{ inputs.sprt }}
        GATE_NODES: ${{ inputs.nodes }}
        GATE_TC: ${{ inputs.tc }}
        GATE_MAX_TIME: ${{ inputs.max-time }}
        GATE_MAX_SLOWDOWN: ${{ inputs.max-slowdown }}
        GATE_ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
        GATE_CONFIG: ${{ inputs.config }}
      run: |
        if [[ -z $GATE_BASE ]]; then
          GATE_BASE=$GATE_EVENT_BASE
          # The event's base can be older than the one that GitHub merged the pull request into.
          # The commit's own text names its parents even in a shallow clone.
          parents=$(git cat-file commit --end-of-options "${GATE_CANDIDATE:-HEAD}" 2>/dev/null |
            sed -n '1,/^$/s/^parent //p' || true)
          if [[ -n $GATE_PULL_HEAD && $parents == *$'\n'"$GATE_PULL_HEAD" ]]; then
            GATE_BASE=${parents%%$'\n'*}
          fi
        fi
        if [[ $GATE_BASE =~ ^0*$ ]]; then
          echo "::error title=runner gate::This event has no earlier commit; set the input base"
          exit 2
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/gate-XXXXXX")
        # Git's shell on Windows has paths of its own, and rewrites any argument that looks like one.
        if [[ ${RUNNER_OS:-} == Windows ]]; then
          folder=$(cygpath --mixed "$folder")
          export MSYS2_ARG_CONV_EXCL='--out=;--build=;--bin=;--base=;--candidate=;--config=;--tc='
        fi
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        flags=("--out=$folder")
        add() { if [[ -n $2 ]]; then flags+=("--$1=$2"); fi; }
        add build "$GATE_BUILD"
        add bin "$GATE_BIN"
        add base "$GATE_BASE"
        add candidate "$GATE_CANDIDATE"
        add sprt "$GATE_SPRT"
        add nodes "$GATE_NODES"
        add tc "$GATE_TC"
        add max-time "$GATE_MAX_TIME"
        add max-slowdown "$GATE_MAX_SLOWDOWN"
        add config "$GATE_CONFIG"
        if [[ $GATE_ALLOW_INCONCLUSIVE == true ]]; then flags+=(--allow-inconclusive); fi
        "$RUNNER_TEMP/chess-runner/bin/runner" gate "${flags[@]}"
