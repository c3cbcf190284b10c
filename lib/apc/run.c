/* Whole runs, shares of them, and runs by row. */
#include "apc/summary.h"
#include "apc/sweep.h"

#include "core/error.h"
#include "core/parallel.h"

#include <math.h>
#include <stdckdint.h>
#include <string.h>

/* A share's numbers begin with these, and go on with its tallies. */
enum { SHARE_INDEX, SHARE_COUNT, SHARE_FINGERPRINT, SHARE_HEADER };

/* Inputs are matched side by side on threads, if the rows repay starting them. */
enum { ROWS_WORTH_THREADS = 400, MOST_SIDE_BY_SIDE = 16 };

static bcat_status tally_input(bcat__pairing *pairing, double *tallies, const bcat_control *control,
                               bcat_error *err)
{
    bcat__sweep sweep = {.tallies = tallies};
    if (pairing->apc->share == 0)
        bcat__tally_of(pairing->apc, tallies, 0)->facts = pairing->facts;
    size_t folds = bcat__sampled_ends(pairing->apc) ? BCAT_END_FOLDS : 0;
    bcat_control stage = bcat__stage(control, 0, folds ? 0.5 : 1);
    BCAT_TRY(bcat__run_sweep(pairing, &sweep, &stage, err));
    for (sweep.fold = 1; sweep.fold <= folds; sweep.fold++) {
        double step = 0.5 / BCAT_END_FOLDS, done = 0.5 + step * (double)sweep.fold;
        stage = bcat__stage(control, done - step, done);
        BCAT_TRY(bcat__pairing_use_fold(pairing, sweep.fold, err));
        BCAT_TRY(bcat__run_sweep(pairing, &sweep, &stage, err));
    }
    return BCAT_OK;
}

/* Some of the chosen inputs, from the first. A constant one has no pairing. */
typedef struct input_range {
    const bcat__apc_shared *shared;
    size_t first;
    bcat__pairing *pairings;
} input_range;

static bcat_status open_pairing(void *context, size_t task, bcat__worker *thread)
{
    const input_range *range = context;
    const bcat_apc *apc = range->shared->apc;
    size_t column = bcat__chosen_column(apc, range->first + task);
    if (apc->inputs[column].kind == BCAT_APC_CONSTANT)
        return BCAT_OK;
    return bcat__pairing_open(range->shared, column, nullptr, &range->pairings[task], thread->err);
}

static bcat_control stage_of(const bcat_apc *apc, size_t from, size_t to)
{
    double inputs = (double)apc->chosen_count;
    return bcat__stage(&apc->control, (double)from / inputs, (double)to / inputs);
}

static bcat_status tally_range(input_range *range, size_t count, size_t threads, double *tallies,
                               bcat_error *err)
{
    const bcat_apc *apc = range->shared->apc;
    bcat_control stage = stage_of(apc, range->first, range->first);
    bcat_status status =
        bcat__parallel_for(&stage, bcat__min(threads, count), count, open_pairing, range, err);
    for (size_t i = 0, at = range->first; i < count; i++, at++) {
        stage = stage_of(apc, at, at + 1);
        if (status == BCAT_OK && range->pairings[i].apc)
            status = tally_input(&range->pairings[i], tallies + at * bcat__input_doubles(apc),
                                 &stage, err);
        bcat__pairing_close(&range->pairings[i]);
        range->pairings[i].apc = nullptr;
    }
    return status;
}

static bcat_status tally_inputs(bcat__apc_shared *shared, double *tallies, bcat_error *err)
{
    const bcat_apc *apc = shared->apc;
    size_t useful = apc->pairing == BCAT_PAIRS_MATCHED && apc->rows >= ROWS_WORTH_THREADS
                        ? apc->chosen_count
                        : 1;
    size_t threads = bcat__thread_count(&apc->control, bcat__min(useful, MOST_SIDE_BY_SIDE), false);
    input_range range = {shared, 0, bcat__take(&shared->arena, threads, sizeof(bcat__pairing))};
    if (!range.pairings)
        return bcat__out_of_memory(err);
    for (; range.first < apc->chosen_count; range.first += threads)
        BCAT_TRY(tally_range(&range, bcat__min(threads, apc->chosen_count - range.first), threads,
                             tallies, err));
    return bcat__report(&apc->control, 1, err);
}

static bcat_status tally_share(const bcat_apc *apc, double *tallies, bcat_error *err)
{
    bcat__apc_shared shared;
    bcat_status status = bcat__apc_shared_open(apc, nullptr, &shared, err);
    if (status == BCAT_OK)
        status = tally_inputs(&shared, tallies, err);
    bcat__arena_release(&shared.arena);
    return status;
}

/* Room for a share's numbers, or NULL. */
static double *share_new(const bcat_apc *apc, size_t *size)
{
    if (ckd_mul(size, apc->chosen_count, bcat__input_doubles(apc)) ||
        ckd_add(size, *size, (size_t)SHARE_HEADER))
        return nullptr;
    return bcat__alloc(*size, sizeof(double));
}

bcat_status bcat_apc_run(const bcat_apc *apc, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    size_t size = 0;
    double *tallies = share_new(apc, &size);
    if (!tallies)
        return bcat__out_of_memory(err);
    bcat_status status = tally_share(apc, tallies, err);
    if (status == BCAT_OK)
        status = bcat__summarise_tallies(apc, tallies, out, err);
    free(tallies);
    return status;
}

