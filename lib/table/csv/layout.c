/* Parses the first records with each likely separator. */
#include "table/csv/layout.h"

#include "core/error.h"
#include "core/memory.h"
#include "table/date.h"
#include "table/unicode.h"
#include "table/words.h"

#include <csv.h>

enum { SAMPLE_RECORDS = 128, SAMPLE_BYTES = 1 << 15, LINES_BEYOND = 8, MOST_NOTES = 10 };

/* A record that is neither empty nor a comment. */
typedef struct record {
    size_t offset, line;
    uint32_t fields, filled;
    uint32_t extent; /* The fields up to the last one that is filled. */
    uint32_t values; /* The fields that are data, not names. */
    bool after_gap, is_comment;
} record;

typedef struct sample {
    size_t count;
    record current;
    bool first_is_comment, first_is_no_comment;
    record records[SAMPLE_RECORDS];
} sample;

/* A name or a label may start with # too, but not like this. */
static bool is_plain_comment(const char *text)
{
    return text[0] == '#' && (text[1] == ' ' || text[1] == '#');
}

static void note_field(void *field, size_t length, void *context)
{
    record *current = &((sample *)context)->current;
    current->fields++;
    if (bcat__trim(field, length) == 0)
        return;
    const char *text = field;
    double values[2];
    if (current->fields == 1 && !(current->line == 1 && ((sample *)context)->first_is_no_comment))
        current->is_comment = is_plain_comment(text);
    current->filled++;
    current->extent = current->fields;
    current->values += bcat__is_digit(*text) || bcat__read_number(text, values) ||
                       bcat__read_date(text, values) || bcat__spells_missing(text);
}

static void note_record(int, void *context)
{
    sample *s = context;
    bool kept = s->current.filled > 0 && !s->current.is_comment;
    s->first_is_comment |= s->count == 0 && s->current.is_comment;
    if (kept && s->count < SAMPLE_RECORDS)
        s->records[s->count++] = s->current;
    s->current = (record){.after_gap = !kept};
}

size_t bcat__next_line(const char *text, size_t size, size_t offset)
{
    while (offset < size && text[offset] != '\n' && text[offset] != '\r')
        offset++;
    if (offset + 1 < size && text[offset] == '\r' && text[offset + 1] == '\n')
        offset++;
    return bcat__min(offset + 1, size);
}

/* Feeds libcsv line by line, to learn where each record starts. */
static bcat_status take_sample(const char *text, size_t size, bool whole, char separator, sample *s,
                               bcat_error *err)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, size + 2);
    s->count = 0;
    s->current = (record){};
    s->first_is_comment = false;
    size_t offset = 0, beyond = 0;
    for (size_t line = 1;
         offset < size && s->count < SAMPLE_RECORDS && !csv_error(&parser) && beyond < LINES_BEYOND;
         line++) {
        size_t end = bcat__next_line(text, size, offset);
        if (s->current.line == 0) {
            s->current.line = line;
            s->current.offset = offset;
        }
        csv_parse(&parser, text + offset, end - offset, note_field, note_record, s);
        /* libcsv passes over an empty line without a word. */
        if (s->current.line == line && s->current.fields == 0 && !parser.quoted &&
            !parser.entry_pos)
            note_record(0, s);
        offset = end;
        beyond += offset > SAMPLE_BYTES; /* A wide table still shows a few rows. */
    }
    bool failed = csv_error(&parser) != CSV_SUCCESS;
    if (!failed && ((whole && offset == size) || s->count == 0))
        csv_fini(&parser, note_field, note_record, s);
    csv_free(&parser);
    return failed ? bcat__out_of_memory(err) : BCAT_OK;
}

/* The commonest number of fields, or of fields in use; `support` is how many records have it. */
static uint32_t usual_width(const sample *s, bool in_use, size_t *support)
{
    uint32_t usual = 0;
    *support = 0;
    for (size_t i = 0; i < s->count; i++) {
        uint32_t width = in_use ? s->records[i].extent : s->records[i].fields;
        size_t alike = 0;
        for (size_t j = i; j < s->count; j++)
            alike += (in_use ? s->records[j].extent : s->records[j].fields) == width;
        if (alike > *support || (alike == *support && width > usual)) {
            usual = width;
            *support = alike;
        }
    }
    return usual;
}

/* A title is narrower than the table. Notes as wide as the table give themselves away by holding
 * a value, or by a gap between them and a row of names that has data below it. */
