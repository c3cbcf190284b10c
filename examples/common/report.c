#include "report.h"

#include "assets.h"
#include "folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_WIDTH = 92, LABEL_WIDTH = 44 };
static const char REPORT_NAME[] = "report.html";

void report_open(report *r, const settings *run)
{
    expect_output(REPORT_NAME);
    *r = (report){.run = run, .prefix = ""};
    for (size_t i = 0; i < PARTS; i++) {
        r->streams[i] = open_memstream(&r->html[i], &r->sizes[i]);
        if (!r->streams[i])
            die("out of memory");
    }
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == 0x7F;
}

void write_escaped(FILE *page, const char *words)
{
    for (; *words; words++) {
        const char *special = strchr("&<>\"", *words);
        if (special)
            fputs((const char *[]){"&amp;", "&lt;", "&gt;", "&quot;"}[strcspn("&<>\"", special)],
                  page);
        else
            fputc(is_control(*words) ? ' ' : *words, page);
    }
}

static void write_element(FILE *page, const char *tag, const char *attributes, const char *words)
{
    fprintf(page, "<%s%s>", tag, attributes);
    write_escaped(page, words);
    fprintf(page, "</%s>\n", tag);
}

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static size_t width_of(const char *words, size_t bytes)
{
    size_t width = 0;
    for (size_t i = 0; i < bytes && words[i]; i++)
        width += starts_character(words[i]);
    return width;
}

const char *shortened(const char *words, size_t characters)
{
    if (width_of(words, SIZE_MAX) <= characters)
        return words;
    int bytes = 0;
    while (!starts_character(words[bytes]) || width_of(words, (size_t)bytes) + 1 < characters)
        bytes++;
    return format("%.*s\u2026", bytes, words);
}

/* A label may hold line ends or terminal escapes. */
static void print_plain(const char *words, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        putchar(is_control(words[i]) ? ' ' : words[i]);
}

static void print_wrapped(const char *words)
{
    for (size_t column = 0; *words; words += *words == ' ') {
        size_t bytes = strcspn(words, " "), width = width_of(words, bytes);
        if (column > 0 && column + 1 + width > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += (size_t)printf("%s", column ? " " : "") + width;
        print_plain(words, bytes);
        words += bytes;
    }
    putchar('\n');
}

static bool start_printing(const report *r)
{
    if (r->printing)
        show_task(nullptr);
    return r->printing;
}

void heading(report *r, const char *title)
{
    write_element(page_of(r), "h2", "", title);
    if (!start_printing(r))
        return;
    bool bold = isatty(STDOUT_FILENO);
    fputs(bold ? "\n\033[1m" : "\n== ", stdout);
    print_plain(title, strlen(title));
    puts(bold ? "\033[0m" : "");
}

void paragraph(report *r, tone kind, const char *words)
{
    static const char *const classes[] = {"", " class=\"answer\"", " class=\"caution\""};
    write_element(page_of(r), "p", classes[kind], words);
    if (start_printing(r))
        print_wrapped(kind == CAUTION ? format("! %s", words) : words);
}

void add_row(grid *g, const char *const cells[GRID_COLUMNS])
{
    for (size_t i = 0; i < GRID_COLUMNS && g->rows < GRID_ROWS; i++)
        g->cells[g->rows][i] = cells[i] ? cells[i] : "";
    g->rows += g->rows < GRID_ROWS;
}

static void print_grid(const grid *g, size_t columns)
{
    size_t rows = g->rows, widths[GRID_COLUMNS] = {};
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++) {
            size_t width = width_of(shortened(g->cells[row][i], LABEL_WIDTH), SIZE_MAX);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    for (size_t row = 0; row < rows; row++) {
        int gap = 2;
        for (size_t i = 0; i < columns; i++, gap += 3) {
            const char *cell = shortened(g->cells[row][i], LABEL_WIDTH);
            int spare = (int)(widths[i] - width_of(cell, SIZE_MAX));
            gap += i > 0 ? spare : 0;
            if (*cell) {
                printf("%*s", gap, "");
                print_plain(cell, strlen(cell));
                gap = 0;
            }
            gap += i > 0 ? 0 : spare;
        }
        putchar('\n');
    }
}

/* What follows an estimate in brackets is set apart, so that it can go below it on a phone. */
static void write_value(FILE *page, const char *cell)
{
    const char *aside = strstr(cell, " (");
    fputs("<td>", page);
    write_escaped(page, aside ? format("%.*s", (int)(aside - cell), cell) : cell);
    if (aside)
        write_element(page, "small", "", aside);
    fputs("</td>", page);
}

void show_grid(report *r, const grid *g)
{
    size_t columns = GRID_COLUMNS;
    while (columns > 1 && !*g->cells[0][columns - 1])
        columns--;
    FILE *page = page_of(r);
    fputs("<div class=\"table\"><table>\n", page);
    for (size_t row = 0; row < g->rows; row++) {
        fputs("<tr>", page);
        for (size_t i = 0; i < columns; i++)
            if (row > 0 && i > 0)
                write_value(page, g->cells[row][i]);
            else
                write_element(page, row == 0 ? "th" : "td", "", g->cells[row][i]);
        fputs("</tr>\n", page);
    }
    fputs("</table></div>\n", page);
    if (start_printing(r))
        print_grid(g, columns);
}

static void write_page(FILE *page, const report *r, const char *title, const char *subtitle)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          page);
    write_element(page, "title", "", title);
    fprintf(page, "<style>\n%s</style>\n</head>\n<body>\n<main>\n", PAGE_CSS);
    write_element(page, "h1", "", title);
    for (size_t i = 0; i < PARTS; i++)
        fputs(r->html[i], page);
    write_element(page, "footer", "",
                  format("%s Made by bayescat %s with seed %llu. Intervals and bands hold 90%%.",
                         subtitle, bcat_version(), (unsigned long long)r->run->seed));
    fputs("</main>\n</body>\n</html>\n", page);
}

void report_close(report *r, const char *title, const char *subtitle)
{
    for (size_t i = 0; i < PARTS; i++)
        if (ferror(r->streams[i]) || fclose(r->streams[i]) != 0)
            die("out of memory");
    FILE *page = open_output(REPORT_NAME);
    write_page(page, r, title, subtitle);
    close_output(page, REPORT_NAME);
    for (size_t i = 0; i < PARTS; i++)
        free(r->html[i]);
    show_task(nullptr);
    commit_folder();
    printf("\nThe figures are in %s/%s, and the tables beside it.\n", r->run->folder, REPORT_NAME);
}
