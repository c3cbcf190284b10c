/* libcsv splits the rows, and this checks the text and the shape of each. */
#include "table/csv/sheet.h"

#include "core/control.h"
#include "core/error.h"
#include "table/number.h"
#include "table/sizes.h"
#include "table/unicode.h"
#include "table/words.h"

#include <csv.h>
#include <endian.h>
#include <math.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define BCAT_MAX_FIELD ((size_t)1 << 20)

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, PLAIN = CSV_REPALL_NL | CSV_APPEND_NULL };

enum { MOST_CHUNKS_RESERVED = 1024 };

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

/* Checks the bytes of a cell, and counts the line ends within it. */
static bcat_status inspect(splitter *s, const char *text, size_t length)
{
    for (size_t at = 0, step; at < length; at += step) {
        if (!text[at])
            return bcat__fail(s->err, BCAT_ERR_DATA,
                              "line %zu holds a NUL byte: the file is not text, or needs its "
                              "encoding set, such as UTF-16LE",
                              s->line);
        step = text[at] & 0x80 ? bcat__character_length(text + at) : 1;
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

static bcat_status store(splitter *s, size_t column, char *text, size_t length)
{
    BCAT_TRY(tidy(s, text, &length));
    if (!s->sheet->cells)
        return store_name(s, column, text, length);
    s->in_comment |= column == 0 && s->skips_comments && *text == '#' && !s->parser.quoted &&
                     !bcat__spells_missing(text);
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
    if (s->status == BCAT_OK)
        s->status = store(s, s->fields++, field, length);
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

static bcat_status parse(splitter *s, const char *text, size_t size)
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

typedef signed char block __attribute__((vector_size(16)));

/* How many bytes of a block come before a `stop`, a quote, or one that is not printable ASCII. */
static inline size_t plain_bytes(block bytes, block stop)
{
    block ends = (bytes < ' ') | (bytes == '"') | (bytes == stop);
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)ends) | 1U << sizeof bytes);
#else
    uint64_t halves[2];
    memcpy(halves, &ends, sizeof halves);
    if (halves[0])
        return (size_t)__builtin_ctzll(le64toh(halves[0])) / 8;
    return halves[1] ? 8 + (size_t)__builtin_ctzll(le64toh(halves[1])) / 8 : sizeof bytes;
#endif
}

/* Goes on where plain_bytes met a byte beyond ASCII, `length` bytes into a cell. Copies the cell
 * and returns its length, or 0 unless it is valid, needs no trimming and ends within `room` bytes.
 */
[[gnu::noinline, gnu::cold]] static size_t take_wide_cell(const char *text, size_t length,
                                                          size_t room, char stop, char *copy)
{
    for (size_t step; length + sizeof(block) < room; length += step) {
        unsigned char byte = (unsigned char)text[length];
        if (byte < ' ' || byte == '"' || text[length] == stop) {
            memcpy(copy, text, length);
            return bcat__space_length(text) || bcat__ends_in_space(text, length) ? 0 : length;
        }
        step = byte < 0x80 ? 1 : bcat__character_length(text + length);
        if (step == 0)
            break;
    }
    return 0;
}

/* Stores the cell at `text` if it needs no parsing or tidying, and `mark` follows it, where LF
 * stands for either line end. Returns the position of that mark, or NULL. */
[[gnu::always_inline]] static inline const char *take_plain_cell(const char *text, const char *end,
                                                                 bool quoted, block stop, char mark,
                                                                 bcat__bytes *cells)
{
    size_t size = cells->size, room = bcat__min(cells->capacity - size, (size_t)(end - text));
    size_t length = 0, plain = sizeof(block);
    char *data = cells->data;
    for (; plain == sizeof(block); length += plain) {
        if (length + 2 * sizeof(block) > room)
            return nullptr;
        block bytes;
        memcpy(&bytes, text + length, sizeof bytes);
        memcpy(data + size + length, &bytes, sizeof bytes);
        plain = plain_bytes(bytes, stop);
    }
    if (text[length] & 0x80) /* After a failure, the mark is not found below. */
        length = take_wide_cell(text, length, room, (char)stop[0], data + size);
    const char *after = text + length + quoted;
    if ((quoted && text[length] != '"') || (*after != mark && (mark != '\n' || *after != '\r')))
        return nullptr;
    /* Spaces, the comment sign and the apostrophe all come before the bracket. */
    if (length > 0 && (text[length - 1] == ' ' || (*text < '(' && strchr(" #'", *text))))
        return nullptr;
    data[size + length] = '\0';
    cells->size = size + length + 1;
    return after;
}

/* A short cut past libcsv, which takes several times as long, for as long as the cells are plain.
 * Starts at a row, and returns where libcsv is to go on. */
static const char *take_plain_rows(splitter *s, const char *text, const char *end)
{
    size_t width = s->sheet->width;
    char separator = s->sheet->separator;
    const block separators = (block){} + (signed char)separator, none = {};
    bcat__bytes *cells = s->sheet->cells;
    end = text + bcat__min((size_t)(end - text), BCAT_MAX_FIELD);
    /* A row that starts with an empty cell may be an empty row. */
    while (s->status == BCAT_OK && end - text > 2 && (unsigned char)*text >= ' ' &&
           *text != separator && (text[0] != '"' || text[1] != '"')) {
        for (size_t column = 0; column < width; column++) {
            char next = (char)(column + 1 < width ? separator : '\n');
            const char *mark =
                *text == '"' ? take_plain_cell(text + 1, end, true, none, next, &cells[column])
                             : take_plain_cell(text, end, false, separators, next, &cells[column]);
            if (!mark && column == 0)
                return text;
            if (!mark) { /* libcsv resumes at the separator, and counts the cell before it. */
                s->stored = column;
                s->fields = column - 1;
                return text - 1;
            }
            text = mark + 1;
        }
        text += text[-1] == '\r' && *text == '\n';
        s->fields = s->stored = width;
        on_row(text[-1], s);
    }
    return text;
}

static bcat_status split_chunk(splitter *s, const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        if (s->sheet->cells && s->fields == 0 && !s->parser.quoted && s->parser.entry_pos == 0)
            text = take_plain_rows(s, text, end);
        size_t length = bcat__next_line(text, (size_t)(end - text), 0);
        BCAT_TRY(parse(s, text, length));
        text += length;
    }
    return s->status;
}

/* Sizes the columns for the whole file from its first chunk, so that they need not be moved. */
static bcat_status reserve_columns(bcat__sheet *sheet, const bcat__source *source, bcat_error *err)
{
    size_t chunks = bcat__min(source->size / bcat__max(source->taken, 1), MOST_CHUNKS_RESERVED);
    for (size_t i = 0; !source->ended && i < sheet->width; i++)
        if (!bcat__bytes_reserve(&sheet->cells[i],
                                 sheet->cells[i].size * (chunks + 1 + chunks / 8)))
            return bcat__out_of_memory(err);
    return BCAT_OK;
}

static bcat_status split(splitter *s, bcat__source *source, size_t offset,
                         const bcat_control *control)
{
    BCAT_TRY(split_chunk(s, source->chunk + offset, source->chunk_size - offset));
    BCAT_TRY(reserve_columns(s->sheet, source, s->err));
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
    double totals[2], sums[2] = {}, values[2];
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
