#!/usr/bin/env bash
# Two processes give the comparisons that one gives, up to rounding.
set -euo pipefail
command -v mpirun >/dev/null || exit 77

program=$1
values_on() {
    mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n "$1" "$program" | tail -n +2
}
one=$(values_on 1)
two=$(values_on 2)

paste <(echo "$one") <(echo "$two") | awk '
    { print }
    { for (i = 2; i <= 5; i++) if (NF != 10 || $i !~ /^0\./ || ($i - $(i + 5))^2 > 1e-18) bad = 1 }
    END { exit bad || NR != 3 }'
