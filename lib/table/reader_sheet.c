/* Splits a source into cells with libcsv, checking the text and the shape of each row. */
#include "core/error.h"
#include "table/number.h"
#include "table/reader.h"
#include "table/table.h"
#include "table/words.h"

#include <csv.h>
#include <math.h>

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, PLAIN = CSV_REPALL_NL | CSV_APPEND_NULL };

typedef struct splitter {
    struct csv_parser parser;
    bcat__sheet *sheet;
    bool skips_comments;
    size_t least_fields; /* Up to the last column with a name. */
    size_t line, row_line;
    size_t fields; /* Seen in this row. */
    size_t stored; /* Of those. Empty cells wait for a later one, since empty rows are dropped. */
    bool in_comment, after_return;
    bcat_status status;
    bcat_error *err;
} splitter;

/* Whether every byte is printable ASCII, as in nearly every cell. Copies as it checks. */
static inline bool copy_plain(char *restrict copy, const char *restrict text, size_t length)
{
    unsigned unusual = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned byte = (unsigned char)text[i];
        copy[i] = (char)byte;
        unusual |= byte | (byte - ' ');
    }
    copy[length] = '\0';
    return unusual < 0x80;
}

/* Checks a cell that is not plain, and counts the line ends within it. */
static bcat_status inspect(splitter *s, const char *text, size_t length)
{
    for (size_t at = 0, step; at < length; at += step) {
        if (!text[at])
            return bcat__fail(s->err, BCAT_ERR_DATA,
                              "line %zu holds a NUL byte: the file is not text, or needs its "
                              "encoding set, such as UTF-16LE",
                              s->line);
        step = bcat__character_length(text + at);
        if (step == 0)
            return bcat__fail(s->err, BCAT_ERR_DATA,
                              "line %zu is not UTF-8 (byte 0x%02X): save the file as UTF-8, or set "
                              "its encoding, such as windows-1252",
                              s->line, (unsigned char)text[at]);
        s->line += text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
    }
    return BCAT_OK;
}

static bcat_status check_field_size(const splitter *s, size_t length)
{
    if (length > BCAT_MAX_FIELD)
        return bcat__fail(s->err, BCAT_ERR_LIMIT,
                          "line %zu: a field is longer than the limit of %zu bytes%s", s->line,
                          BCAT_MAX_FIELD, s->parser.quoted ? "; is its quote never closed?" : "");
    return BCAT_OK;
}

/* Checks and trims a cell in place, and takes off the apostrophe that guards against formulas. */
static bcat_status tidy(splitter *s, char *text, size_t *length)
{
    BCAT_TRY(check_field_size(s, *length));
    BCAT_TRY(inspect(s, text, *length));
    *length = bcat__trim(text, *length);
    if (*text == '\'' && bcat__looks_like_formula(text)) {
        *text = ' ';
        *length = bcat__trim(text, *length);
    }
    return BCAT_OK;
}

static bcat_status pad_row(splitter *s, size_t until)
{
    for (; s->stored < until; s->stored++)
        if (!bcat__bytes_append(&s->sheet->cells[s->stored], "", 1))
            return bcat__out_of_memory(s->err);
    return BCAT_OK;
}

static bcat_status store_name(splitter *s, size_t column, const char *text, size_t length)
{
    if (column == BCAT_MAX_COLUMNS)
        return bcat__fail(s->err, BCAT_ERR_LIMIT, "line %zu has more than the limit of %zu columns",
                          s->row_line, BCAT_MAX_COLUMNS);
    if (length > 0)
        s->least_fields = column + 1;
    return bcat__bytes_append(&s->sheet->names, text, length + 1) ? BCAT_OK
                                                                  : bcat__out_of_memory(s->err);
}

/* Any cell at all. */
static __attribute__((noinline)) bcat_status store(splitter *s, size_t column, char *text,
                                                   size_t length)
{
    BCAT_TRY(tidy(s, text, &length));
    if (!s->sheet->cells)
        return store_name(s, column, text, length);
    s->in_comment |= column == 0 && s->skips_comments && *text == '#' && !s->parser.quoted;
    if (length == 0 || s->in_comment)
        return BCAT_OK;
    if (column >= s->sheet->width)
        return bcat__fail(s->err, BCAT_ERR_DATA,
                          "line %zu has more fields than the header's %zu; a cell that holds the "
                          "separator must be quoted",
                          s->row_line, s->sheet->width);
    BCAT_TRY(pad_row(s, column));
    s->stored++;
    return bcat__bytes_append(&s->sheet->cells[column], text, length + 1)
               ? BCAT_OK
               : bcat__out_of_memory(s->err);
}

static void on_field(void *field, size_t length, void *context)
{
    splitter *s = context;
    const char *text = field;
    size_t column = s->fields++;
    /* The usual cell is next in its row, needs no tidying, and fits. */
    if (column == s->stored && column < s->sheet->width && length - 1 < BCAT_MAX_FIELD &&
        *text > '\'' && text[length - 1] != ' ') {
        bcat__bytes *cells = &s->sheet->cells[column];
        if (length < cells->capacity - cells->size &&
            copy_plain(cells->data + cells->size, text, length)) {
            cells->size += length + 1;
            s->stored++;
            return;
        }
    }
    if (s->status == BCAT_OK)
        s->status = store(s, column, field, length);
}

static bcat_status end_header(splitter *s)
{
    if (s->least_fields == 0) {
        s->sheet->names.size = 0;
        return BCAT_OK;
    }
    s->sheet->cells = bcat__alloc(s->fields, sizeof *s->sheet->cells);
    if (!s->sheet->cells)
        return bcat__out_of_memory(s->err);
    s->sheet->width = s->fields;
    return BCAT_OK;
}

