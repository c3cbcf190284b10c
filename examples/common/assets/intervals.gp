# A labelled row per point: y is the estimate, and x the row's number from the top.
stats data using 6:7 skip 1 nooutput
rows = STATS_records
from = STATS_min_x < 0 ? STATS_min_x : 0
to = STATS_max_y > 0 ? STATS_max_y : 0
margin = to > from ? (to - from) / 20. : 1
step = 10. ** floor(log10(20. * margin))
step = step * (20. * margin / step > 5 ? 2 : 20. * margin / step > 2 ? 1 : 0.5)

set terminal svg size width, 70 + (rows < 7 && !wide ? 40 : 26) * rows dynamic noenhanced font 'sans-serif,12' rounded
set lmargin at screen (wide ? 250. : 175.) / width
set yrange [rows - 0.5:-0.5]
set format x '%g'
if (scales == 1) {
    from = STATS_min_x < 1 ? STATS_min_x : 1.
    to = STATS_max_y > 1 ? STATS_max_y : 1.
    set logscale x
    set xrange [from / (to / from) ** 0.05:to * (to / from) ** 0.05]
    evaluate ratio_tics('x', from, to)
} else {
    set xrange [from - margin:to + margin]
    set xtics step
}
set ytics textcolor rgb '#23272f'
set arrow from scales, graph 0 to scales, graph 1 nohead linewidth 0.8 linecolor rgb '#5f6672'
plot data skip 1 using 6:4:($7 - $6):(0):ytic(sprintf('{{%d}}', int($4))) \
        with vectors nohead linewidth 2.5 linecolor rgb colour(2), \
    data skip 1 using 5:4 with points pointtype 7 pointsize 0.7 linecolor rgb colour(2)
