#!/usr/bin/env bash
# Usage: survival.sh DRIVER CASE
# shellcheck source=tests/drivers/support.sh
source "$(dirname "$0")/support.sh"

# Waits at evenly spaced quantiles of a geometric distribution, cut off at day 30, so that the
# estimates are the truth without noise: p is 0.05 for black cats and 0.1 for the others.
awk 'BEGIN {
    print "days,outcome,colour,age,came,left"
    for (i = 0; i < 600; i++) {
        black = i % 2
        days = 1 + int(log((int(i / 2) + 0.5) / 300) / log(black ? 0.95 : 0.9))
        outcome = days > 30 ? "waiting" : i % 10 < 2 ? "moved" : "adopted"
        days = days > 30 ? 30 : days
        printf "%d,%s,%s,%d,01/01/2020,%d/01/2020\n", days, outcome, black ? "Black" : "Tabby",
            i % 7, days + 1
    }
}' >cats.csv
basic=(--time days --event outcome=adopted --by colour=Black)

black() {
    awk -F, "\$3 == \"Black\" { sum += $1 } END { print sum }" cats.csv
}

# shellcheck disable=SC2016 # The dollars are awk's.
groups() {
    local events days first model variable
    events=$(black '$2 == "adopted"') days=$(black '$1') first=$(black '$2 == "adopted" && $1 == 1')
    for model in geometric poisson imputation imputation-pinned; do
        run cats.csv "${basic[@]}" --model $model
        [[ $model == poisson ]] && variable='lambda[Black]' || variable='p[Black]'
        # A weak prior is worth under one event, which is a tenth of a standard deviation.
        near out/summary.csv "$variable" mean "$events / $days" "0.3 * sqrt($events) / $days"
        near out/loo.csv $model, p_loo 2 1
    done
    near out/km.csv Black,1, survival "1 - $first / 300" 1e-12
    holds out/km.csv group,time,at_risk,events,survival,se
    holds account 'colour = Black waits'
    run cats.csv "${basic[@]}" --model observed
    near out/summary.csv 'p[Black]' mean "$events / $(black '($2 == "adopted") * $1')" 0.002
    run cats.csv "${basic[@]}" --model beta-geometric
    holds out/summary.csv 'a[Black]'
    run cats.csv --time days --event outcome=adopted --by age
    holds account 'by more than chance gives in 6 comparisons'
}

regression() {
    run cats.csv --time days --event outcome=adopted --x colour=Black --x age --breaks 7,14 \
        --censored waiting --model geometric
    near out/summary.csv 'beta[colour=Black]' mean 'log((0.04 / 0.96) / (0.08 / 0.92))' 0.05
    near out/summary.csv 'beta[age]' mean 0 0.03
    near out/apc.csv age, per_unit_signed 0 0.2
    holds out/summary.csv 'alpha[7..14]'
    holds out/km_incidence.csv moved
    holds account 'is that of colour=Black against other: odds ratio'
    near out/effects.csv colour=Black,odds_ratio q50 '(0.04 / 0.96) / (0.08 / 0.92)' 0.03
    run cats.csv "${basic[@]}" --vary age --breaks none
    holds out/summary.csv 'tau[age]'
    run cats.csv "${basic[@]}"
    [[ ! -e out/apc.csv ]] || fail "an earlier run's apc.csv was left"

    # The dose ripples along a diagonal of the map, which no term of the matching can follow.
    awk -F, 'NR == 1 { print $0 ",east,north,dose"; next } {
        east = NR * 0.7548777 % 1; north = NR * 0.5698403 % 1
        print $0 "," east "," north "," sin(20 * (east + north)) + NR * NR * 0.618034 % 1
    }' cats.csv >map.csv
    run map.csv --time days --event outcome=adopted --x dose --x east --x north --breaks none
    holds out/apc.csv 'so those were used'
    holds account 'dose: matched badly: the input differed'
}

# A constant hazard is the exponential's, and the Weibull's with a shape of 1.
baselines() {
    run cats.csv --time days --event outcome=adopted --x colour --baseline lognormal --baseline weibull
    [[ $(sed -n 2p out/loo.csv) == weibull,* ]] || fail "$(cat out/loo.csv)"
    holds out/loo.csv lognormal,
    near out/summary.csv shape mean 1 0.1
    holds out/effects.csv ,time_ratio,
    holds account 'B10 life'
    holds account 'The answers come from weibull'
    run cats.csv --time days --event outcome=adopted --x age --strata colour
    cp out/summary.csv clean.csv
    same_summary cats.csv --formula 'Surv(days, outcome == "adopted") ~ age + strata(colour)'
    holds out/report.html "--formula 'Surv(days, outcome == &quot;adopted&quot;)"
}

