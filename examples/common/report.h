/* One account, told on the terminal and on a page. All text is taken as plain text. */
#ifndef EXAMPLES_REPORT_H
#define EXAMPLES_REPORT_H

#include "program.h"

#include <stdio.h>

/* The page shows its parts in this order, whichever was written first. */
typedef enum part { OPENING, BACKGROUND, PARTS } part;

typedef struct report {
    const settings *run;
    const char *prefix; /* Of the figures' files. */
    part part;
    bool printing; /* Whether the terminal gets what the page gets. */
    bool without_gnuplot;
    FILE *streams[PARTS];
    char *html[PARTS];
    size_t sizes[PARTS];
} report;

/* Comes before the work, and after open_folder(). */
void report_open(report *r, const settings *run);

/* Writes report.html, commits the output folder, and says where it is. */
void report_close(report *r, const char *title, const char *subtitle);

void heading(report *r, const char *title);

typedef enum tone { PLAIN, ANSWER, CAUTION } tone;
void paragraph(report *r, tone kind, const char *words);
#define say(r, ...) paragraph(r, PLAIN, format(__VA_ARGS__))
#define announce(r, ...) paragraph(r, ANSWER, format(__VA_ARGS__))
#define caution(r, ...) paragraph(r, CAUTION, format(__VA_ARGS__))

/* A small table of text. The first column holds labels. */
enum { GRID_COLUMNS = 8, GRID_ROWS = 31 };
typedef struct grid {
    size_t rows; /* With the header. */
    const char *cells[GRID_ROWS][GRID_COLUMNS];
} grid;

#define ADD_ROW(grid, ...) add_row(grid, (const char *[GRID_COLUMNS]){__VA_ARGS__})
void add_row(grid *g, const char *const cells[GRID_COLUMNS]);
void show_grid(report *r, const grid *g);

/* For figures, which write their own markup. */
static inline FILE *page_of(const report *r)
{
    return r->streams[r->part];
}
void write_escaped(FILE *page, const char *words);

/* `words`, or its first characters and an ellipsis. */
const char *shortened(const char *words, size_t characters);

#endif
