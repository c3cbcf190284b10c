#!/usr/bin/env bash
# The example tells the note's story with the note's numbers, and matching finds the truth.
set -euo pipefail

story=$("$1")
for line in 'exact pairs +3\.800' 'raw weights +3\.36' 'all pairs, renormalised +3\.854' \
    'local pairs +3\.8[0-4]' 'matched .* 3\.8[0-4]' \
    'colour +-[0-9.]+ .* from red to white'; do
    grep -Eq "$line" <<<"$story" || {
        printf 'No line matches "%s" in:\n%s\n' "$line" "$story"
        exit 1
    }
done

# The standard error is about 0.7% of the truth.
tail -n 4 <<<"$story" | awk '
    { print; value[NR] = $NF }
    END { exit !((value[3] / value[4] - 1)^2 < 0.03^2 && value[2] / value[4] < 0.9 && value[1] > value[2]) }'
