/* Takes all the batches of a stream, and then makes each column from them. */
#include "core/error.h"
#include "core/parallel.h"
#include "table/arrow/cells.h"
#include "table/date.h"
#include "table/storage.h"
#include "table/unicode.h"

#include <errno.h>
#include <math.h>

enum { CELLS_WORTH_THREADS = 200000, INDEX_BLOCK = 1024 };
#define UNSEEN (BCAT_MISSING_LEVEL - 1)

typedef struct arrow_import {
    struct ArrowSchema schema;
    bcat__bytes batches; /* Of struct ArrowArray, none of them empty. */
    bcat_table *table;
} arrow_import;

/* One column on its way in. */
typedef struct arrow_field {
    const char *name;
    bcat__arrow_type type;  /* Of the values, which may be in a dictionary. */
    bcat__arrow_type index; /* Of the indices into one. */
    bool has_dictionary;
    bcat__column *column;
    bcat__spellings spellings;
    const struct ArrowArray *dictionary; /* The last that was used... */
    bcat__bytes dictionary_codes;        /* ...and a code for each of its entries, or UNSEEN. */
    bcat_error *err;
} arrow_field;

/* The cells of a column that one batch holds. */
typedef struct arrow_chunk {
    const struct ArrowArray *batch, *array;
    size_t first; /* The index of the first in the array. */
    size_t row, count;
} arrow_chunk;

