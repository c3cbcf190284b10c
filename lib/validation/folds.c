#include "validation/folds.h"

#include "core/error.h"
#include "core/random.h"
#include "core/sort.h"

#include <math.h>

bcat_status bcat__deal_folds(const bcat_dataset *data, size_t count, uint64_t seed,
                             bcat__arena *arena, bcat__folds *folds, bcat_error *err)
{
    bcat__row_groups subjects;
    BCAT_TRY(bcat__rows_by_subject(data, false, arena, &subjects, err));
    *folds = (bcat__folds){data, count, seed, bcat__take(arena, data->rows, sizeof(uint32_t))};
    double *keys = bcat__doubles(arena, subjects.count), total = 0;
    uint32_t *order = bcat__take(arena, subjects.count, sizeof *order);
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat__random random = bcat__stream(seed, BCAT_STREAM_FOLDS, 0);
    for (size_t i = 0; i < subjects.count; i++) {
        for (size_t at = subjects.start[i]; at < subjects.start[i + 1]; at++)
            keys[i] = fmax(keys[i], data->outcome[subjects.rows[at]]);
        keys[i] += bcat__uniform(&random);
        total += data->count[subjects.rows[subjects.start[i]]];
    }
    if (total < 2 * (double)count)
        return bcat__fail(err, BCAT_ERR_DATA, "%zu folds need %zu subjects, but there are %.0f",
                          count, 2 * count, total);
    BCAT_TRY(bcat__order(subjects.count, keys, order, err));
    for (size_t i = 0; i < subjects.count; i++)
        for (size_t at = subjects.start[order[i]]; at < subjects.start[order[i] + 1]; at++)
            folds->of_row[subjects.rows[at]] = (uint32_t)(i % count);
    return BCAT_OK;
}

/* How many of `trials` uniform numbers lie below `chance`, by drawing their median and going on
 * with the half that holds the boundary. */
static double binomial(bcat__random *random, double trials, double chance)
{
    double below = 0;
    while (trials > 0) {
        double rank = floor(trials / 2) + 1, median = bcat__beta(random, rank, trials + 1 - rank);
        below += median < chance ? rank : 0;
        trials = median < chance ? trials - rank : rank - 1;
        chance = median < chance ? (chance - median) / (1 - median) : chance / median;
    }
    return below;
}

/* Consecutive folds, or all but those. */
typedef struct fold_range {
    size_t first, count;
    bool outside;
} fold_range;

/* Even shares of a counted row would make every fold a copy of the rest. */
static double count_in(const bcat__folds *folds, size_t row, fold_range range)
{
    double all = folds->data->count[row], left = all, inside = 0;
    if (all == 1)
        return (folds->of_row[row] - range.first < range.count) != range.outside;
    bcat__random random = bcat__stream(folds->seed, BCAT_STREAM_FOLDS, 1 + row);
    for (size_t k = 0; k < range.first + range.count; k++) {
        double taken =
            k + 1 == folds->count ? left : binomial(&random, left, 1 / (double)(folds->count - k));
        left -= taken;
        inside += k >= range.first ? taken : 0;
    }
    return range.outside ? all - inside : inside;
}

/* The subjects of `count` ranges, each one fold on from the one before. */
static bcat_status take_subjects(const bcat__folds *folds, fold_range range, size_t count,
                                 size_t *starts, bcat_dataset **out, bcat_error *err)
{
    const bcat_dataset *data = folds->data;
    size_t room = 0, taken = 0;
    for (size_t row = 0; row < data->rows; row++)
        room += (size_t)fmin(data->count[row], (double)count);
    bcat__arena arena = {};
    uint32_t *rows = bcat__reserve(&arena, room, sizeof *rows);
    double *counts = bcat__reserve(&arena, room, sizeof *counts);
    for (size_t k = 0; k < count && !arena.failed; starts[++k] = taken, range.first++)
        for (uint32_t row = 0; row < data->rows; row++) {
            double subjects = count_in(folds, row, range);
            if (subjects > 0) {
                rows[taken] = row;
                counts[taken++] = subjects;
            }
        }
    bcat_status status = arena.failed ? bcat__out_of_memory(err)
                         : taken == 0
                             ? bcat__fail(err, BCAT_ERR_DATA, "too few subjects to fill the folds")
                             : bcat__dataset_take(data, taken, rows, out, err);
    for (size_t i = 0; i < taken && status == BCAT_OK; i++) {
        (*out)->weight[i] *= counts[i] / (*out)->count[i];
        (*out)->count[i] = counts[i];
    }
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__rows_in_folds(const bcat__folds *folds, size_t count, size_t *starts,
                                bcat_dataset **out, bcat_error *err)
{
    return take_subjects(folds, (fold_range){0, 1, false}, count, starts, out, err);
}

bcat_status bcat__rows_outside_fold(const bcat__folds *folds, size_t fold, size_t others,
                                    bcat_dataset **out, bcat_error *err)
{
    fold_range range = others + 1 == folds->count ? (fold_range){fold, 1, true}
                                                  : (fold_range){fold + 1, others, false};
    return take_subjects(folds, range, 1, (size_t[2]){}, out, err);
}