static uint64_t mix(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ (bits >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

/* Of all that a share depends on but the predictor. A whole number that a double holds. */
static double fingerprint(const bcat_apc *apc)
{
    const uint64_t settings[] = {apc->pairing,     apc->nearest, apc->start_rows, apc->end_rows,
                                 apc->renormalise, apc->draws,   apc->limit};
    uint64_t hash = mix(apc->seed, apc->constant);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        hash = mix(hash, (double)settings[i]);
    for (size_t i = 0; i < apc->chosen_count; i++)
        hash = mix(hash, (double)bcat__chosen_column(apc, i));
    for (size_t row = 0; row < apc->rows; row++) { /* A sum, so that their order is free. */
        uint64_t row_hash = mix(1, apc->groups ? apc->group_of[row] : 0);
        if (apc->weights)
            row_hash = mix(row_hash, apc->weights[row]);
        for (size_t column = 0; column < apc->width; column++)
            row_hash = mix(row_hash, bcat__key_value(&apc->inputs[column].data, row));
        hash += row_hash * bcat__row_count(apc, row);
    }
    return (double)(mix(hash, 0) >> 16);
}

bcat_status bcat_apc_run_share(const bcat_apc *apc, size_t share, size_t shares, bcat_table **out,
                               bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    if (share >= shares)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "share is %zu; it must be below shares, %zu",
                          share, shares);
    size_t size = 0;
    double *numbers = share_new(apc, &size);
    if (!numbers)
        return bcat__out_of_memory(err);
    numbers[SHARE_INDEX] = (double)share;
    numbers[SHARE_COUNT] = (double)shares;
    numbers[SHARE_FINGERPRINT] = fingerprint(apc);
    bcat_apc settings = *apc;
    settings.share = share;
    settings.shares = shares;
    bcat_table *table = nullptr;
    bcat_status status = tally_share(&settings, numbers + SHARE_HEADER, err);
    if (status == BCAT_OK)
        status = bcat_table_new(size, &table, err);
    if (status == BCAT_OK)
        status = bcat_table_add_numbers(table, "share", numbers, err);
    if (status == BCAT_OK)
        *out = table;
    else
        bcat_table_free(table);
    free(numbers);
    return status;
}

/* Puts the shares in their own order, so that the caller's cannot change a sum. */
static bcat_status order_shares(const bcat_apc *apc, size_t count, const bcat_table *const *shares,
                                size_t size, const double **ordered, bcat_error *err)
{
    double expected = fingerprint(apc);
    for (size_t i = 0; i < count; i++) {
        BCAT_REQUIRE(shares[i]);
        const double *numbers = bcat_table_numbers(shares[i], 0);
        if (!numbers || bcat_table_rows(shares[i]) != size ||
            numbers[SHARE_FINGERPRINT] != expected ||
            !(numbers[SHARE_INDEX] >= 0 && numbers[SHARE_INDEX] < numbers[SHARE_COUNT]))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "shares[%zu] is not a share of these inputs and settings", i);
        if (numbers[SHARE_COUNT] != (double)count)
            return bcat__fail(err, BCAT_ERR_DATA, "shares[%zu] is one of %g, but %zu were given", i,
                              numbers[SHARE_COUNT], count);
        size_t index = (size_t)numbers[SHARE_INDEX];
        if (ordered[index])
            return bcat__fail(err, BCAT_ERR_DATA, "share %zu was given twice", index);
        ordered[index] = numbers;
    }
    return BCAT_OK;
}

bcat_status bcat_apc_merge(const bcat_apc *apc, size_t count, const bcat_table *const *shares,
                           bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    BCAT_REQUIRE(shares);
    if (count == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "there are no shares to merge");
    size_t size = 0;
    double *sum = share_new(apc, &size);
    const double **ordered = bcat__alloc(count, sizeof *ordered);
    bcat_status status = sum && ordered ? order_shares(apc, count, shares, size, ordered, err)
                                        : bcat__out_of_memory(err);
    if (status == BCAT_OK) {
        for (size_t share = 0; share < count; share++)
            for (size_t i = SHARE_HEADER; i < size; i++)
                sum[i] += ordered[share][i];
        status = bcat__summarise_tallies(apc, sum + SHARE_HEADER, out, err);
    }
    free(ordered);
    free(sum);
    return status;
}

bcat_status bcat_apc_run_by_row(const bcat_apc *apc, const char *input, bcat_table **out,
                                bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    size_t column = 0;
    BCAT_TRY(bcat_table_find(apc->table, input, &column, err));
    bcat_apc settings = *apc;
    settings.groups = nullptr;
    settings.group_of = nullptr;
    settings.end_rows = 0;
    settings.chosen_count = 1; /* So that it has all of a limit. */
    if (!apc->start_rows && !apc->limit)
        settings.start_rows = apc->total;

    /* No two rows of a subtable are alike, so it has already said where each result will be. */
    bcat__apc_shared shared = {};
    bcat__pairing pairing = {};
    uint32_t *first_alike = bcat__alloc(apc->rows, sizeof *first_alike);
    bcat__sweep sweep = {.by_row = bcat__alloc(apc->rows, sizeof(bcat__comparison))};
    bcat_status status = first_alike && sweep.by_row
                             ? bcat__apc_shared_open(&settings, first_alike, &shared, err)
                             : bcat__out_of_memory(err);
    if (status == BCAT_OK)
        status = bcat__pairing_open(&shared, column, shared.apc->table_rows ? nullptr : first_alike,
                                    &pairing, err);
    if (status == BCAT_OK)
        status = bcat__run_sweep(&pairing, &sweep, &apc->control, err);
    if (status == BCAT_OK)
        status = bcat__summarise_rows(apc, column, first_alike, sweep.by_row, out, err);
    bcat__pairing_close(&pairing);
    bcat__arena_release(&shared.arena);
    free(sweep.by_row);
    free(first_alike);
    return status;
}
