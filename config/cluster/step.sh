#!/bin/bash
# step.sh WORK count|parse [PART], or step.sh WORK learn: one step of a plan, on a daemon of its
# own. PART counts from 1, and is Slurm's array index by default. A step that is done is skipped.
set -euo pipefail

work=$1 step=$2 part=${3:-${SLURM_ARRAY_TASK_ID:-}}
declare -a parts lgd_flags submit_flags merge_flags learn_flags devices
# shellcheck source=/dev/null
source "$work/plan"
# shellcheck source=/dev/null
source "$work/settings"

case $step in
count) output=$work/$part.shard ;;
learn) output=$work/grammar.shard ;;
parse) output=$work/$part.sections ;;
*) echo "step.sh: the steps are count, learn and parse" >&2 && exit 2 ;;
esac
# An export appears whole or not at all.
[[ -e $output ]] && exit 0

# Holds a lock on one of this host's devices until the step ends.
claim_device() {
    device=auto
    ((${#devices[@]} > 0)) || return 0
    while :; do
        for place in "${!devices[@]}"; do
            device=${devices[place]}
            exec 9>"$work/locks/$HOSTNAME.$place"
            flock --nonblock 9 && return 0
        done
        sleep 1
    done
}

control() {
    lgctl --url "ipc://$scratch/socket" --model default "$@"
}

stop_daemon() {
    kill "$daemon" 2>/dev/null && wait "$daemon"
    rm -rf "$scratch"
}

# The state is on the host's own disk, since SQLite's log does not work on a network file system.
start_daemon() {
    local log=$work/logs/$step$part.log
    scratch=$(mktemp -d)
    lgd --listen "ipc://$scratch/socket" --state "$scratch/state" --device "$device" \
        "${lgd_flags[@]}" 2>"$log" &
    daemon=$!
    trap 'stop_daemon || true' EXIT
    until control --retry 0 status &>/dev/null; do
        kill -0 "$daemon" 2>/dev/null || { cat "$log" >&2 && exit 1; }
        sleep 0.1
    done
}

claim_device
start_daemon
case $step in
count)
    control submit "${submit_flags[@]}" "${parts[part - 1]}"
    control export shard "$output"
    ;;
learn)
    shards=()
    for place in "${!parts[@]}"; do shards+=("$work/$((place + 1)).shard"); done
    control merge "${merge_flags[@]}" "${shards[@]}"
    control learn "${learn_flags[@]}"
    control export shard "$output"
    ;;
parse)
    control merge --frozen "$work/grammar.shard"
    control submit "${submit_flags[@]}" "${parts[part - 1]}"
    control export section-shard "$output"
    ;;
esac
