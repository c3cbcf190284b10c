#include "figure.h"

#include "assets.h"
#include "cells.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROW_LABEL_WIDTH = 24, AXIS_LABEL_WIDTH = 48 };
static const char *const COLUMNS[] = {"trace", "mark", "colour", "x", "y", "low", "high"};

void add_point(figure *f, mark kind, size_t colour, double x, double y, double low, double high)
{
    if (!isfinite(x) || !isfinite(y) || !isfinite(low) || !isfinite(high))
        return;
    double scale = f->y_scale == 0 ? 1 : f->y_scale;
    double point[] = {
        (double)f->traces, kind,        (double)colour, f->x_scale == 0 ? x : f->x_scale * x,
        scale * y,         scale * low, scale * high};
    if ((f->points & (f->points - 1)) == 0) /* Doubles at each power of two. */
        f->cells = reallocarray(f->cells, 2 * f->points + 1, sizeof point);
    if (!f->cells)
        die("out of memory");
    memcpy(f->cells + f->points++ * COUNT(point), point, sizeof point);
}

void add_curve(figure *f, mark kind, size_t colour, const bcat_table *rows, const char *x,
               const char *y)
{
    for (size_t pass = 0; pass < (kind == BAND ? 2U : 1U); pass++) {
        start_trace(f);
        for (size_t row = 0; row < bcat_table_rows(rows); row++)
            add_point(f, pass ? LINE : kind, colour, number(rows, x, row), number(rows, y, row),
                      kind == BAND ? number(rows, "q5", row) : 0,
                      kind == BAND ? number(rows, "q95", row) : 0);
    }
}

void add_rule(figure *f, double from, double to, double level)
{
    start_trace(f);
    for (int end = 0; end < 2 && f->points > 0; end++)
        add_point(f, RULE, 0, end ? to : from, level, 0, 0);
}

void add_interval(figure *f, const char *label, double middle, double low, double high)
{
    if (f->points == MOST_LABELS)
        return;
    f->row_labels[f->points] = label;
    add_point(f, INTERVAL, 0, (double)f->points, middle, low, high);
}

static void write_inputs(const figure *f, const char *folder)
{
    bcat_table *table;
    must(bcat_table_new(f->points, &table, &err));
    keep(table);
    double *values = take(f->points, sizeof *values);
    for (size_t column = 0; column < COUNT(COLUMNS); column++) {
        for (size_t i = 0; i < f->points; i++)
            values[i] = f->cells[i * COUNT(COLUMNS) + column];
        must(bcat_table_add_numbers(table, COLUMNS[column], values, &err));
    }
    must(bcat_table_write_csv(table, format("%s/figure.csv", folder), &err));
    FILE *script = fopen(format("%s/figure.gp", folder), "w");
    const char *plot = f->row_labels[0] ? INTERVALS_GP : CURVES_GP;
    if (!script ||
        fprintf(script, "wide = %d\nscales = %d\n%s%s", f->wide, (int)f->axes, STYLE_GP, plot) <
            0 ||
        fclose(script) != 0)
        die("cannot write to %s: %s", folder, strerror(errno));
}