static bcat_status fail_in_stream(struct ArrowArrayStream *stream, int code, bcat_error *err)
{
    const char *cause = stream->get_last_error ? stream->get_last_error(stream) : nullptr;
    if (code == ENOMEM)
        return bcat__out_of_memory(err);
    return bcat__fail(err, BCAT_ERR_IO, "the Arrow stream failed with error %d%s%.*s", code,
                      cause ? ": " : "", cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static bcat_status fail_on_cell(const arrow_field *field, size_t row, const char *cause)
{
    return bcat__fail(field->err, BCAT_ERR_DATA, "row %zu, column \"%s\": %s", row + 1, field->name,
                      cause);
}

static bcat_status parse_field(const struct ArrowSchema *schema, arrow_field *field)
{
    const struct ArrowSchema *values = schema->dictionary ? schema->dictionary : schema;
    field->has_dictionary = schema->dictionary;
    if (!values->dictionary && bcat__arrow_parse_type(values->format, &field->type) &&
        (values == schema || (strlen(schema->format) == 1 && strchr("cCsSiIlL", *schema->format) &&
                              bcat__arrow_parse_type(schema->format, &field->index))))
        return BCAT_OK;
    return bcat__fail(field->err, BCAT_ERR_DATA,
                      "column \"%s\" has the Arrow format \"%s\", which is not numbers, text or "
                      "dates; convert it or leave it out",
                      field->name, values->format);
}

static bool is_text(const char *text, size_t length)
{
    for (size_t at = 0, step; at < length; at += step) {
        step = text[at] & 0x80 ? bcat__character_length(text + at) : text[at] != '\0';
        if (step == 0)
            return false;
    }
    return true;
}

static bcat_status find_code(arrow_field *field, const struct ArrowArray *array, size_t index,
                             size_t row, uint32_t *code)
{
    char room[BCAT_ARROW_TEXT_SIZE];
    size_t length, before = field->spellings.count;
    const char *text = bcat__arrow_text(&field->type, array, index, room, &length);
    *code = BCAT_MISSING_LEVEL;
    if (!text)
        return fail_on_cell(field, row, "the Arrow array holds no valid value");
    if (length == 0)
        return BCAT_OK;
    BCAT_TRY(bcat__spellings_add(&field->spellings, text, length, code, field->err));
    if (*code == before &&
        !is_text(field->spellings.storage.data + bcat__spelling_start(&field->spellings, before),
                 length))
        return fail_on_cell(field, row, "the text holds a NUL byte, or is not UTF-8");
    return BCAT_OK;
}

/* Batches mostly share one dictionary. All are alive, so the same buffers hold the same cells. */
static bcat_status use_dictionary(arrow_field *field, const struct ArrowArray *next)
{
    const struct ArrowArray *last = field->dictionary;
    if (last && last->length == next->length && last->offset == next->offset &&
        last->n_buffers == next->n_buffers &&
        (next->length == 0 || next->n_buffers == 0 ||
         memcmp(last->buffers, next->buffers, (size_t)next->n_buffers * sizeof(void *)) == 0))
        return BCAT_OK;
    field->dictionary = next;
    if (!bcat__bytes_reserve(&field->dictionary_codes, (size_t)next->length * sizeof(uint32_t)))
        return bcat__out_of_memory(field->err);
    for (int64_t i = 0; i < next->length; i++)
        ((uint32_t *)field->dictionary_codes.data)[i] = UNSEEN;
    return BCAT_OK;
}

/* Only the entries that some row uses become levels. */
static bcat_status read_indices(arrow_field *field, arrow_chunk chunk)
{
    const struct ArrowArray *dictionary = chunk.array->dictionary;
    BCAT_TRY(use_dictionary(field, dictionary));
    uint32_t *codes = field->column->codes + chunk.row;
    uint32_t *code_of = (uint32_t *)field->dictionary_codes.data;
    const void *in_use = bcat__arrow_validity(chunk.batch);
    double indices[INDEX_BLOCK];
    for (size_t i = 0; i < chunk.count; i++) {
        if (i % INDEX_BLOCK == 0)
            bcat__arrow_numbers(&field->index, chunk.array, chunk.first + i,
                                bcat__min(chunk.count - i, INDEX_BLOCK), indices);
        double index = indices[i % INDEX_BLOCK];
        codes[i] = BCAT_MISSING_LEVEL;
        if (isnan(index) || (in_use && !bcat__arrow_bit(in_use, (size_t)chunk.batch->offset + i)))
            continue;
        if (index < 0 || index >= (double)dictionary->length)
            return fail_on_cell(field, chunk.row + i, "the index is outside the dictionary");
        int64_t entry = (int64_t)index;
        if (code_of[entry] == UNSEEN)
            BCAT_TRY(find_code(field, dictionary, (size_t)(dictionary->offset + entry),
                               chunk.row + i, &code_of[entry]));
        codes[i] = code_of[entry];
    }
    return BCAT_OK;
}

static bcat_status read_text(arrow_field *field, arrow_chunk chunk)
{
    uint32_t *codes = field->column->codes + chunk.row;
    const void *in_use = bcat__arrow_validity(chunk.batch);
    for (size_t i = 0; i < chunk.count; i++)
        if (in_use && !bcat__arrow_bit(in_use, (size_t)chunk.batch->offset + i))
            codes[i] = BCAT_MISSING_LEVEL;
        else
            BCAT_TRY(find_code(field, chunk.array, chunk.first + i, chunk.row + i, &codes[i]));
    return BCAT_OK;
}

static bcat_status read_numbers(arrow_field *field, arrow_chunk chunk, bool *exact)
{
    double *values = field->column->numbers + chunk.row;
    const void *in_use = bcat__arrow_validity(chunk.batch);
    *exact = bcat__arrow_numbers(&field->type, chunk.array, chunk.first, chunk.count, values);
    for (size_t i = 0; in_use && i < chunk.count; i++)
        if (!bcat__arrow_bit(in_use, (size_t)chunk.batch->offset + i))
            values[i] = NAN;
    for (size_t i = 0; field->type.is_date && i < chunk.count; i++)
        if (values[i] < BCAT_FIRST_DAY || values[i] >= BCAT_END_DAY)
            return fail_on_cell(field, chunk.row + i, "the date is outside the years 1 to 9999");
    return BCAT_OK;
}

/* Reads a column as this type. Stops, clearing `exact`, at a number that it cannot hold. */
static bcat_status read_column(const arrow_import *job, size_t index, arrow_field *field,
                               bcat_column_type type, bool *exact)
{
    field->column = bcat__table_renew_column(job->table, index, type);
    if (!field->column)
        return bcat__out_of_memory(field->err);
    const struct ArrowArray *batch = (const struct ArrowArray *)job->batches.data;
    *exact = true;
    for (size_t row = 0; row < job->table->rows && *exact; row += (size_t)batch++->length) {
        const struct ArrowArray *array = batch->children[index];
        if (!bcat__arrow_is_sound(field->has_dictionary ? &field->index : &field->type, array,
                                  batch->offset + batch->length) ||
            (field->has_dictionary && !bcat__arrow_is_sound(&field->type, array->dictionary, 0)))
            return fail_on_cell(field, row, "the Arrow array does not match its schema");
        arrow_chunk chunk = {batch, array, (size_t)(array->offset + batch->offset), row,
                             (size_t)batch->length};
        if (type != BCAT_COLUMN_TEXT)
            BCAT_TRY(read_numbers(field, chunk, exact));
        else
            BCAT_TRY((field->has_dictionary ? read_indices : read_text)(field, chunk));
    }
    if (type != BCAT_COLUMN_TEXT)
        return BCAT_OK;
    return bcat__spellings_finish(&field->spellings, BCAT_MERGE_NONE, job->table->rows,
                                  field->column->codes, &field->column->levels, field->err);
}

static bcat_status import_column(void *context, size_t index, bcat__worker *worker)
{
    const arrow_import *job = context;
    arrow_field field = {.name = job->table->columns[index].name, .err = worker->err};
    BCAT_TRY(parse_field(job->schema.children[index], &field));
    bool done = false;
    if (!field.has_dictionary && field.type.kind < BCAT_ARROW_STRING)
        BCAT_TRY(read_column(job, index, &field,
                             field.type.is_date ? BCAT_COLUMN_DATE : BCAT_COLUMN_NUMBER, &done));
    /* Whole numbers that no double holds are identifiers, as in a CSV file. */
    bcat_status status = done ? BCAT_OK : read_column(job, index, &field, BCAT_COLUMN_TEXT, &done);
    bcat__spellings_release(&field.spellings);
    free(field.dictionary_codes.data);
    return status;
}

/* Names the columns, and refuses what it can before any batch is made. */
static bcat_status read_schema(arrow_import *job, bcat_error *err)
{
    const struct ArrowSchema *schema = &job->schema;
    if (strcmp(schema->format, "+s") != 0)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "the Arrow stream holds arrays of the format \"%s\", not record batches",
                          schema->format);
    size_t width = (size_t)schema->n_children;
    if (width > BCAT_MAX_COLUMNS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "a table has at most %zu columns", BCAT_MAX_COLUMNS);
    const char **names = bcat__alloc(width, sizeof *names);
    if (!names)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < width; i++)
        names[i] = schema->children[i]->name ? schema->children[i]->name : "";
    bcat_status status =
        bcat__table_name_columns(job->table, width, names, "the Arrow schema", err);
    free((void *)names);
    for (size_t i = 0; status == BCAT_OK && i < width; i++)
        status = parse_field(schema->children[i],
                             &(arrow_field){.name = job->table->columns[i].name, .err = err});
    return status;
}

