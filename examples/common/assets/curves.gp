# Bands (mark 0), lines (1), steps (2), dots (3), faint threads (4) and rules (5).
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

set terminal svg size width, (wide ? 350 : 290) dynamic noenhanced font 'sans-serif,12' rounded
set ylabel '{{y}}' offset -0.4, 0 textcolor rgb '#5f6672'
set autoscale xfix
set offsets graph 0.01, graph 0.01, 0, 0
set format y '%g'
set format x '%g'

array styles[6] = [ \
    "using 4:6:7 with filledcurves fillstyle transparent solid 0.22 noborder", \
    "using 4:5 with lines linewidth 1.8", \
    "using 4:5 with steps linewidth 0.8", \
    "using 4:5 with points pointtype 7 pointsize 0.32", \
    "using 4:5 with lines linewidth 0.5", \
    "using 4:5 with lines linewidth 0.8 dashtype 2"]
command = "plot "
do for [t = 1:traces] {
    if (kind[t] >= 0) {
        command = command . sprintf("data skip 1 every ::%d::%d %s linecolor rgb '%s', ", \
            first[t], last[t], styles[kind[t] + 1], colour(tint[t]))
    }
}
evaluate command