/* Returns 0, the errno of a failure to start, or -1. */
static int run_gnuplot(const char *folder)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    char *arguments[] = {"gnuplot", "--default-settings", "figure.gp", nullptr};
    pid_t child;
    int status = 0,
        failure = posix_spawnp(&child, *arguments, &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return failure;
    return waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

/* The figure as SVG, for the caller to free, or NULL. */
static char *draw(report *r, const figure *f)
{
    const char *folder = scratch_folder();
    char *svg = nullptr;
    write_inputs(f, folder);
    int failure = run_gnuplot(folder);
    FILE *file = failure ? nullptr : fopen(format("%s/figure.svg", folder), "r");
    if (file) {
        size_t size = 0;
        failure = getdelim(&svg, &size, '\0', file) < 0 || !strstr(svg, "</svg>") ? -1 : 0;
        fclose(file);
    }
    unlink(format("%s/figure.svg", folder));
    if (file && !failure)
        return svg;
    free(svg);
    r->without_gnuplot = failure > 0;
    if (r->without_gnuplot)
        warning("the page has no figures: cannot run gnuplot (%s); Debian has it as gnuplot-nox",
                strerror(failure));
    else
        warning("gnuplot could not draw \"%s\"", f->title);
    return nullptr;
}

/* What the scripts' placeholder {{x}}, {{y}} or {{NUMBER}} stands for. */
static const char *label_for(const figure *f, const char *name)
{
    if (*name == 'x' || *name == 'y') {
        const char *label = *name == 'x' ? f->x_label : f->y_label;
        return shortened(label ? label : "", AXIS_LABEL_WIDTH);
    }
    size_t row = strtoul(name, nullptr, 10);
    return row < f->points && row < MOST_LABELS ? shortened(f->row_labels[row], ROW_LABEL_WIDTH)
                                                : "";
}

/* Copies the drawing with its labels filled in, and without gnuplot's tooltips. */
static void write_svg(FILE *page, const figure *f, const char *svg)
{
    for (const char *at = strstr(svg, "<svg"); at && *at; at++) {
        const char *end;
        if (strncmp(at, "{{", 2) == 0 && (end = strstr(at, "}}")) != nullptr) {
            write_escaped(page, label_for(f, at + 2));
            at = end + 1;
        } else if (strncmp(at, "<title>", 7) == 0 && (end = strstr(at, "</title>")) != nullptr) {
            at = end + strlen("</title");
        } else {
            fputc(*at, page);
        }
    }
}

static const char *legend_entry(const figure *f, size_t colour)
{
    return f->legend_title ? format("%s = %s", f->legend_title, f->colour_names[colour])
                           : f->colour_names[colour];
}

/* The drawing beneath its title and legend, which the page sets as text. */
static void write_file(const report *r, const figure *f, const char *svg)
{
    static const char *const colours[MOST_COLOURS] = {"23272f", "d9730d", "2a7ab9",
                                                      "3a9664", "b5487f", "8064c2"};
    const char *box = strstr(svg, "viewBox=\"0 0 "),
               *name = format("%sfigures/%s.svg", r->prefix, f->name);
    char *rest = nullptr;
    long width = box ? strtol(box + strlen("viewBox=\"0 0 "), &rest, 10) : 0;
    long height = rest ? strtol(rest, nullptr, 10) : 0, top = 26, entries = 0;
    for (size_t i = 0; i < MOST_COLOURS; i++)
        entries += f->colour_names[i] != nullptr;
    top += 16 * ((entries + 1) / 2);
    FILE *file = open_output(name);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %ld %ld\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n<text x=\"12\" y=\"18\" "
            "font-weight=\"bold\">",
            width, height + top);
    write_escaped(file, shortened(f->title, AXIS_LABEL_WIDTH));
    for (long i = 0, entry = 0; i < MOST_COLOURS; i++)
        if (f->colour_names[i]) {
            fprintf(file, "</text>\n<text x=\"%ld\" y=\"%ld\" fill=\"#%s\">\u25A0 ",
                    12 + entry % 2 * width / 2, 36 + entry / 2 * 16, colours[i]);
            write_escaped(file, shortened(legend_entry(f, (size_t)i), ROW_LABEL_WIDTH + 6));
            entry++;
        }
    fprintf(file, "</text>\n<svg y=\"%ld\" width=\"%ld\" height=\"%ld\">\n", top, width, height);
    write_svg(file, f, svg);
    fputs("</svg>\n</svg>\n", file);
    close_output(file, name);
}

void show_figure(report *r, figure *f)
{
    show_task("Drawing");
    char *svg = f->points > 0 && !r->without_gnuplot ? draw(r, f) : nullptr;
    free(f->cells);
    if (!svg)
        return;
    write_file(r, f, svg);
    FILE *page = page_of(r);
    fprintf(page, "<figure%s>\n<h3>", f->wide ? " class=\"wide\"" : "");
    write_escaped(page, f->title);
    fputs("</h3>\n<div class=\"legend\">", page);
    for (size_t i = 0; i < MOST_COLOURS; i++)
        if (f->colour_names[i]) {
            fprintf(page, "<span class=\"colour%zu\">", i);
            write_escaped(page, legend_entry(f, i));
            fputs("</span>", page);
        }
    fputs("</div>\n", page);
    write_svg(page, f, svg);
    fputs("<figcaption>", page);
    write_escaped(page, f->caption);
    fputs("</figcaption>\n</figure>\n", page);
    free(svg);
}
