/* The handle and its setters. */
#include "apc/apc.h"

#include "core/error.h"
#include "table/table.h"

#include <math.h>

enum { LARGEST_BATCH = 1 << 20 };

static bool is_missing(const bcat__key *data, size_t row)
{
    return data->numbers ? isnan(data->numbers[row]) : data->codes[row] == BCAT_MISSING_LEVEL;
}

static void describe_input(const bcat_apc *apc, bcat__apc_input *input)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < apc->rows; row++) {
        double value = bcat__row_count(apc, row) ? bcat__key_value(&input->data, row) : NAN;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    input->low = low;
    input->high = high;
    input->kind = input->data.numbers ? BCAT_APC_NUMBER : BCAT_APC_TWO_LEVELS;
    if (low == high)
        input->kind = BCAT_APC_CONSTANT;
    for (size_t row = 0; row < apc->rows && input->kind == BCAT_APC_TWO_LEVELS; row++)
        if (bcat__row_count(apc, row) && input->data.codes[row] > low &&
            input->data.codes[row] < high)
            input->kind = BCAT_APC_UNORDERED;
}

static bcat_status refuse_empty(const bcat_apc *apc, bcat_error *err)
{
    for (size_t column = 0; column < apc->width; column++) {
        size_t row = 0;
        while (row < apc->rows && bcat__table_is_missing(apc->table, column, row))
            row++;
        if (row == apc->rows)
            return bcat__fail(err, BCAT_ERR_DATA, "column \"%s\" has no values",
                              bcat_table_name(apc->table, column));
    }
    return bcat__fail(err, BCAT_ERR_DATA, "every row has a missing value or a count of 0");
}

/* Settles which rows are in use. `counts` is valid or NULL. */
static bcat_status count_rows(bcat_apc *apc, const double *counts, bcat_error *err)
{
    uint32_t *used = bcat__alloc(apc->rows, sizeof *used);
    if (!used)
        return bcat__out_of_memory(err);
    size_t total = 0, incomplete = 0;
    for (size_t row = 0; row < apc->rows; row++)
        total += used[row] = counts ? (uint32_t)counts[row] : 1;
    for (const bcat__apc_input *input = apc->inputs; input < apc->inputs + apc->width; input++)
        for (size_t row = 0; input->has_missing && row < apc->rows; row++)
            if (is_missing(&input->data, row)) {
                incomplete += used[row];
                used[row] = 0;
            }
    total -= incomplete;
    if (total == 0 || total > BCAT_MAX_ROWS || (!counts && !incomplete)) {
        free(used);
        used = nullptr;
    }
    if (total == 0)
        return refuse_empty(apc, err);
    if (total > BCAT_MAX_ROWS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "the counts sum to %zu; the most is %zu", total,
                          BCAT_MAX_ROWS);
    free(apc->counts);
    apc->counts = used;
    apc->total = total;
    apc->incomplete = incomplete;
    for (size_t column = 0; column < apc->width; column++)
        describe_input(apc, &apc->inputs[column]);
    return BCAT_OK;
}

static bcat_status read_column(bcat_apc *apc, size_t column, bcat_error *err)
{
    const double *numbers = bcat_table_numbers(apc->table, column);
    apc->inputs[column].data = (bcat__key){numbers, bcat__table_codes(apc->table, column)};
    bool has_missing = false, has_infinite = false;
    for (size_t row = 0; row < apc->rows; row++) {
        has_missing |= is_missing(&apc->inputs[column].data, row);
        has_infinite |= numbers && fabs(numbers[row]) == INFINITY;
    }
    apc->inputs[column].has_missing = has_missing;
    if (!numbers)
        return bcat__table_require_real_text(apc->table, column, err);
    for (size_t row = 0; has_infinite && row < apc->rows; row++)
        if (isinf(numbers[row]))
            return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": the value is infinite",
                              bcat__table_place(apc->table, row).text,
                              bcat_table_name(apc->table, column));
    return BCAT_OK;
}

static bcat_status read_inputs(bcat_apc *apc, const bcat_table *inputs, bcat_error *err)
{
    apc->rows = bcat_table_rows(inputs);
    apc->width = apc->chosen_count = bcat_table_columns(inputs);
    if (apc->rows == 0 || apc->width == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the table of inputs has no %s",
                          apc->rows ? "columns" : "rows");
    BCAT_TRY(bcat__table_share(inputs, &apc->table, err));
    apc->inputs = bcat__alloc(apc->width, sizeof *apc->inputs);
    if (!apc->inputs)
        return bcat__out_of_memory(err);
    for (size_t column = 0; column < apc->width; column++)
        BCAT_TRY(read_column(apc, column, err));
    return count_rows(apc, nullptr, err);
}

bcat_status bcat__apc_new(const bcat_table *inputs, const bcat__predictor *predictor,
                          bcat_apc **out, bcat_error *err)
{
    *out = nullptr;
    bcat_apc *apc = bcat__alloc(1, sizeof *apc);
    if (!apc) {
        if (predictor->release)
            predictor->release(predictor->user);
        return bcat__out_of_memory(err);
    }
    bcat__isa isa = bcat__best_isa();
    *apc = (bcat_apc){.predictor = *predictor,
                      .draws = predictor->draws,
                      .batch = BCAT_APC_BATCH,
                      .constant = 1,
                      .renormalise = true,
                      .shares = 1,
                      .pairing = BCAT_PAIRS_MATCHED,
                      .isa = isa,
                      .kernels = bcat__pair_kernels_for(isa)};
    bcat_status status = read_inputs(apc, inputs, err);
    if (status == BCAT_OK)
        *out = apc;
    else
        bcat_apc_free(apc);
    return status;
}

