#!/bin/bash
# Installs what is missing, then builds with -Werror and runs every linter and test. A stage that
# fails does not stop the later ones. With arguments, runs only those make targets.
set -euo pipefail
cd "$(dirname "$0")/.."

config/install-packages.sh config/packages.txt tests/packages.txt

run_make() {
    make --no-print-directory --keep-going -j "$(nproc)" WERROR=1 "$@"
}

stages=("$@")
((${#stages[@]} > 0)) ||
    stages=(lint test-unit test-kernels test-races test-system test-sanitized test-fuzz)

echo "== build"
run_make test-programs
summary=("$(printf '%-16s ok      %4d s' build "$SECONDS")")
status=0
for stage in "${stages[@]}"; do
    echo "== $stage"
    began=$SECONDS outcome=ok
    if [[ $stage == test-races ]] && ! command -v oclgrind >/dev/null; then
        echo "Oclgrind is not installed"
        outcome=skipped
    else
        run_make "$stage" || outcome=FAILED status=1
    fi
    summary+=("$(printf '%-16s %-7s %4d s' "$stage" "$outcome" $((SECONDS - began)))")
done
printf '%s\n' "" "${summary[@]}"
exit "$status"
