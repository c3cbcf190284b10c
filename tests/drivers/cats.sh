#!/usr/bin/env bash
# Usage: cats.sh DRIVER CASE
# shellcheck source=tests/drivers/support.sh
source "$(dirname "$0")/support.sh"

# The simulated shelter adopts 2% of black cats a day, and 2.5% of the others.
simulated() {
    run
    holds account 'Do black cats wait longer? Yes.'
    holds account 'These cats are simulated'
    holds account 'the same every day: this does not survive'
    holds out/report.html 'What does ignoring censoring cost?'
    near out/summary.csv 'beta[intake_age]' mean -0.008 "4 * $(cell out/summary.csv 'beta[intake_age]' sd)"
}

# The chapter's model has a closed form, and the shares adopted are Aalen-Johansen's.
austin() {
    local file=${BAYESCAT_DATA:-}/austin_cats.csv
    [[ -f $file ]] || skip "needs austin_cats.csv"
    run "$file"
    holds account 'Do black cats wait longer? Yes.'
    lacks account 'matched badly' # Only the few cats of rare intake types lack close partners.
    near out/chapter/summary.csv 'p[Black]' mean '1446 / 83213' "4 * 0.00045 / sqrt(1000)"
    near out/waits.csv Black,,incidence,Adoption,90, mean 0.45 0.01
    near out/waits.csv other,,incidence,Adoption,90, mean 0.49 0.01
    (($(grep -o ' yes ' account | wc -l) == 3)) || fail "the codings do not agree: $(cat account)"
}

"$2"
