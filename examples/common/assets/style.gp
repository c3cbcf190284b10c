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

# Ratios are on a log scale (scales 1), with tics that are closer the less they span.
ratio_tics(axis, low, high) = sprintf('set %stics (%s)', axis, \
    high / low > 200 ? '0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000, 10000' : \
    high / low > 5 ? '0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100' : \
    high / low > 1.6 ? '0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5' : \
    high / low > 1.15 ? '0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4' : \
    sprintf('%.3g, 1, %.4g', low, high))
