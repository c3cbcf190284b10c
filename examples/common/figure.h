/* Figures for the page. gnuplot runs a fixed script on a CSV table of numbers. It never sees a
 * label: the page puts those in afterwards, so nothing that a user wrote can become a command. */
#ifndef EXAMPLES_FIGURE_H
#define EXAMPLES_FIGURE_H

#include "report.h"

enum { MOST_COLOURS = 6, MOST_LABELS = 20 };

/* The scripts know these by number. */
typedef enum mark { BAND, LINE, STEPS, DOTS, THREAD, RULE, TICKS, COUNTS, INTERVAL } mark;
typedef enum axes { LINEAR, LOG_RATIO, WEIBULL_PAPER } axes;

typedef struct figure {
    const char *name; /* Of its file; never a user's text. */
    const char *title, *caption, *x_label, *y_label, *legend_title;
    const char *colour_names[MOST_COLOURS]; /* For the legend. */
    const char *row_labels[MOST_LABELS];    /* Makes it a figure of intervals, one for each. */
    bool wide;
    axes axes;
    double x_scale, y_scale; /* Multiply the values; 0 stands for 1. */
    size_t points, traces;
    double *cells;
} figure;

/* Starts a trace, which the next points belong to. */
static inline void start_trace(figure *f)
{
    f->traces++;
}

void add_point(figure *f, mark kind, size_t colour, double x, double y, double low, double high);

/* Adds a trace from two columns. A band takes q5 and q95, and has `y` as a line within it. */
void add_curve(figure *f, mark kind, size_t colour, const bcat_table *rows, const char *x,
               const char *y);

/* Adds a dashed level line, unless the figure is empty. */
void add_rule(figure *f, double from, double to, double level);

/* Adds the next labelled row, if there is room. */
void add_interval(figure *f, const char *label, double middle, double low, double high);

/* Puts the figure on the page and in an SVG file, unless it is empty or gnuplot fails, and releases
 * it. */
void show_figure(report *r, figure *f);

#endif
