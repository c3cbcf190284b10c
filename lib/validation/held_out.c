#include "validation/held_out.h"

#include "core/error.h"
#include "core/sort.h"

/* A horizon that more spells reach has steadier weights, and one that fewer reach has more events.
 */
constexpr double HORIZON_SHARE = 0.75;

static bool same_inputs(const bcat__held_out *held, size_t a, size_t b)
{
    for (size_t i = 0; i < held->inputs; i++)
        if (held->values[i][a] != held->values[i][b])
            return false;
    return true;
}

/* A prediction at entry cannot know later inputs, so a change in them censors, as a gap does. */
static bcat_status join_rows(bcat__held_out *held, bcat_error *err)
{
    const bcat_dataset *data = held->data;
    bcat__spells *spells = &held->spells;
    bool linked = data->subject && data->delayed;
    uint32_t *order = bcat__take(&held->arena, linked ? data->rows : 0, sizeof *order);
    uint32_t *spell_of = bcat__take(&held->arena, data->subjects, sizeof *spell_of); /* Plus 1. */
    double *ends = bcat__doubles(&held->arena, linked ? data->subjects : 0); /* NaN once closed. */
    if (held->arena.failed)
        return bcat__out_of_memory(err);
    if (linked)
        BCAT_TRY(bcat__order(data->rows, data->entry, order, err));
    for (size_t i = 0; i < data->rows; i++) {
        size_t row = linked ? order[i] : i, subject = linked ? data->subject[row] : 0;
        size_t spell = linked && spell_of[subject] ? spell_of[subject] - 1 : spells->rows;
        if (spell == spells->rows) {
            spells->row[spells->rows++] = (uint32_t)row;
            spells->count[spell] = data->weight[row];
        } else if (data->time[row] == data->entry[row] && !data->outcome[row]) {
            continue;
        } else if (!(data->entry[row] <= BCAT_TIED * ends[subject]) ||
                   !same_inputs(held, row, spells->row[spell])) {
            held->cut_short |= !isnan(ends[subject]);
            ends[subject] = NAN;
            continue;
        }
        spells->time[spell] = bcat__end_of(data, row) - data->entry[spells->row[spell]];
        spells->outcome[spell] = data->outcome[row];
        if (linked) {
            spell_of[subject] = (uint32_t)spell + 1;
            ends[subject] = data->outcome[row] ? NAN : data->time[row];
        }
    }
    return BCAT_OK;
}

/* The first positive time by which the share has ended, or 0. */
static bcat_status weighted_quantile(size_t count, const double *times, const double *weights,
                                     bcat__arena *arena, double *quantile, bcat_error *err)
{
    uint32_t *order = bcat__take(arena, count, sizeof *order);
    if (!order)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__order(count, times, order, err));
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += HORIZON_SHARE * weights[i];
    *quantile = 0;
    for (size_t i = 0; i < count && (left > 0 || *quantile == 0); i++) {
        *quantile = times[order[i]];
        left -= weights[order[i]];
    }
    return BCAT_OK;
}

static double down_to_two_digits(double time)
{
    double digits = floor(log10(time)) - 1, unit = pow(10, fabs(digits));
    double rounded =
        digits < 0 ? floor(time * BCAT_TIED * unit) / unit : floor(time * BCAT_TIED / unit) * unit;
    return rounded > 0 && isfinite(rounded) ? rounded : time;
}

bcat_status bcat__follow_held_out(bcat__held_out *held, double horizon, bcat_error *err)
{
    const bcat_dataset *data = held->data;
    bcat__arena *arena = &held->arena;
    bcat__spells *spells = &held->spells;
    *spells = (bcat__spells){.time = bcat__doubles(arena, data->rows),
                             .count = bcat__doubles(arena, data->rows),
                             .outcome = bcat__take(arena, data->rows, sizeof(uint8_t)),
                             .row = bcat__take(arena, data->rows, sizeof(uint32_t))};
    held->ranking = bcat__doubles(arena, data->rows);
    held->risk = bcat__doubles(arena, data->rows);
    BCAT_TRY(join_rows(held, err));
    for (size_t row = 0; row < data->rows; row++)
        held->risk[row] = NAN;
    for (size_t spell = 0; spell < spells->rows; spell++)
        held->risk[spells->row[spell]] = 0;
    if (horizon == 0) {
        BCAT_TRY(
            weighted_quantile(spells->rows, spells->time, spells->count, arena, &horizon, err));
        horizon = down_to_two_digits(horizon);
    }
    held->ranking_time = held->horizon = horizon;
    return data->delayed ? weighted_quantile(data->rows, data->time, data->weight, arena,
                                             &held->ranking_time, err)
                         : BCAT_OK;
}

double bcat__jackknife(const bcat_dataset *data, size_t count, const uint32_t *rows,
                       const double *influences, double *sums)
{
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        if (data->subject)
            sums[data->subject[row]] += influences[i];
        else
            variance += influences[i] * influences[i] / data->count[row];
    }
    for (size_t i = 0; i < count && data->subject; i++) {
        double *sum = &sums[data->subject[rows ? rows[i] : i]];
        variance += *sum * *sum;
        *sum = 0;
    }
    return sqrt(variance);
}

void bcat__held_out_release(bcat__held_out *held)
{
    bcat_dataset_free(held->data);
    bcat__arena_release(&held->arena);
}
