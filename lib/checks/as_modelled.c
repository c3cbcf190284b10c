#include "checks/as_modelled.h"

#include "core/error.h"
#include "models/observe.h"
#include "predict/curves.h"

/* Subjects in one row are given times of their own, up to about this many in all. */
#define MOST_SUBJECTS (1 << 18)

/* The time at which `share` of those who end within the interval have yet to. */
static double time_within(bcat__curves *curves, const bcat__lane_source *source,
                          bcat__observation seen, double share)
{
    static const double whole = 1;
    double value;
    bcat__curves_set(curves, source, seen.lower, INFINITY);
    bcat__curves_survival(curves, seen.upper, &value);
    value += (1 - value) * share;
    if (!(value < 1))
        return seen.upper;
    bcat__curves_invert(curves, &(bcat__mixtures){1, 1, &whole}, &value);
    return fmin(value, seen.upper);
}

static bool is_interval(const bcat_dataset *data, size_t row)
{
    return data->outcome[row] != BCAT_CENSORED && bcat__end_of(data, row) > data->time[row];
}

/* How many rows a row becomes. */
static size_t parts_of(const bcat_dataset *data, size_t row, double per_subject)
{
    return is_interval(data, row) ? (size_t)ceil(data->count[row] * per_subject) : 1;
}

static bcat_status split_rows(const bcat_dataset *data, double per_subject, bcat__arena *arena,
                              bcat_dataset **out, bcat_error *err)
{
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        count += parts_of(data, row, per_subject);
    uint32_t *rows = bcat__take(arena, count, sizeof *rows);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0, i = 0; row < data->rows; row++)
        for (size_t part = parts_of(data, row, per_subject); part > 0; part--)
            rows[i++] = (uint32_t)row;
    return bcat__dataset_take(data, count, rows, out, err);
}

bcat_status bcat__data_as_modelled(const bcat__spec *spec, const bcat__posterior *fitted,
                                   const bcat_dataset *data, uint64_t seed, bcat_dataset **out,
                                   bcat_error *err)
{
    const bcat__clock *clock = &spec->clock;
    if (!data->upper && clock->slack == 0) {
        *out = bcat__dataset_retain(data);
        return BCAT_OK;
    }
    double subjects = 0;
    for (size_t row = 0; row < data->rows; row++)
        subjects += is_interval(data, row) ? data->count[row] : 0;
    double per_subject = MOST_SUBJECTS / fmax(subjects, MOST_SUBJECTS);
    bcat__arena arena = {};
    bcat__curves curves = bcat__curves_new(spec, 1, &arena);
    bcat_status status = split_rows(data, per_subject, &arena, out, err);
    bcat__random random = bcat__stream(seed, BCAT_STREAM_INTERVALS, 0);
    bcat__lane_source source = {fitted,
                                {0, 1, data->values},
                                {fitted ? bcat__uniform_index(&random, fitted->draws) : 0, 1}};
    for (size_t row = 0, i = 0; status == BCAT_OK && row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(clock, data, row);
        double parts = (double)parts_of(data, row, per_subject), count = data->count[row];
        source.cases.first = row;
        for (double part = 0; part < parts; part++, i++) {
            double time = bcat__last_seen(seen), middle = (seen.lower + seen.upper) / 2;
            if (is_interval(data, row) && !fitted) {
                time = spec->family.daily ? ceil(middle) : middle;
            } else if (is_interval(data, row)) {
                /* Parts of several subjects are spread evenly, or their noise would be too great.
                 */
                double share = bcat__uniform(&random);
                time = time_within(&curves, &source, seen,
                                   parts < count ? (part + share) / parts : share);
            }
            double own = floor((part + 1) * count / parts) - floor(part * count / parts);
            (*out)->weight[i] = own * (data->weight[row] / count);
            (*out)->count[i] = own;
            (*out)->time[i] = bcat__user_time(clock, time);
            (*out)->entry[i] = bcat__user_time(clock, seen.entry);
        }
    }
    if (status == BCAT_OK)
        (*out)->upper = nullptr;
    bcat__arena_release(&arena);
    return status;
}
