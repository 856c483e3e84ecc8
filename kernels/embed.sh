#!/bin/sh
# Prints a C file that holds the given kernel sources, so that lgd needs no files beside it.
set -eu

echo '#include "daemon/device/sources.h"'
echo 'const KernelSource kernel_sources[] = {'
for path in "$@"; do
    echo "{\"$path\","
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$path"
    echo '},'
done
echo '{0, 0}};'
