/* Hands a table out as a stream of one batch. Every array and schema owns what it points to, since
 * a consumer may move a child out and release it at any later time. */
#include "core/error.h"
#include "table/arrow/abi.h"
#include "table/date.h"
#include "table/storage.h"
#include "table/table.h"

#include <errno.h>
#include <math.h>

constexpr double MILLISECONDS_A_DAY = 86400000.0;

typedef struct arrow_export {
    bcat_table *table;
    bool delivered;
} arrow_export;

/* The private data of a schema or an array. */
typedef struct arrow_owner {
    bcat__arena arena;
    bcat__column *column; /* Whose cells the array shares, or NULL. */
    const void *buffers[3];
} arrow_owner;

static void release_owner(arrow_owner *owner)
{
    bcat__column_release(owner->column);
    bcat__arena_release(&owner->arena);
    free(owner);
}

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    release_owner(schema->private_data);
    schema->release = nullptr;
}

static void release_array(struct ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
    release_owner(array->private_data);
    array->release = nullptr;
}

/* These and the functions below return NULL or false if memory runs out. */
static bcat__arena *start_schema(struct ArrowSchema *schema, const char *format, const char *name)
{
    arrow_owner *owner = bcat__alloc(1, sizeof *owner);
    if (!owner)
        return nullptr;
    *schema =
        (struct ArrowSchema){.format = format,
                             .name = bcat__take_copy(&owner->arena, name, strlen(name) + 1, 1),
                             .flags = *format == '+' ? 0 : ARROW_FLAG_NULLABLE,
                             .release = release_schema,
                             .private_data = owner};
    return schema->name ? &owner->arena : nullptr;
}

static arrow_owner *start_array(struct ArrowArray *array, size_t length, int64_t buffers)
{
    arrow_owner *owner = bcat__alloc(1, sizeof *owner);
    if (owner)
        *array = (struct ArrowArray){.length = (int64_t)length,
                                     .n_buffers = buffers,
                                     .buffers = owner->buffers,
                                     .release = release_array,
                                     .private_data = owner};
    return owner;
}

static size_t text_size(const bcat__levels *levels)
{
    size_t size = 0;
    for (size_t level = 0; level < levels->count; level++)
        size += strlen(levels->text[level]);
    return size;
}

static bool describe_column(const bcat_table *table, size_t index, struct ArrowSchema *schema)
{
    const bcat__column *column = table->columns[index].data;
    const char *format = column->type == BCAT_COLUMN_TEXT ? "i" : "g";
    if (column->type == BCAT_COLUMN_DATE)
        format = bcat__has_times_of_day(table->rows, column->numbers) ? "tsm:" : "tdD";
    bcat__arena *arena = start_schema(schema, format, table->columns[index].name);
    if (!arena || column->type != BCAT_COLUMN_TEXT)
        return arena;
    schema->dictionary = bcat__take(arena, 1, sizeof *schema);
    return schema->dictionary &&
           start_schema(schema->dictionary, text_size(column->levels) > INT32_MAX ? "U" : "u", "");
}

static bool describe_table(const bcat_table *table, struct ArrowSchema *schema)
{
    bcat__arena *arena = start_schema(schema, "+s", "");
    struct ArrowSchema *children =
        arena ? bcat__take(arena, table->count, sizeof *schema) : nullptr;
    schema->children = children ? bcat__take(arena, table->count, sizeof children) : nullptr;
    for (size_t i = 0; schema->children && i < table->count; i++) {
        schema->children[schema->n_children++] = &children[i];
        if (!describe_column(table, i, &children[i]))
            return false;
    }
    return schema->children;
}

static bool export_levels(const bcat__levels *levels, struct ArrowArray *array)
{
    arrow_owner *owner = start_array(array, levels->count, 3);
    if (!owner)
        return false;
    size_t size = text_size(levels);
    bool large = size > INT32_MAX;
    void *offsets =
        bcat__take(&owner->arena, levels->count + 1, large ? sizeof(int64_t) : sizeof(int32_t));
    char *text = bcat__reserve(&owner->arena, size + 1, 1), *end = text;
    for (size_t level = 0; offsets && text && level < levels->count; level++) {
        end = stpcpy(end, levels->text[level]);
        if (large)
            ((int64_t *)offsets)[level + 1] = end - text;
        else
            ((int32_t *)offsets)[level + 1] = (int32_t)(end - text);
    }
    owner->buffers[1] = offsets;
    owner->buffers[2] = text;
    return offsets && text;
}

