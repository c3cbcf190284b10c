#!/usr/bin/env bash
# The example tells the note's story with the note's numbers.
set -euo pipefail

story=$("$1")
for line in 'exact pairs +3\.800' 'raw weights +3\.36' 'all pairs, renormalised +3\.854' \
    'local pairs .* 3\.8[0-4]' 'colour +-[0-9.]+ .* from red to white'; do
    grep -Eq "$line" <<<"$story" || {
        printf 'No line matches "%s" in:\n%s\n' "$line" "$story"
        exit 1
    }
done
