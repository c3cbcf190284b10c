# What every figure shares. figure.csv has a row per point: trace, mark, colour, x, y, low, high.
# {{x}}, {{y}} and {{0}} are placeholders, which the page replaces by labels.
data = 'figure.csv'
set datafile separator ','
array colours[6] = ['#23272f', '#d9730d', '#2a7ab9', '#3a9664', '#b5487f', '#8064c2']
colour(index) = colours[int(index) + 1]
width = wide ? 640 : 440
set output 'figure.svg'
set border 0
set tics nomirror scale 0 textcolor rgb '#5f6672'
set grid linetype 1 linewidth 0.7 linecolor rgb '#e4e2dc'
set xlabel '{{x}}' offset 0, 0.4 textcolor rgb '#5f6672'
unset key
