#!/bin/bash
# plan.sh WORK PART...: writes down what the steps are to do, so that no environment has to reach
# another host. README.md lists the variables that it reads.
set -euo pipefail

if (($# < 2)); then
    echo "name a work directory, and then each part of the text: a file or a directory" >&2
    exit 2
fi
work=$1
shift
parts=()
for part; do parts+=("$(realpath --canonicalize-existing -- "$part")"); done
read -ra submit_flags <<<"${SUBMIT_FLAGS:-}"
read -ra learn_flags <<<"${LEARN_FLAGS:-}"
read -ra merge_flags <<<"${MERGE_FLAGS:-}"
read -ra lgd_flags <<<"${LGD_FLAGS:-}"
read -ra devices <<<"${DEVICES:-}"

# Finished steps are not run again, so they must not be another plan's.
plan=$(declare -p parts submit_flags learn_flags)
if [[ -e $work/plan && $(<"$work/plan") != "$plan" ]]; then
    echo "$work was begun with other parts or flags: name a new work directory" >&2
    exit 2
fi
mkdir -p "$work/logs" "$work/locks"
echo "$plan" >"$work/plan"
# These may change between runs, to get past a failure.
declare -p merge_flags lgd_flags devices >"$work/settings"