static size_t find_header(const sample *s)
{
    size_t support, first = SIZE_MAX;
    uint32_t extent = usual_width(s, true, &support), fields = usual_width(s, false, &support);
    for (size_t i = 0; i < s->count && (first == SIZE_MAX || i <= first + MOST_NOTES); i++) {
        const record *r = &s->records[i];
        if (r->extent < extent || r->fields + 1 < fields || 2 * r->filled < extent ||
            (r->filled == 1 && extent > 1 && (r->extent > 2 || r->after_gap)))
            continue;
        bool names_over_data = r->values == 0 && i + 1 < s->count && r[1].values > 0;
        if (first == SIZE_MAX)
            first = i;
        if (names_over_data && (i == first || r->after_gap || s->records[first].values > 0))
            return i;
    }
    if (first == SIZE_MAX)
        return 0;
    /* Data is no header: the row above is one that lacks a name. */
    const record *r = &s->records[first];
    return first > 0 && r->values > 0 && !r->after_gap && r[-1].values == 0 &&
                   2 * r[-1].filled >= extent && (r[-1].fields < fields || r[-1].filled > 1)
               ? first - 1
               : first;
}

/* How well a separator explains the sample: by the rows that agree, then by the header. */
static size_t merit(const sample *s)
{
    if (s->count == 0)
        return 1;
    size_t support, header = find_header(s), split = 0;
    usual_width(s, false, &support);
    if (s->records[header].fields < 2)
        return 1;
    for (size_t i = header; i < s->count; i++)
        split += s->records[i].fields >= s->records[header].extent;
    return 2 + 2 * (split + support) + (s->records[header].values == 0);
}

/* Excel's first line, such as "sep=;". Returns the separator, or 0. */
static char declared_separator(const char *text, size_t size)
{
    if (size > 5 && strncmp(text, "sep=", 4) == 0 && (text[5] == '\r' || text[5] == '\n'))
        return text[4];
    return 0;
}

/* Where a line starts. */
typedef struct line_start {
    size_t offset, line;
} line_start;

typedef struct file_start {
    const char *text;
    size_t size;
    bool whole;
    const char *separators; /* Those to try. */
} file_start;

/* Finds the layout of what follows `from`, and whether its header looks more like names than the
 * row below does. With `as_header`, the first line is no comment, and only it will do. */
static bcat_status try_layout(const file_start *file, line_start from, bool as_header,
                              bcat__layout *layout, bool *has_names, bcat_error *err)
{
    /* In a tie the earlier wins, since cells hold commas more often than tabs. A file of one
     * column is taken to use commas, so that a stray one is noticed. */
    size_t best = 0;
    for (const char *candidate = file->separators; *candidate; candidate++) {
        sample s;
        s.first_is_no_comment = as_header;
        BCAT_TRY(take_sample(file->text + from.offset, file->size - from.offset, file->whole,
                             *candidate, &s, err));
        size_t score = merit(&s);
        if (score < best || (score == best && (best > 1 || *candidate != ',')))
            continue;
        best = score;
        size_t at = find_header(&s);
        record header = s.count ? s.records[at] : (record){.line = 1};
        *has_names =
            s.count > 0 && !(as_header && header.line > 1) &&
            (header.values == 0 || (at + 1 < s.count && header.values < s.records[at + 1].values));
        *layout = (bcat__layout){.separator = *candidate,
                                 .header_offset = from.offset + header.offset,
                                 .header_line = from.line + header.line - 1,
                                 .has_comments = s.first_is_comment};
    }
    return BCAT_OK;
}

bcat_status bcat__find_layout(const char *text, size_t size, bool whole, char separator,
                              bcat__layout *layout, bcat_error *err)
{
    char declared = declared_separator(text, size), given[2] = {separator};
    if (!separator)
        given[0] = declared;
    file_start file = {text, size, whole, *given ? given : "\t;,|"};
    line_start top = {declared ? bcat__next_line(text, size, 0) : 0, declared ? 2 : 1};

    /* Opening lines that start with # are comments if names follow them. If data do, the last of
     * those lines may be the header. */
    line_start below = top, last = {};
    bool plain_comments = false, has_names = false;
    while (below.offset + 1 < size && text[below.offset] && strchr("#\r\n", text[below.offset])) {
        last = text[below.offset] == '#' ? below : last;
        plain_comments |= is_plain_comment(text + below.offset);
        below = (line_start){bcat__next_line(text, size, below.offset), below.line + 1};
    }
    if (last.line > 0)
        BCAT_TRY(try_layout(&file, below, false, layout, &has_names, err));
    if (last.line > 0 && !has_names)
        BCAT_TRY(try_layout(&file, last, true, layout, &has_names, err));
    if (!has_names)
        return try_layout(&file, top, false, layout, &has_names, err);
    layout->has_comments |= plain_comments;
    return BCAT_OK;
}
