#!/bin/bash
# From a fresh checkout to a learned grammar: config/quickstart.sh [FILE]
#
# Installs what is missing, builds, starts a daemon unless one answers, and learns the model `demo`
# from FILE or from Debian's fortunes. A second run counts nothing twice.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=${LGD_BUILD:-$root/build}
state=${XDG_STATE_HOME:-$HOME/.local/state}/lgd
export LGD_MODEL=demo

fail() {
    echo "quickstart: $*" >&2
    exit 1
}

heading() {
    printf '\n== %s\n' "$*"
}

lgctl() {
    "$build/lgctl" "$@"
}

daemon_answers() {
    lgctl --retry 0 models >/dev/null 2>&1
}

start_daemon() {
    # A session of its own, so that neither Ctrl-C nor the terminal's closing reaches it.
    setsid "$build/lgd" </dev/null >"$state/quickstart.log" 2>&1 &
    local daemon=$!
    echo "$daemon" >"$state/quickstart.pid"
    until daemon_answers; do
        if ! kill -0 "$daemon" 2>/dev/null; then
            cat "$state/quickstart.log" >&2
            fail "the daemon did not start; $build/lgctl doctor may say why"
        fi
        sleep 0.1
    done
}

own_daemon() {
    local daemon
    daemon=$(cat "$state/quickstart.pid" 2>/dev/null) &&
        [[ $(cat "/proc/$daemon/comm" 2>/dev/null) == lgd ]] && echo "$daemon"
}

# Leaves out the pictures, the attributions and the overstruck letters.
fortunes_as_prose() {
    local index
    local -x LC_ALL=C
    for index in /usr/share/games/fortunes/*.dat; do
        [[ $index == */ascii-art.dat ]] && continue
        sed -e 's/^%$//' -e '/^[[:space:]]*--/d' -e ':a; s/[^\x08]\x08//; ta' \
            -e 's/[\x01-\x08]//g' "${index%.dat}"
        echo
    done
}

sample_sentences() {
    lgctl --json examples --limit 4 "$@" | python3 -X utf8 -c 'import json, sys
for example in json.load(sys.stdin)["examples"]:
    print(*example["words"])'
}

if (($# > 1)) || [[ ${1-} == -* ]]; then
    echo "usage: $0 [FILE]    learns a grammar from FILE, or from Debian's fortunes" >&2
    exit 2
fi
text=${1:-$state/fortunes.txt}
(($# == 0)) || [[ -r $text ]] || fail "cannot read $text"

heading "Building"
if (($# == 0)); then echo fortunes; fi |
    "$root/config/install-packages.sh" "$root/config/packages.txt" -
make -s -C "$root" -j "$(nproc)" BUILD="${LGD_BUILD:-build}"

[[ -d $state ]] || install -d -m 700 "$state"
daemon_answers || start_daemon
(($# > 0)) || fortunes_as_prose | iconv -c -f UTF-8 -t UTF-8 >"$text"

heading "Learning from $text (the first run also compiles the kernels)"
if lgctl status >/dev/null 2>&1; then
    echo "The model demo keeps its earlier text. To start afresh: $build/lgctl drop demo"
fi
lgctl learn "$text"
lgctl status

heading "Word classes"
lgctl classes

heading "Parses"
sentences=$(sample_sentences --min-words 7 --max-words 12)
lgctl parse --tokenized - <<<"${sentences:-$(sample_sentences)}"

heading "Next"
cat <<END
  export PATH=$(printf %q "$build"):\$PATH LGD_MODEL=demo
  lgctl parse --text 'Any sentence of your own.'
  lgctl similar WORD
  lgctl report report.html
  lgctl --model mine learn FILE...
  lgctl help
END
if daemon=$(own_daemon); then
    printf '\nThe daemon keeps running, with its models and its log in %s.\n' "$state"
    printf 'Stop it with: kill %s\nStart it again with: lgd &\n' "$daemon"
else
    printf '\nThe daemon was running before, and keeps running.\n'
fi
