#!/usr/bin/env bash
# Usage: predict.sh PREDICT CASE SURVIVAL
survival=$(realpath "$3")
source "$(dirname "$0")/support.sh"

# Exponential waits at a rate of exp(x / 2) / 40, doubled for M. A transfer has the rate 1 / 100.
awk 'BEGIN {
    print "days,died,outcome,x,sex,gene,site"
    split("AA Aa aa", genes); split("007 7 NA", sites)
    for (i = 1; i <= 1500; i++) {
        x = 4 * (i * sqrt(2) % 1) - 2; male = i % 2
        death = -40 * log(i * sqrt(3) % 1) / exp(x / 2) / (1 + male)
        transfer = -100 * log(i * sqrt(5) % 1); died = death < transfer
        print (died ? death : transfer) "," died "," (died ? "Death" : "Transfer") "," x "," \
            (male ? "M" : "F") "," genes[1 + i % 3] "," sites[1 + int(i / 3) % 3]
    }
    print "1,0,Waiting,0,F,AA,7"
}' >train.csv

fit() {
    "$survival" train.csv --time days --baseline exponential --out fitted "$@" >account 2>&1 ||
        fail "$(cat account)"
}

predict() {
    "$driver" fitted/fit.bcat "$@" >answers.csv 2>warnings || fail "$*: $(cat warnings)"
}

# refused TEXT ARGUMENT...
refused() {
    local status=0
    "$driver" "${@:2}" >printed 2>cause || status=$?
    [[ $status == 1 && $(wc -l <cause) == 1 && ! -s printed ]] || fail "${*:2}: status $status"
    holds cause "$1"
}

# true_to PATTERN VALUE: within four posterior sds.
true_to() {
    near answers.csv "$1" mean "$2" "4 * $(cell answers.csv "$1" sd)"
}

answers() {
    fit --event outcome=Death --censored Waiting --x x --x sex
    printf '%s\n' name,sex,x,so_far zed,F,0,0 007,M,1,25 gap,M,,0 new,X,0,0 >new.csv
    predict new.csv --at 10,30 --id name --waited so_far --quantile 0.5
    [[ $(head -n 1 answers.csv) == group,versus,quantity,cause,at,mean,sd,q5,q50,q95,note ]]
    [[ $(cut -d, -f1 answers.csv | uniq | xargs) == "group zed 007 gap new" ]]
    true_to zed,,survival,,30 "exp(-30 * 0.035)"
    true_to zed,,incidence,Transfer,30 "(1 - exp(-30 * 0.035)) * 0.01 / 0.035"
    true_to 007,,survival,,10 "exp(-10 * (exp(0.5) / 20 + 0.01))"
    true_to zed,,quantile,,0.5 "log(2) / 0.035"
    grep -q '^gap,,survival,,10,NaN,NaN,NaN,NaN,NaN,.*is missing' answers.csv
    grep -q '^new,,survival,,10,NaN,NaN,NaN,NaN,NaN,.*never seen sex' answers.csv
    holds warnings "no answer for 2 of 4 rows"

    mkdir elsewhere
    cp "$driver" elsewhere/copied
    elsewhere/copied fitted/fit.bcat - --at inf --quantity mean --out answers.csv <new.csv 2>warnings
    true_to 1,,mean "1 / 0.035"
    lacks answers.csv survival
}

labels() {
    fit --event died --x sex --x gene --x site --exact gene --exact site
    printf '%s\n' id,sex,gene,site a,F,Aa,007 A,f,Aa,007 b,F,AA,007 c,F,Aa,7 NA,F,Aa,NA \
        d,NA,Aa,7 e,F,aA,7 >new.csv
    predict new.csv --at 30 --id id
    [[ $(cell answers.csv a, mean) == $(cell answers.csv A, mean) ]]
    [[ $(grep -E '^(a|b|c|NA),' answers.csv | cut -d, -f6 | sort -u | grep -c .) == 4 ]]
    grep -q '^d,.*is missing' answers.csv
    grep -q '^e,.*never seen gene' answers.csv
    printf '%s\n' sex,gene,site F,Aa,07 >padded.csv
    predict padded.csv --at 30
    holds answers.csv "never seen site"
    predict padded.csv --at 30 --merged site
    lacks answers.csv "never seen"
}

# A large file takes the fast path, in parts; a small one takes every draw.
many_rows() {
    fit --event died --x x --x sex
    awk 'BEGIN { print "x,sex"; for (i = 1; i <= 40000; i++) print 3 * sin(i) "," (i % 3 ? "F" : "M") }' >new.csv
    predict new.csv --at 10,30
    mv answers.csv many.csv
    awk -F, 'NR > 1 && $1 != int(NR / 2) { exit 1 } END { if (NR != 80001) exit 1 }' many.csv
    predict new.csv --at 10,30 --threads 1
    cmp answers.csv many.csv
    sed -n '1p; 39901,$p' new.csv >few.csv
    predict few.csv --at 10,30
    paste -d, <(tail -n 200 answers.csv | cut -d, -f6-10) <(tail -n 200 many.csv | cut -d, -f6-10) |
        awk -F, '{ for (i = 1; i <= 5; i++) if (($i - $(i + 5))^2 > ((i > 1 ? 0.3 : 0.1) * $2)^2) exit 1 }'
}

refusals() {
    fit --event died --x x
    cp fitted/fit.bcat fit
    head -c 1000 fit >short
    ln -s train.csv link.csv
    echo earlier >out.csv
    printf 'y\n1\n' >other.csv
    "$driver" --help | grep -q -- --waited
    refused "are needed" fit train.csv
    refused "are needed" fit --at 3
    refused "separated by commas" fit train.csv --at 3,,4
    refused "separated by commas" fit train.csv --at -1
    refused "between 0 and 1" fit train.csv --quantile 50
    refused "unknown flag --seed" fit train.csv --at 3 --seed 1
    refused "not a saved fit" train.csv fit --at 3
    refused "cut short" short train.csv --at 3
    refused "the input itself" fit train.csv --at 3 --out link.csv
    refused "the fit itself" fit train.csv --at 3 --out ./fit
    refused 'no column "x"' fit other.csv --at 3 --out out.csv
    refused 'no column "who"' fit train.csv --at 3 --id who
    refused '"sex"' fit train.csv --at 3 --waited sex --out out.csv
    refused "cannot write" fit train.csv --at 3 --out /dev/full
    cmp fit fitted/fit.bcat
    holds out.csv earlier
}

trap 'echo "Failed at line $LINENO" >&2' ERR
set -E
"$2"
