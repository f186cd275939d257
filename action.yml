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
    description: A node limit per move. By default the gate chooses a limit; with one given, it does not check the use of a clock
  depth:
    description: A depth limit per move, which the gate treats as it does a node limit
  tc:
    description: A time control, such as 2+0.02, in place of the limit that the gate would choose
  preset:
    description: >-
      stc, ltc, or a preset of the base's runner.toml or of the service. With several, as in stc,ltc, each must pass in turn
  max-time:
    description: A time limit, such as 45m. Build time counts towards it
  max-slowdown:
    description: Fail if the candidate is more than this many percent slower than the base, with 95% confidence, even if it is stronger. Without it, the limit is 3 for a candidate that plays the same moves
  allow-inconclusive:
    description: Pass if the games, the time or the openings run out before the SPRT has a verdict, provided that the games rule out a loss of 100 Elo
    default: "false"
  config:
    description: A TOML file whose settings override those of the base's runner.toml
  service:
    description: The address of your own `runner serve`, which then builds and plays in place of this job
  service-token:
    description: A token for that service, from a secret

outputs:
  folder:
    description: The folder that holds the run's games, summary and report, or a folder for each of several presets. With a service, it holds only result.txt
    value: ${{ steps.gate.outputs.folder }}

runs:
  using: composite
  steps:
    # The steps of install/action.yml. An action cannot use another by a path of its own.
    - name: Download runner
      id: download
      shell: bash
      env:
        RELEASE_REPOSITORY: ${{ github.action_repository }}
      run: |
        bash "$GITHUB_ACTION_PATH/install/install.sh" --download

    - name: Restore runner
      id: restore
      if: steps.download.outputs.cache-key
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build runner
      id: build
      if: steps.download.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        bash "$GITHUB_ACTION_PATH/install/install.sh" --build

    # Saved now, since a job that fails would save nothing at its end.
    - name: Save runner
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.download.outputs.cache-key }}

    # Inputs reach the shell only as variables, so none can inject a command.
    - name: Run the gate
      id: gate
      shell: bash
      env:
        GATE_PROGRAM: ${{ steps.download.outputs.program }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_BIN: ${{ inputs.bin }}
        GATE_BASE: ${{ inputs.base }}
        GATE_EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GATE_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_SPRT: ${{ inputs.sprt }}
        GATE_NODES: ${{ inputs.nodes }}
        GATE_DEPTH: ${{ inputs.depth }}
        GATE_TC: ${{ inputs.tc }}
        GATE_PRESET: ${{ inputs.preset }}
        GATE_MAX_TIME: ${{ inputs.max-time }}
        GATE_MAX_SLOWDOWN: ${{ inputs.max-slowdown }}
        GATE_ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_NOTE: ${{ github.event.pull_request.title }}
        CHESS_RUNNER_SERVER: ${{ inputs.service }}
        # Left out of a step that builds and plays the code under test.
        CHESS_RUNNER_TOKEN: ${{ inputs.service && inputs.service-token || '' }}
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
        if [[ -n $CHESS_RUNNER_SERVER && -z $CHESS_RUNNER_TOKEN ]]; then
          echo "::error title=runner gate::The input service-token is empty. A pull request from a fork gets no secrets"
          exit 2
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/gate-XXXXXX")
        # Git's shell on Windows has paths of its own, and rewrites any argument that looks like one.
        if [[ ${RUNNER_OS:-} == Windows ]]; then
          folder=$(cygpath --mixed "$folder")
          export MSYS2_ARG_CONV_EXCL='--out=;--build=;--bin=;--base=;--candidate=;--config=;--tc=;--note='
        fi
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        flags=()
        add() { if [[ -n $2 ]]; then flags+=("--$1=$2"); fi; }
        if [[ -n $CHESS_RUNNER_SERVER ]]; then
          flags+=(submit --wait)
          add preset "$GATE_PRESET"
          add note "$GATE_NOTE"
          flags+=(gate)
          exec > "$folder/result.txt"
        else
          flags+=(gate "--out=$folder")
          add preset "$GATE_PRESET"
        fi
        add build "$GATE_BUILD"
        add bin "$GATE_BIN"
        add base "$GATE_BASE"
        add candidate "$GATE_CANDIDATE"
        add sprt "$GATE_SPRT"
        add nodes "$GATE_NODES"
        add depth "$GATE_DEPTH"
        add tc "$GATE_TC"
        add max-time "$GATE_MAX_TIME"
        add max-slowdown "$GATE_MAX_SLOWDOWN"
        add config "$GATE_CONFIG"
        if [[ $GATE_ALLOW_INCONCLUSIVE == true ]]; then flags+=(--allow-inconclusive); fi
        # runner erases the token from its own environment. A shell that waited for it would still hold a copy.
        exec "$GATE_PROGRAM" "${flags[@]}"

    - name: Show the service's result
      id: show
      if: always() && inputs.service && steps.gate.outputs.folder
      shell: bash
      env:
        GATE_FOLDER: ${{ steps.gate.outputs.folder }}
      run: |
        cat "$GATE_FOLDER/result.txt"
        { echo; sed 's/^/    /' "$GATE_FOLDER/result.txt"; } >> "$GITHUB_STEP_SUMMARY"
