#!/usr/bin/env bash
# Usage: folder.sh DRIVER CASE
# No run destroys a user's file, and the output folder always holds one whole run.
# shellcheck source=tests/drivers/support.sh
source "$(dirname "$0")/support.sh"

awk 'BEGIN { print "days,event,age"; for (i = 0; i < 40; i++) print 1 + i % 9 "," (i % 5 > 0) "," i % 7 }' >in.csv
flags=(--time days --event event --draws 100)

# Takes gnuplot's place, to act at a known point late in a run: it runs $MEANWHILE once.
mkdir tools
cat >tools/gnuplot <<TOOL
#!/usr/bin/env bash
cd "$PWD"
[[ -z \${MEANWHILE:-} ]] || ! mkdir acted || eval "\$MEANWHILE"
exit 1
TOOL
chmod +x tools/gnuplot
PATH=$PWD/tools:$PATH

# The names and contents of everything in a folder.
state() {
    (cd "$1" && find . | sort && find . -type f -exec cksum {} + | sort)
}

# untouched MESSAGE FOLDER ARGUMENT...: the run fails, and the folder is as it was.
untouched() {
    local before status=0
    before=$(state "${2:-.}")
    "$driver" "${@:3}" "${flags[@]}" --out "$2" >"$scratch/account" 2>"$scratch/cause" || status=$?
    ((status == 1)) || fail "${*:2} ended with status $status"
    holds "$scratch/cause" "$1"
    [[ $(state "${2:-.}") == "$before" ]] || fail "${*:2} changed the folder"
}

# The input is absent, so these refusals come before any work.
own_files() {
    mkdir own && cd own
    for name in apc.csv report.html summary.csv draws_1.csv; do
        echo mine >$name
        untouched "$name would be overwritten" . absent.csv
        untouched "$name would be overwritten" '' absent.csv
        rm $name
    done
    ln -s elsewhere waits.csv
    untouched 'waits.csv would be overwritten' . absent.csv
    rm waits.csv
    echo mine >draws_4.csv
    untouched 'draws_4.csv would be overwritten' . ../in.csv
    cd ..
    ! MEANWHILE='echo mine >out/summary.csv' "$driver" in.csv "${flags[@]}" --out out &>cause ||
        fail "a file that came during the run was not noticed"
    [[ $(ls -A out) == summary.csv && $(cat out/summary.csv) == mine ]] || fail "$(ls -A out)"
}

changed_files() {
    run in.csv "${flags[@]}"
    cp -p out/summary.csv kept.csv
    sed -i '1s/mean/MEAN/' out/summary.csv
    touch -r kept.csv out/summary.csv
    untouched 'summary.csv has changed' out absent.csv
    ln -sf ../kept.csv out/summary.csv
    untouched 'summary.csv has changed' out absent.csv
    mv kept.csv out/summary.csv
    chmod a-w out/report.html
    untouched 'report.html is read-only' out absent.csv
    chmod u+w out/report.html
    ! MEANWHILE='echo note >>out/km.csv' "$driver" in.csv "${flags[@]}" --out out &>cause ||
        fail "a change during the run was not noticed"
    holds out/km.csv note
    rm out/km.csv
    run in.csv "${flags[@]}"
    echo nonsense >out/.bayescat-files
    untouched 'is damaged' out absent.csv
    rm out/.bayescat-files
    untouched 'version 0.1 kept no record' out absent.csv
}

# shellcheck disable=SC2094 # Reading and writing one file is what must be refused.
input() {
    mkdir own
    cp in.csv own/waits.csv
    untouched 'is the input' own own/waits.csv
    untouched 'is the input' own - <own/waits.csv
    untouched 'would be overwritten' own - < <(cat own/waits.csv)
    run in.csv "${flags[@]}"
    untouched 'is the input' out out/km.csv
    untouched 'is the input' out - <out/km.csv
}

reruns() {
    run in.csv "${flags[@]}" --x age
    [[ -f out/apc.csv ]] || fail "there is no apc.csv"
    cp -r out copy
    echo mine >copy/notes.csv
    chmod 600 copy/report.html
    run in.csv "${flags[@]}" --out copy
    [[ $(stat -c %a copy/report.html) == 600 ]] || fail "the report lost its permissions"
    rm copy/notes.csv
    run in.csv "${flags[@]}" --out fresh
    [[ $(state copy) == "$(state fresh)" ]] || fail "a rerun differs from a first run"

    # The reader of the account has gone before it is written.
    exec 3> >(true)
    wait $!
    "$driver" in.csv "${flags[@]}" --out piped >&3 2>&3 || true
    [[ $(state piped) == "$(state fresh)" ]] || fail "a closed pipe cost the results"
}

# shellcheck disable=SC2016 # The stand-in for gnuplot expands $PPID.
interruptions() {
    run in.csv "${flags[@]}" --x age
    local before signal status
    before=$(state out)
    for signal in INT TERM HUP KILL; do
        status=0
        MEANWHILE="kill -$signal "'$PPID' env --default-signal \
            "$driver" in.csv "${flags[@]}" --out out &>cause || status=$?
        ((status == 128 + $(kill -l $signal))) || fail "status $status after $signal"
        rmdir acted
        [[ $signal == KILL || $(state out) == "$before" ]] || fail "$signal changed the folder"
    done
    [[ $(state out | grep -v drafts) == "$before" ]] || fail "KILL changed the results"
    run in.csv "${flags[@]}" --x age
    [[ $(state out) == "$before" ]] || fail "a killed run's drafts were left"

    # A limit on the size of a file stands in for a full disk.
    (ulimit -f 2 && untouched 'cannot write' out in.csv --seed 2 > >(cat))
}

at_once() {
    run in.csv "${flags[@]}" --x age --out first
    run in.csv "${flags[@]}" --seed 2 --out second
    # One run begins and ends within the other, which then has the last word.
    MEANWHILE="'$driver' in.csv ${flags[*]} --x age --out out && touch ended" \
        run in.csv "${flags[@]}" --seed 2
    [[ -f ended && $(state out) == "$(state second)" ]] || fail "the later run is not whole"
    for _ in 1 2 3; do
        "$driver" in.csv "${flags[@]}" --x age --out out &>cause &
        run in.csv "${flags[@]}" --seed 2
        wait $! || fail "$(cat cause)"
        [[ $(state out) == "$(state first)" || $(state out) == "$(state second)" ]] ||
            fail "two runs are mixed"
    done
}

"$2"