static bcat_status end_row(splitter *s)
{
    bcat__sheet *sheet = s->sheet;
    if (!sheet->cells)
        return end_header(s);
    if (s->stored == 0)
        return BCAT_OK;
    if (s->fields < s->least_fields)
        return bcat__fail(s->err, BCAT_ERR_DATA,
                          "line %zu is short: it has %zu field%s, and the header has %zu",
                          s->row_line, s->fields, s->fields == 1 ? "" : "s", s->least_fields);
    if (sheet->rows == BCAT_MAX_ROWS || s->row_line > UINT32_MAX)
        return bcat__fail(s->err, BCAT_ERR_LIMIT, "line %zu is past the limit of %zu rows",
                          s->row_line, BCAT_MAX_ROWS);
    BCAT_TRY(pad_row(s, sheet->width));
    uint32_t line = (uint32_t)s->row_line;
    sheet->rows++;
    return bcat__bytes_append(&sheet->lines, &line, sizeof line) ? BCAT_OK
                                                                 : bcat__out_of_memory(s->err);
}

static void on_row(int terminator, void *context)
{
    splitter *s = context;
    if (s->status == BCAT_OK)
        s->status = end_row(s);
    /* libcsv reports CR LF as two line ends. */
    s->line += !(terminator == '\n' && s->after_return && s->fields == 0);
    s->after_return = terminator == '\r';
    s->row_line = s->line;
    s->fields = s->stored = 0;
    s->in_comment = false;
}

static bcat_status split_chunk(splitter *s, const char *text, size_t size)
{
    for (size_t done = 0; done < size && s->status == BCAT_OK;) {
        done += csv_parse(&s->parser, text + done, size - done, on_field, on_row, s);
        if (done == size || s->status != BCAT_OK)
            break;
        if (csv_error(&s->parser) != CSV_EPARSE)
            return bcat__out_of_memory(s->err);
        if (s->parser.quoted)
            return bcat__fail(s->err, BCAT_ERR_DATA,
                              "line %zu: a quote is not closed, or text follows a closing quote; "
                              "within quotes, write \" as \"\"",
                              s->line);
        /* In a field that does not start with one, as in 5" tall, a quote is only a character. */
        csv_set_opts(&s->parser, PLAIN);
        done += csv_parse(&s->parser, text + done, 1, on_field, on_row, s);
        csv_set_opts(&s->parser, PLAIN | STRICT);
    }
    return s->status == BCAT_OK ? check_field_size(s, s->parser.entry_pos) : s->status;
}

static bcat_status split(splitter *s, bcat__source *source, size_t offset,
                         const bcat_control *control)
{
    BCAT_TRY(split_chunk(s, source->chunk + offset, source->chunk_size - offset));
    while (!source->ended) {
        double share = source->size ? (double)source->taken / (double)source->size : 0;
        BCAT_TRY(bcat__report(control, share < 1 ? share : 1, s->err));
        BCAT_TRY(bcat__source_next(source, s->err));
        BCAT_TRY(split_chunk(s, source->chunk, source->chunk_size));
    }
    if (csv_fini(&s->parser, on_field, on_row, s) != 0)
        return bcat__fail(s->err, BCAT_ERR_DATA, "line %zu: a quote is not closed", s->line);
    return s->status;
}

static const char *last_cell(const bcat__bytes *cells)
{
    const char *before = memrchr(cells->data, '\0', cells->size - 1);
    return before ? before + 1 : cells->data;
}

/* Whether the last cell is the sum of those above it, with either decimal mark. */
static bool ends_in_sum(const bcat__bytes *cells)
{
    const char *last = last_cell(cells);
    double totals[2], sums[2] = {0}, values[2];
    unsigned readings = bcat__read_number(last, totals);
    for (const char *text = cells->data; readings && text < last; text += strlen(text) + 1) {
        unsigned valid = bcat__read_number(text, values);
        for (unsigned i = 0; i < 2; i++)
            sums[i] += valid >> i & 1 ? values[i] : 0;
    }
    for (unsigned i = 0; i < 2; i++)
        if (readings >> i & 1 && fabs(sums[i] - totals[i]) < 1e-6 * fabs(totals[i]))
            return true;
    return false;
}

/* A last row that says it is a total, and is one, would pass for one very long wait. */
static void drop_total_row(bcat__sheet *sheet)
{
    bool labelled = false, sums = false;
    for (size_t i = 0; sheet->rows > 2 && i < sheet->width; i++)
        labelled |= bcat__spells_total(last_cell(&sheet->cells[i]));
    for (size_t i = 0; labelled && !sums && i < sheet->width; i++)
        sums = ends_in_sum(&sheet->cells[i]);
    if (sums)
        sheet->rows--;
}

bcat_status bcat__sheet_read(bcat__source *source, const bcat__layout *layout,
                             const bcat_control *control, bcat__sheet *sheet, bcat_error *err)
{
    *sheet = (bcat__sheet){.separator = layout->separator};
    splitter s = {.sheet = sheet,
                  .skips_comments = layout->has_comments,
                  .line = layout->header_line,
                  .row_line = layout->header_line,
                  .err = err};
    csv_init(&s.parser, PLAIN | STRICT);
    csv_set_delim(&s.parser, (unsigned char)layout->separator);
    csv_set_blk_size(&s.parser, BCAT_MAX_FIELD);
    bcat_status status = split(&s, source, layout->header_offset, control);
    csv_free(&s.parser);
    if (status == BCAT_OK)
        drop_total_row(sheet);
    return status;
}

void bcat__sheet_release(bcat__sheet *sheet)
{
    for (size_t i = 0; i < sheet->width; i++)
        free(sheet->cells[i].data);
    free(sheet->cells);
    free(sheet->names.data);
    free(sheet->lines.data);
}
