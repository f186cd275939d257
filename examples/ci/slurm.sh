#!/usr/bin/env bash
# Plays a prepared run as waves of Slurm job arrays, and exits with the run's exit code.
#
#   runner gate --base main --prepare --out run
#   slurm.sh RUN SHARDS [SBATCH_OPTION...]
#
# The nodes must see RUN and runner at the same paths as this machine does. The parts and logs go to RUN.parts. Run the
# script again to go on with a run that was interrupted. WAVES limits the number of waves, by default to 20.
set -euo pipefail
if (($# < 2)) || [[ ! $2 =~ ^[1-9][0-9]*$ || ! ${WAVES:=20} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: [WAVES=N] slurm.sh RUN SHARDS [SBATCH_OPTION...]" >&2
    exit 2
fi
run=$(realpath "$1") shards=$2
shift 2
runner=$(command -v runner) || { echo "error: runner is not on PATH" >&2 && exit 2; }
parts=$run.parts
mkdir -p "$parts/merged"
shopt -s nullglob

# Merges the waiting parts. It returns only if another wave is needed, with that wave's length in `seconds`.
merge() {
    local code=0 waiting=("$parts"/part-*)
    "$runner" merge "$run" "${waiting[@]}" "$@" || code=$?
    # After a refusal the parts stay where the message says they are.
    if ((code != 2 && ${#waiting[@]})); then mv "${waiting[@]}" "$parts/merged"; fi
    ((code == 3)) || exit "$code"
    seconds=$(jq '.next_wave.seconds // empty | ceil' "$run/summary.json")
    [[ $seconds ]] || exit 3
}

merge
for ((wave = 1; ; wave++)); do
    # The job's limit leaves ten minutes for a shard that must build the engines. Later options override earlier ones.
    status=0
    job=$(sbatch --parsable --wait --job-name=runner --array="1-$shards" --cpus-per-task=4 \
        --time=$((seconds / 60 + 11)) --output="$parts/%A-%a.log" "$@" \
        /dev/stdin "$runner" "$run" "$shards" "$seconds" <<'JOB'
#!/bin/sh
exec "$1" shard "$2" "$SLURM_ARRAY_TASK_ID/$3" --max-time "$4s" --concurrency "$SLURM_CPUS_PER_TASK" \
    --out "$2.parts/part-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID-${SLURM_RESTART_COUNT:-0}"
JOB
    ) || status=$?
    [[ $job ]] || exit 4
    ((status == 0)) || echo "warning: a shard of job $job failed; its log is in $parts" >&2
    if ((wave < WAVES)); then merge; else merge --last; fi
done
