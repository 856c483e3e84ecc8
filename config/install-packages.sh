#!/bin/bash
# Installs what is missing from lists of Debian or Ubuntu packages: install-packages.sh LIST...
#
# A list has a package a line, and `#` starts a comment. `a | b` takes the first that the
# distribution has, and `a | -` does without. The list `-` is standard input.
set -euo pipefail

fail() {
    echo "install-packages: $*" >&2
    exit 1
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

is_available() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

apt_get() {
    local sudo=()
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, install: ${missing[*]}"
        sudo=(sudo)
    fi
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# Prints the first of the names that passes the test, or `-` if that comes before.
first_that() {
    local test=$1 name names
    read -ra names <<<"${2//|/ }"
    for name in "${names[@]}"; do
        if [[ $name == - ]] || "$test" "$name"; then
            echo "$name"
            return
        fi
    done
}

if ! command -v apt-get >/dev/null; then
    echo "install-packages: this is not Debian or Ubuntu; see to the packages in $* yourself" >&2
    exit 0
fi

lines=$(sed -e 's/ *#.*//' -e '/^ *$/d' "$@")
missing=()
is_needed=false
while read -r line; do
    case $(first_that is_installed "$line") in
    "") missing+=("$line") is_needed=true ;;
    -) missing+=("$line") ;;
    esac
done <<<"$lines"

# An optional package that the distribution lacks must not ask for a password at every run.
if $is_needed; then
    apt_get update || echo "install-packages: going on with the package lists at hand" >&2
fi

chosen=()
for line in "${missing[@]}"; do
    name=$(first_that is_available "$line")
    case $name in
    "") fail "apt has no package $line; on Ubuntu, enable the universe component" ;;
    -) echo "install-packages: doing without ${line%% *}, which apt does not have" >&2 ;;
    *) chosen+=("$name") ;;
    esac
done

if ((${#chosen[@]} > 0)); then
    echo "Installing ${chosen[*]}"
    apt_get install --yes --no-install-recommends "${chosen[@]}"
fi