same_summary() {
    run "$@"
    cmp out/summary.csv clean.csv || fail "$* gave another summary"
}

files() {
    run cats.csv "${basic[@]}" --threads 1
    cp out/summary.csv clean.csv
    { printf '\xef\xbb\xbfOur cats\r\n\r\n' && sed 's/,/;/g; s/adopted/ Adopted/; s/$/;\r/' cats.csv; } >saved.csv
    same_summary saved.csv "${basic[@]}" --threads 2
    same_summary - "${basic[@]}" < <(cat cats.csv)
    same_summary cats.csv --time left --origin came "${basic[@]:2}"
    { cat cats.csv && echo NA,adopted,Black,1,, && echo ,,,,,; } >gaps.csv
    same_summary gaps.csv "${basic[@]}"
    holds account '1 row is left out because "days" is missing, first at line 602'
    run cats.csv "${basic[@]}" --seed 2
    ! cmp -s out/summary.csv clean.csv || fail "the seed changes nothing"
}

# shellcheck disable=SC2016 # The backquotes are a label.
labels() {
    command -v gnuplot >/dev/null || skip "needs gnuplot"
    sed 's/Black/=1+1/; s/Tabby/<b>/; 1s/age/`touch ran`<i>/' cats.csv >labels.csv
    run labels.csv --time days --event outcome=adopted --by colour --x '`touch ran`<i>'
    [[ ! -s warnings ]] || fail "$(cat warnings)"
    holds out/report.html '&lt;b&gt;'
    grep -Eq '<(text|tspan)[^>]*>`touch ran`&lt;i&gt;' out/report.html || fail "no label in a figure"
    for markup in '<b>' '<i>' '{{' '<script' ' src='; do
        for file in out/report.html out/figures/*.svg; do lacks "$file" "$markup"; done
    done
    holds out/figures/curves.svg 'colour = &lt;b&gt;'
    ! grep -Eq '(^|,)"?=' out/*.csv || fail "a cell is a formula"
    [[ -z $(find . -name ran) ]] || fail "a label was run"
    (($(grep -c '<svg' out/report.html) >= 10)) || fail "figures are missing"
}

refusals() {
    refused 'are needed' cats.csv
    refused 'unknown flag --tim3' cats.csv --tim3 days
    refused 'cannot read absent.csv' absent.csv "${basic[@]}"
    refused 'no column "day"' cats.csv --time day --event outcome=adopted
    refused '"adopted", "moved", "waiting"' cats.csv --time days --event outcome=sold
    refused 'geometric, poisson' cats.csv "${basic[@]}" --model weibull
    refused '--breaks' cats.csv "${basic[@]}" --breaks 7,,14
    refused 'position 14' cats.csv --formula 'Surv(days) ~ weight'
    refused 'weibull' cats.csv "${basic[@]}" --baseline wiebull
    refused '--seed' cats.csv "${basic[@]}" --seed -1
    refused '--origin' cats.csv --time left --event outcome=adopted
    for days in inf 1e999 0x10 12abc -3; do
        printf 'days,event\n4,1\n%s,1\n' $days >bad.csv
        refused 'line 3, column "days"' bad.csv --time days --event event
    done
    printf 'days,event\n2.5,1\n' >bad.csv
    refused 'line 2: time 2.5 is not a whole number' bad.csv --time days --event event --model geometric
    printf 'in,end,event\n1/2/2020,3/4/2020,1\n' >bad.csv
    refused '--dates day-first' bad.csv --time end --origin in --event event
    [[ ! -e out ]] || fail "a refused run wrote files"
    run bad.csv --time end --origin in --event event --dates day-first
    near out/km.csv all, time 62 0
    run --help
    holds account --censored
}

outputs() {
    mkdir empty
    PATH=$PWD/empty "$driver" cats.csv "${basic[@]}" --out deep/out >account 2>warnings
    holds warnings gnuplot
    holds deep/out/report.html 'colour = Black waits'
    holds deep/out/waits.csv Black
    holds deep/out/draws_4.csv lp__
    [[ -z $(find deep -name '.*' ! -name .bayescat-files) ]] || fail "scratch files were left"
    refused 'cats.csv/out' cats.csv "${basic[@]}" --out cats.csv/out
    cp cats.csv waits.csv
    refused 'is the input' waits.csv "${basic[@]}" --out .
    cmp cats.csv waits.csv
}

"$2"
