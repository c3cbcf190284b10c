# Bands (mark 0), lines (1), steps (2), dots (3), faint threads (4), rules (5), censoring ticks (6)
# and, below the axis, numbers at risk (7).
# One pass over the table notes which rows each trace has, so that no trace reads the others'.
stats data using 1 skip 1 nooutput
traces = int(STATS_max)
array first[traces]
array last[traces]
array kind[traces]
array tint[traces]
do for [t = 1:traces] { first[t] = -1; last[t] = 0; kind[t] = -1; tint[t] = 0 }
stats data using (t = int($1), first[t] = first[t] < 0 ? int($0) : first[t], last[t] = int($0), \
    kind[t] = int($2), tint[t] = int($3), 0) skip 1 nooutput

counted = sum [t = 1:traces] (kind[t] == 7)
below = counted > 0 ? 26 + 20 * counted : 0
height = (wide ? 350 : 290) + below
set terminal svg size width, height dynamic noenhanced font 'sans-serif,12' rounded
set ylabel '{{y}}' offset -0.4, 0 textcolor rgb '#5f6672'
set autoscale xfix
set offsets graph 0.01, graph 0.01, 0, 0
set format y '%g'
set format x '%g'

if (scales == 1) {
    stats data using ($2 == 0 ? $6 : $5):($2 == 0 ? $7 : $5) skip 1 nooutput
    set logscale y
    set yrange [STATS_min_x / 1.05:STATS_max_y * 1.05]
    evaluate ratio_tics('y', STATS_min_x, STATS_max_y)
}
if (scales == 2) {
    stats data using ($2 == 3 ? $5 : NaN) skip 1 nooutput
    set logscale x
    set nonlinear y via log(-log(1 - y / 100.)) inverse 100 * (1 - exp(-exp(y)))
    set yrange [(STATS_min < 4 ? STATS_min / 2 : 2):(STATS_max < 60 ? 80 : 99.5)]
    set ytics (0.01, 0.1, 1, 2, 5, 10, 20, 50, 90, 99)
    set mxtics 10
    set grid mxtics
}
if (counted > 0) {
    set bmargin at screen (below + 46.) / height
    set lmargin at screen 64. / width
    set rmargin at screen 1 - 24. / width
    set offsets 0, 0, 0, 0
    set label 'At risk' at screen 4. / width, screen (below - 14.) / height textcolor rgb '#5f6672'
}
line = 0
do for [t = 1:traces] {
    line = line + (kind[t] == 7)
    do for [row = first[t]:(kind[t] == 7 ? last[t] : first[t] - 1)] {
        stats data using (at = $4, count = $5, 0) skip 1 every ::row::row nooutput
        set label sprintf('%.0f', count) at first at, screen (below - 14. - 20 * line) / height center \
            textcolor rgb colour(tint[t])
        if (row == first[t] + 1) { set xtics at }
    }
}

array styles[7] = [ \
    "4:6:7 with filledcurves fillstyle transparent solid 0.22 noborder linecolor", \
    "4:5 with lines linewidth 1.8 linecolor", \
    "4:5 with steps linewidth 0.8 linecolor", \
    "4:5 with points pointtype 7 pointsize (scales == 2 ? 0.5 : 0.32) linecolor", \
    "4:5 with lines linewidth 0.5 linecolor", \
    "4:5 with lines linewidth 0.8 dashtype 2 linecolor", \
    "4:5 with points pointtype 1 pointsize 0.55 linewidth 0.8 linecolor"]
command = "plot "
do for [t = 1:traces] {
    if (kind[t] >= 0 && kind[t] < 7) {
        command = command . sprintf("data skip 1 every ::%d::%d using %s rgb '%s', ", \
            first[t], last[t], styles[kind[t] + 1], colour(tint[t]))
    }
}
evaluate command
