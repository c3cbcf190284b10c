#include "loo/partition.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "dataset/dataset.h"

#include <math.h>

typedef struct cutting {
    const bcat_dataset *data;
    const bcat__observations *observations;
    bcat__arena *arena;
    bcat_table *categories; /* The column as ascending levels, or NULL to go by row. */
    double *keys;           /* By observation; infinite where the cell is missing. */
    /* The distinct keys, ascending: where each starts among the members, and the subjects before
     * it. Both have one more entry for the end. */
    size_t values, *starts;
    double *before;
} cutting;

static bcat_status read_column(cutting *c, const char *name, bcat_error *err)
{
    const bcat_table *table = c->data->source;
    size_t column;
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    if (bcat_table_type(table, column) == BCAT_COLUMN_TEXT)
        BCAT_TRY(bcat__table_require_real_text(table, column, err));
    return bcat__table_categories(table, column, &c->categories, err);
}

static bcat_status find_values(cutting *c, uint32_t *members, bcat_error *err)
{
    size_t count = c->observations->count;
    const uint32_t *codes = c->categories ? bcat__table_codes(c->categories, 0) : nullptr;
    for (size_t i = 0; i < count; i++) {
        size_t row = bcat__first_row(c->observations, i);
        size_t code = codes ? codes[c->data->source_row[row]] : row;
        c->keys[i] = code == BCAT_MISSING_LEVEL ? INFINITY : (double)code;
    }
    BCAT_TRY(bcat__order(count, c->keys, members, err));
    double subjects = 0;
    for (size_t k = 0; k < count && isfinite(c->keys[members[k]]); k++) {
        c->values += k == 0 || c->keys[members[k]] != c->keys[members[k - 1]];
        subjects += c->data->count[bcat__first_row(c->observations, members[k])];
        c->starts[c->values] = k + 1;
        c->before[c->values] = subjects;
    }
    return BCAT_OK;
}

/* Where a part that begins with value `first` ends, to share what is left most evenly. */
static size_t end_of_part(const cutting *c, size_t first, size_t parts_left)
{
    const double *before = c->before;
    double goal = before[first] + (before[c->values] - before[first]) / (double)parts_left;
    size_t end = first + 1;
    while (end + parts_left <= c->values && before[end] + before[end + 1] <= 2 * goal)
        end++;
    return end;
}

static const char *label_of(const cutting *c, size_t observation)
{
    size_t key = (size_t)c->keys[observation];
    if (c->categories)
        return bcat__arena_format(c->arena, "%s", bcat_table_level(c->categories, 0, key));
    bcat__place place = bcat__dataset_place(c->data, key);
    return bcat__arena_format(c->arena, "%s", place.text);
}

static bcat_status cut(cutting *c, const char *column, size_t parts, bcat__partition *out,
                       bcat_error *err)
{
    if (column)
        BCAT_TRY(read_column(c, column, err));
    BCAT_TRY(find_values(c, out->members, err));
    const char *subject = column ? column : "the order of the rows";
    out->parts = parts ? parts : bcat__max(c->values, 2);
    if (out->parts > BCAT_MAX_PARTS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "cannot split into %zu parts by %s; the most is %d",
                          out->parts, subject, BCAT_MAX_PARTS);
    if (c->values < out->parts)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "cannot split into %zu parts by %s, whose distinct values number %zu",
                          out->parts, subject, c->values);
    for (size_t part = 0, value = 0; part < out->parts; part++) {
        value = end_of_part(c, value, out->parts - part);
        out->start[part + 1] = c->starts[value];
        out->from[part] = label_of(c, out->members[out->start[part]]);
        out->to[part] = label_of(c, out->members[out->start[part + 1] - 1]);
    }
    if (c->arena->failed)
        return bcat__out_of_memory(err);
    return BCAT_OK;
}

bcat_status bcat__partition_by(const bcat_dataset *data, const bcat__observations *observations,
                               const char *column, size_t parts, bcat__arena *arena,
                               bcat__partition *out, bcat_error *err)
{
    if (parts == 1)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "parts is 1; it must be at least 2, or 0 for one part per value");
    size_t count = observations->count;
    *out = (bcat__partition){.members = bcat__take(arena, count, sizeof *out->members)};
    cutting c = {.data = data,
                 .observations = observations,
                 .arena = arena,
                 .keys = bcat__doubles(arena, count),
                 .starts = bcat__take(arena, count + 1, sizeof *c.starts),
                 .before = bcat__doubles(arena, count + 1)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat_status status = cut(&c, column, parts, out, err);
    bcat_table_free(c.categories);
    return status;
}
