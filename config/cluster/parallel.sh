#!/bin/bash
# parallel.sh WORK PART...: counts, learns and parses with GNU parallel, on each of $DEVICES of
# each of $HOSTS. See README.md.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
"$here/plan.sh" "$@"
work=$(realpath "$1")
part_count=$(($# - 1))
read -ra devices <<<"${DEVICES:-auto}"

# The host ":" is this one, without ssh.
spread() {
    parallel --jobs "${#devices[@]}" --sshlogin "${HOSTS:-:}" --halt soon,fail=1 \
        --tagstring "$1 {}:" --quote "$here/step.sh" "$work" "$1" {}
}

seq "$part_count" | spread count
echo 1 | spread learn
seq "$part_count" | spread parse
printf 'To load the model: lgctl --model NAME merge %q/grammar.shard %q/*.sections\n' \
    "$work" "$work"
