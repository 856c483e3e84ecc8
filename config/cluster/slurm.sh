#!/bin/bash
# slurm.sh WORK PART...: queues a job array that counts, a job that learns, and an array that
# parses, each after the one before. See README.md.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
# Slurm gives each job its GPU.
DEVICES='' "$here/plan.sh" "$@"
work=$(realpath "$1")
array=--array=1-$(($# - 1))
read -ra sbatch_flags <<<"${SBATCH_FLAGS---gpus=1}"

# Prints the job's number.
queue() {
    local step=$1
    shift
    sbatch --parsable --job-name "lgd-$step" --output "$work/logs/$step-%j.out" \
        --kill-on-invalid-dep=yes "$@" "${sbatch_flags[@]}" "$here/step.sh" "$work" "$step" |
        cut -d ';' -f 1
}

count=$(queue count "$array")
learn=$(queue learn "--dependency=afterok:$count")
parse=$(queue parse "$array" "--dependency=afterok:$learn")
echo "Queued the jobs $count, $learn and $parse; their output goes to $work/logs."
printf 'When they are done: lgctl --model NAME merge %q/grammar.shard %q/*.sections\n' \
    "$work" "$work"
