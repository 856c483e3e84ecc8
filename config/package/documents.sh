#!/bin/bash
# Lists the manual as it is installed: every page, the examples, and each file that a page links to.
set -euo pipefail
cd "$(dirname "$0")/../.."

mapfile -t pages < <(find README.md client config daemon kernels proto systemd tests -name '*.md')
{
    printf '%s\n' "${pages[@]}" client/examples/*.{c,py}
    # From "folder/page.md:](target" to "folder/target".
    grep --with-filename --only-matching '](\([^):#]\+\)' "${pages[@]}" | sed 's|[^/]*:](||'
} | while read -r path; do
    if [[ -f $path ]]; then echo "$path"; fi
done | xargs realpath --relative-to=. | sort -u
