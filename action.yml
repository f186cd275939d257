name: Chess engine regression gate
description: Fails a change that makes a UCI chess engine weaker, slower or broken

inputs:
  build:
    description: The command that builds the engine. It runs in a shell, at the root of a copy of each revision
    required: true
  bin:
    description: The path of the built engine, relative to the repository's root
    required: true
  base:
    description: The revision to compare with; by default the pull request's base, or the commit before the push
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  candidate:
    description: The revision to test; by default the working tree
  sprt:
    description: The SPRT bounds, as ELO0,ELO1
  nodes:
    description: The node limit per move
  tc:
    description: A time control, such as 2+0.02, to use instead of the node limit
  max-time:
    description: A time limit, such as 45m. Build time counts towards it
  max-slowdown:
    description: Fail if the candidate is more than this many percent slower than the base, with 95% confidence
  allow-inconclusive:
    description: Pass if the games, the time or the openings run out before the SPRT has a verdict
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
    - name: Install runner
      shell: bash
      # Away from the checkout, whose toolchain file would choose the compiler.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$RUNNER_TEMP/chess-runner"

    # Inputs reach the shell only as variables, so none can inject a command.
    - name: Run the gate
      id: gate
      shell: bash
      env:
        GATE_BUILD: ${{ inputs.build }}
        GATE_BIN: ${{ inputs.bin }}
        GATE_BASE: ${{ inputs.base }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_SPRT: ${{ inputs.sprt }}
        GATE_NODES: ${{ inputs.nodes }}
        GATE_TC: ${{ inputs.tc }}
        GATE_MAX_TIME: ${{ inputs.max-time }}
        GATE_MAX_SLOWDOWN: ${{ inputs.max-slowdown }}
        GATE_ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
        GATE_CONFIG: ${{ inputs.config }}
      run: |
        if [[ $GATE_BASE =~ ^0*$ ]]; then
          echo "::error title=runner gate::This event has no earlier commit; set the input base"
          exit 2
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/gate-XXXXXX")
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