static void *export_dates(const bcat__column *column, size_t rows, bcat__arena *arena)
{
    bool timed = bcat__has_times_of_day(rows, column->numbers);
    void *cells = bcat__take(arena, rows, timed ? sizeof(int64_t) : sizeof(int32_t));
    for (size_t row = 0; cells && row < rows; row++) {
        double day = isnan(column->numbers[row]) ? 0 : column->numbers[row];
        if (timed)
            ((int64_t *)cells)[row] = llround(day * MILLISECONDS_A_DAY);
        else
            ((int32_t *)cells)[row] = (int32_t)day;
    }
    return cells;
}

static bool is_null(const bcat__column *column, size_t row)
{
    return column->codes ? column->codes[row] == BCAT_MISSING_LEVEL : isnan(column->numbers[row]);
}

/* Numbers and codes are shared, not copied. What a null cell holds is of no account to Arrow. */
static bool export_column(bcat__column *column, size_t rows, struct ArrowArray *array)
{
    arrow_owner *owner = start_array(array, rows, 2);
    if (!owner)
        return false;
    bcat__retain(&column->references);
    owner->column = column;
    for (size_t row = 0; row < rows; row++)
        array->null_count += is_null(column, row);
    uint8_t *valid = array->null_count ? bcat__take(&owner->arena, rows / 8 + 1, 1) : nullptr;
    for (size_t row = 0; valid && row < rows; row++)
        valid[row / 8] |= (uint8_t)(!is_null(column, row) << row % 8);
    owner->buffers[0] = valid;
    owner->buffers[1] = column->codes ? (void *)column->codes : column->numbers;
    if (column->type == BCAT_COLUMN_DATE)
        owner->buffers[1] = export_dates(column, rows, &owner->arena);
    if (column->levels)
        array->dictionary = bcat__take(&owner->arena, 1, sizeof *array);
    return !owner->arena.failed &&
           (!column->levels || export_levels(column->levels, array->dictionary));
}

static bool export_table(const bcat_table *table, struct ArrowArray *array)
{
    arrow_owner *owner = start_array(array, table->rows, 1);
    struct ArrowArray *children =
        owner ? bcat__take(&owner->arena, table->count, sizeof *array) : nullptr;
    array->children = children ? bcat__take(&owner->arena, table->count, sizeof children) : nullptr;
    for (size_t i = 0; array->children && i < table->count; i++) {
        array->children[array->n_children++] = &children[i];
        if (!export_column(table->columns[i].data, table->rows, &children[i]))
            return false;
    }
    return array->children;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    const arrow_export *source = stream->private_data;
    *out = (struct ArrowSchema){};
    if (describe_table(source->table, out))
        return 0;
    if (out->release)
        out->release(out);
    return ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    arrow_export *source = stream->private_data;
    *out = (struct ArrowArray){};
    source->delivered = source->delivered || export_table(source->table, out);
    if (!source->delivered && out->release)
        out->release(out);
    return source->delivered ? 0 : ENOMEM;
}

static const char *get_last_error(struct ArrowArrayStream *)
{
    return "out of memory";
}

static void release_stream(struct ArrowArrayStream *stream)
{
    arrow_export *source = stream->private_data;
    bcat_table_free(source->table);
    free(source);
    stream->release = nullptr;
}

bcat_status bcat_table_to_arrow(const bcat_table *table, struct ArrowArrayStream *out,
                                bcat_error *err)
{
    BCAT_REQUIRE(out);
    *out = (struct ArrowArrayStream){};
    BCAT_REQUIRE(table);
    arrow_export *source = bcat__alloc(1, sizeof *source);
    bcat_status status =
        source ? bcat__table_share(table, &source->table, err) : bcat__out_of_memory(err);
    if (status == BCAT_OK)
        *out =
            (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, source};
    else
        free(source);
    return status;
}
