/* A dataset's storage, its subsets and its life. */
#include "dataset/dataset.h"

#include "core/error.h"
#include "core/random.h"

bcat_status bcat__dataset_reserve(bcat_dataset *data, bool uppers, bool subjects, bcat_error *err)
{
    bcat__arena *arena = &data->arena;
    size_t rows = data->rows;
    data->entry = bcat__doubles(arena, rows);
    data->time = bcat__doubles(arena, rows);
    data->upper = uppers ? bcat__doubles(arena, rows) : nullptr;
    data->count = bcat__doubles(arena, rows);
    data->weight = data->weighted ? bcat__doubles(arena, rows) : data->count;
    data->outcome = bcat__take(arena, rows, sizeof *data->outcome);
    data->group = bcat__take(arena, rows, sizeof *data->group);
    data->subject = subjects ? bcat__take(arena, rows, sizeof *data->subject) : nullptr;
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__dataset_take(const bcat_dataset *data, size_t count, const uint32_t *rows,
                               bcat_dataset **out, bcat_error *err)
{
    *out = nullptr;
    bcat_dataset *subset = bcat__alloc(1, sizeof *subset);
    if (!subset)
        return bcat__out_of_memory(err);
    subset->parent = bcat__dataset_retain(data->parent ? data->parent : data);
    bcat__copy_members(subset, data, bcat_dataset, source);
    subset->source_row = bcat__take(&subset->arena, count, sizeof *subset->source_row);
    subset->values =
        bcat__gather_inputs(data->schema->input_count, data->values, count, rows, &subset->arena);
    subset->rows = count;
    if (bcat__dataset_reserve(subset, data->upper, data->subject, err) != BCAT_OK) {
        bcat_dataset_free(subset);
        return BCAT_ERR_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        size_t row = rows[i];
        subset->source_row[i] = data->source_row[row];
        subset->entry[i] = data->entry[row];
        subset->time[i] = data->time[row];
        subset->count[i] = data->count[row];
        subset->weight[i] = data->weight[row];
        if (data->upper)
            subset->upper[i] = data->upper[row];
        subset->outcome[i] = data->outcome[row];
        subset->group[i] = data->group[row];
        if (data->subject)
            subset->subject[i] = data->subject[row];
    }
    *out = subset;
    return BCAT_OK;
}

bcat_status bcat__dataset_thin(const bcat_dataset *data, size_t most, bcat_dataset **out,
                               bcat_error *err)
{
    bcat__arena arena = {};
    bcat__row_groups subjects;
    size_t count = bcat__min(data->rows, most);
    bcat_status status = bcat__rows_by_subject(data, false, &arena, &subjects, err);
    /* The place within a stretch is irregular, since files may have a period. */
    bcat__random random = bcat__stream(0, BCAT_STREAM_ROW_SAMPLE, 0);
    for (size_t i = 0; i < count && status == BCAT_OK; i++) {
        size_t start = i * data->rows / count;
        subjects.rows[i] =
            subjects
                .rows[start + bcat__uniform_index(&random, (i + 1) * data->rows / count - start)];
    }
    if (status == BCAT_OK)
        status = bcat__dataset_take(data, count, subjects.rows, out, err);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat_dataset_subset(const bcat_dataset *data, size_t count, const size_t *rows,
                                bcat_dataset **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    BCAT_REQUIRE(rows);
    if (count == 0 || count > BCAT_MAX_ROWS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu; a dataset has 1 to %zu rows",
                          count, BCAT_MAX_ROWS);
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= data->rows)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "rows[%zu] is %zu, but there are %zu rows", i,
                              rows[i], data->rows);
    uint32_t *narrow = bcat__alloc(count, sizeof *narrow);
    if (!narrow)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (uint32_t)rows[i];
    bcat_status status = bcat__dataset_take(data, count, narrow, out, err);
    free(narrow);
    return status;
}

bcat_status bcat__rows_by_subject(const bcat_dataset *data, bool only_ended, bcat__arena *arena,
                                  bcat__row_groups *out, bcat_error *err)
{
    /* These two hold a group's index plus 1, or 0 for none. */
    uint32_t *of_row = bcat__take(arena, data->rows, sizeof *of_row);
    uint32_t *of_subject = bcat__take(arena, data->subject ? data->subjects : 0, sizeof(uint32_t));
    uint32_t *start = bcat__take(arena, data->rows + 2, sizeof *start), count = 0;
    uint32_t *rows = bcat__take(arena, data->rows, sizeof *rows);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        if (only_ended && data->outcome[row] == BCAT_CENSORED)
            continue;
        uint32_t *known = data->subject ? &of_subject[data->subject[row]] : &of_row[row];
        if (*known == 0)
            *known = ++count;
        of_row[row] = *known;
        start[*known + 1]++;
    }
    for (size_t i = 1; i < count; i++)
        start[i + 1] += start[i];
    for (uint32_t row = 0; row < data->rows; row++)
        if (of_row[row])
            rows[start[of_row[row]]++] = row;
    *out = (bcat__row_groups){count, start, rows};
    return BCAT_OK;
}

bcat_status bcat__alike_rows(const bcat_dataset *data, bcat__arena *arena, bcat__kinds *kinds,
                             bcat_error *err)
{
    uint32_t *outcomes = bcat__take(arena, data->rows, sizeof *outcomes);
    if (!outcomes)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        outcomes[row] = data->outcome[row];
    const bcat__key keys[] = {{.numbers = data->time},
                              {.numbers = data->entry},
                              {.codes = outcomes},
                              {.numbers = data->upper}};
    return bcat__distinct_cases(data->schema->input_count, data->values, data->rows,
                                data->upper ? 4 : 3, keys, arena, kinds, err);
}

size_t bcat_dataset_rows(const bcat_dataset *data)
{
    return data ? data->rows : 0;
}

bcat_dataset *bcat__dataset_retain(const bcat_dataset *data)
{
    bcat__retain(&data->references);
    return (bcat_dataset *)data;
}

void bcat_dataset_free(bcat_dataset *data)
{
    while (data && bcat__release(&data->references)) {
        bcat_dataset *parent = data->parent;
        if (!parent) {
            bcat_table_free(data->source);
            bcat_table_free(data->omitted);
            bcat__schema_release(data->schema);
        }
        bcat__arena_release(&data->arena);
        free(data);
        data = parent;
    }
}
