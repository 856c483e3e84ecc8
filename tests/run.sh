#!/bin/bash
# Installs what is missing, then builds with -Werror and runs every linter and test. A stage that
# fails does not stop the later ones. With arguments, runs only those make targets.
set -euo pipefail
cd "$(dirname "$0")/.."

config/install-packages.sh config/packages.txt tests/packages.txt

run_make() {
    make --no-print-directory --keep-going -j "$(nproc)" WERROR=1 "$@"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

run_stages() {
    local stage began outcome
    for stage; do
        echo "== $stage"
        began=$SECONDS outcome=ok
        if [[ $stage == test-races ]] && ! command -v oclgrind >/dev/null; then
            echo "Oclgrind is not installed"
            outcome=skipped
        else
            run_make "$stage" || outcome=FAILED
        fi
        printf '%-16s %-7s %4d s\n' "$stage" "$outcome" $((SECONDS - began)) >>"$work/summary"
    done
}

echo "== build"
run_make test-programs
printf '\n%-16s ok      %4d s\n' build "$SECONDS" >"$work/summary"
if (($# > 0)); then
    run_stages "$@"
else
    # The system tests often wait, so the stages that only compute run beside them.
    run_stages lint test-races test-fuzz >"$work/beside" 2>&1 &
    run_stages test-unit test-kernels test-system test-sanitized
    wait $!
    cat "$work/beside"
fi
cat "$work/summary"
if grep -q FAILED "$work/summary"; then
    exit 1
fi