static bcat_status take_batches(struct ArrowArrayStream *stream, arrow_import *job, bcat_error *err)
{
    for (;;) {
        struct ArrowArray batch = {};
        int code = stream->get_next(stream, &batch);
        if (code != 0 || !batch.release)
            return code ? fail_in_stream(stream, code, err) : BCAT_OK;
        if (batch.length == 0) {
            batch.release(&batch);
            continue;
        }
        if (!bcat__bytes_append(&job->batches, &batch, sizeof batch)) {
            batch.release(&batch);
            return bcat__out_of_memory(err);
        }
        if (batch.n_children != job->schema.n_children || batch.length < 0 || batch.offset < 0)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "row %zu: the Arrow batch does not match its schema",
                              job->table->rows + 1);
        job->table->rows += (size_t)batch.length;
        BCAT_TRY(bcat__check_rows(job->table->rows, err));
    }
}

static bcat_status read_stream(struct ArrowArrayStream *stream, arrow_import *job, bcat_error *err)
{
    struct ArrowSchema schema = {};
    int code = stream->get_schema(stream, &schema);
    if (code != 0)
        return fail_in_stream(stream, code, err);
    job->schema = schema;
    BCAT_TRY(bcat_table_new(0, &job->table, err));
    BCAT_TRY(read_schema(job, err));
    BCAT_TRY(take_batches(stream, job, err));
    size_t width = job->table->count;
    bool large = job->table->rows * width >= CELLS_WORTH_THREADS;
    return bcat__parallel_for(nullptr, bcat__thread_count(nullptr, large ? width : 1, false), width,
                              import_column, job, err);
}

bcat_status bcat_table_from_arrow(struct ArrowArrayStream *stream, bcat_table **out,
                                  bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(stream);
    if (!stream->release)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the Arrow stream has already been released");
    arrow_import job = {};
    bcat_status status = read_stream(stream, &job, err);
    for (size_t at = 0; at < job.batches.size; at += sizeof(struct ArrowArray)) {
        struct ArrowArray *batch = (struct ArrowArray *)(job.batches.data + at);
        batch->release(batch);
    }
    free(job.batches.data);
    if (job.schema.release)
        job.schema.release(&job.schema);
    stream->release(stream);
    return bcat__table_deliver(status, job.table, out);
}