bcat_status bcat_apc_new(const bcat_table *inputs, bcat_predict_fn fn, void *user, bcat_apc **out,
                         bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(inputs);
    BCAT_REQUIRE(fn);
    BCAT_TRY(bcat__apc_new(inputs, &(bcat__predictor){.user = user, .draws = 1}, out, err));
    (*out)->fn = fn;
    return BCAT_OK;
}

bcat_status bcat_apc_set_pairing(bcat_apc *apc, bcat_pairing pairing, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    if ((unsigned)pairing > BCAT_PAIRS_MATCHED)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "there is no pairing %d", (int)pairing);
    apc->pairing = pairing;
    return BCAT_OK;
}

bcat_status bcat_apc_set_nearest(bcat_apc *apc, size_t count, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->nearest = count;
    return BCAT_OK;
}

bcat_status bcat_apc_set_constant(bcat_apc *apc, double constant, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    if (!(constant >= 1e-100 && constant <= 1e100))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the constant is %g; it must be from 1e-100 to 1e100", constant);
    apc->constant = constant;
    return BCAT_OK;
}

bcat_status bcat_apc_set_renormalise(bcat_apc *apc, bool renormalise, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->renormalise = renormalise;
    return BCAT_OK;
}

bcat_status bcat_apc_set_inputs(bcat_apc *apc, size_t count, const char *const *names,
                                bcat_error *err)
{
    BCAT_REQUIRE(apc);
    size_t *chosen = nullptr;
    if (count) {
        BCAT_REQUIRE(names);
        chosen = bcat__alloc(count, sizeof *chosen);
        if (!chosen)
            return bcat__out_of_memory(err);
    }
    for (size_t i = 0; i < count; i++) {
        bcat_status status = bcat_table_find(apc->table, names[i], &chosen[i], err);
        if (status != BCAT_OK) {
            free(chosen);
            return status;
        }
    }
    free(apc->chosen);
    apc->chosen = chosen;
    apc->chosen_count = count ? count : apc->width;
    return BCAT_OK;
}

bcat_status bcat_apc_set_counts(bcat_apc *apc, const double *counts, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    for (size_t row = 0; counts && row < apc->rows; row++) {
        double count = counts[row];
        if (!(count >= 0 && count == floor(count)))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s: the count is %g; it must be a whole number, 0 or more",
                              bcat__table_place(apc->table, row).text, count);
        if (count > (double)BCAT_MAX_ROWS)
            return bcat__fail(err, BCAT_ERR_LIMIT, "%s: the count is %g; the most is %zu",
                              bcat__table_place(apc->table, row).text, count, BCAT_MAX_ROWS);
    }
    return count_rows(apc, counts, err);
}

bcat_status bcat_apc_set_groups(bcat_apc *apc, const bcat_table *table, const char *column,
                                bcat_error *err)
{
    BCAT_REQUIRE(apc);
    bcat_table *groups = nullptr;
    if (table) {
        if (bcat_table_rows(table) != apc->rows)
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "the groups have %zu rows, but the inputs have %zu",
                              bcat_table_rows(table), apc->rows);
        size_t index = 0;
        BCAT_TRY(bcat_table_find(table, column, &index, err));
        BCAT_TRY(bcat__table_categories(table, index, &groups, err));
    }
    bcat_table_free(apc->groups);
    apc->groups = groups;
    apc->group_of = groups ? bcat__table_codes(groups, 0) : nullptr;
    return BCAT_OK;
}

bcat_status bcat_apc_set_draws(bcat_apc *apc, size_t draws, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    size_t most = apc->fn ? BCAT_MAX_ROWS : apc->predictor.draws;
    if (draws == 0 || draws > most)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "draws is %zu; it must be from 1 to %zu", draws,
                          most);
    apc->draws = draws;
    return BCAT_OK;
}

bcat_status bcat_apc_set_batch_size(bcat_apc *apc, size_t rows, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    if (rows == 0 || rows > LARGEST_BATCH)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the batch size is %zu; it must be from 1 to %d",
                          rows, LARGEST_BATCH);
    apc->batch = apc->fn ? rows : bcat__min(rows, BCAT_APC_BATCH);
    return BCAT_OK;
}

bcat_status bcat_apc_set_start_rows(bcat_apc *apc, size_t count, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->start_rows = count;
    return BCAT_OK;
}

bcat_status bcat_apc_set_end_rows(bcat_apc *apc, size_t count, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->end_rows = count;
    return BCAT_OK;
}

bcat_status bcat_apc_set_prediction_limit(bcat_apc *apc, size_t count, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->limit = count;
    return BCAT_OK;
}

bcat_status bcat_apc_set_seed(bcat_apc *apc, uint64_t seed, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->seed = seed;
    return BCAT_OK;
}

bcat_status bcat_apc_set_control(bcat_apc *apc, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    apc->control = bcat__control(control);
    return BCAT_OK;
}

void bcat_apc_free(bcat_apc *apc)
{
    if (!apc)
        return;
    if (apc->predictor.release)
        apc->predictor.release(apc->predictor.user);
    bcat_table_free(apc->table);
    bcat_table_free(apc->groups);
    free(apc->inputs);
    free(apc->counts);
    free(apc->chosen);
    free(apc);
}
