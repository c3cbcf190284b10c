#!/usr/bin/env bash
# Usage: cases.sh DRIVER CASE
# Small simulated files, each after a fault that users of survival tools have reported.
cases=$(dirname "$(realpath "$0")")/cases
# shellcheck source=tests/drivers/support.sh
source "$(dirname "$0")/support.sh"
cp "$cases"/*.csv .

# median GROUP EXPECTED: Kaplan-Meier's, which the model's 90% interval holds.
median() {
    near out/km_summary.csv "$1," median "$2" "0.03 * $2"
    local row="$1,,quantile,,0.5,"
    awk "BEGIN { exit !($(cell out/waits.csv "$row" q5) <= $2 && $2 <= $(cell out/waits.csv "$row" q95)) }" ||
        fail "the model's median of $1 is not near $2: $(grep -F "$row" out/waits.csv)"
}

# groups COUNT ROWS
groups() {
    [[ $(awk -F, 'NR > 1 { rows += $2 } END { print NR - 1, rows }' out/groups.csv) == "$1 $2" ]] ||
        fail "not $1 groups of $2 rows: $(cat out/groups.csv)"
}

models() {
    run early_failures.csv --time days --event failed
    median all 22
    run times_of_day.csv --time seen --origin arrived --event 'done' --by site
    near out/waits.csv north,,quantile,,0.5, q50 '3 / 24' '0.2 / 24'
    near out/waits.csv south,,quantile,,0.5, q50 '1 / 24' '0.2 / 24'
    holds account 'hours less'
    run zeros_and_fractions.csv --time months --event left
    median all 5
    holds account 'left = 1: 116 events'
    run all_ended.csv --time hours
    median all 7.2
    run no_events.csv --time days --event failed --by design
    holds account 'design = new has no event'
    lacks account 'days less'
    near out/km_summary.csv new, events 0 0
}

rows() {
    refused '--blank' blank_times.csv --time days_to_death --event vital_status=Dead
    run blank_outcomes.csv --time months --event reason=resigned
    groups 1 150
    median all 33
    run blank_outcomes.csv --time months --event reason=resigned --blank missing
    holds account 'rows are left out'
    run ends_after_until.csv --time ended --origin joined --until 2023-06-30 --event left
    holds account '35 events in 80 rows'
    refused 'CNSR=VALUE' censoring_flag.csv --time AVAL --event CNSR
    lacks cause 'CNSR=1'
    run censoring_flag.csv --time AVAL --event CNSR=0
    holds account 'CNSR = 0: 65 events'
    run portal.csv --time OS_MONTHS --event OS_STATUS=1:DECEASED
    groups 1 79
    run short_years.csv --time months --event left --x born
    holds account 'sooner at higher values'
}

labels() {
    local file flags=(--time days --event ended --by kind)
    for file in versions.csv genotypes.csv; do
        refused '--exact COL' $file "${flags[@]}"
        run $file "${flags[@]}" --exact kind
        groups 3 60
    done
    run regions.csv "${flags[@]}"
    groups 3 60
    run accents.csv "${flags[@]}"
    groups 2 60
}

paths() {
    local flags=(--entry start --time stop --event died --subject id --x marker)
    run visits.csv "${flags[@]}"
    median all 2289
    run same_day_visits.csv "${flags[@]}"
    holds account '96 events'
}

"$2"
