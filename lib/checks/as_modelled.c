#include "checks/as_modelled.h"

#include "core/error.h"
#include "models/observe.h"
#include "predict/curves.h"

static double draw_within(bcat__curves *curves, const bcat__lane_source *source,
                          bcat__observation seen, bcat__random *random)
{
    static const double whole = 1;
    double value;
    bcat__curves_set(curves, source, seen.lower, INFINITY);
    bcat__curves_survival(curves, seen.upper, &value);
    value += (1 - value) * bcat__uniform(random);
    if (!(value < 1))
        return seen.upper;
    bcat__curves_invert(curves, &(bcat__mixtures){1, 1, &whole}, &value);
    return fmin(value, seen.upper);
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
    bcat__arena arena = {0};
    bcat__curves curves = bcat__curves_new(spec, 1, &arena);
    uint32_t *rows = bcat__take(&arena, data->rows, sizeof *rows);
    for (uint32_t row = 0; rows && row < data->rows; row++)
        rows[row] = row;
    bcat_status status = arena.failed ? bcat__out_of_memory(err)
                                      : bcat__dataset_take(data, data->rows, rows, out, err);
    bcat__random random = bcat__stream(seed, BCAT_STREAM_INTERVALS, 0);
    bcat__draw_range draw = {fitted ? bcat__uniform_index(&random, fitted->draws) : 0, 1};
    for (size_t row = 0; status == BCAT_OK && row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(clock, data, row);
        double time = bcat__last_seen(seen);
        if (bcat__end_of(data, row) > data->time[row])
            time = fitted               ? draw_within(&curves,
                                                      &(bcat__lane_source){fitted, {row, 1, data->values}, draw},
                                                      seen, &random)
                   : spec->family.daily ? ceil((seen.lower + seen.upper) / 2)
                                        : (seen.lower + seen.upper) / 2;
        (*out)->time[row] = bcat__user_time(clock, time);
        (*out)->entry[row] = bcat__user_time(clock, seen.entry);
    }
    if (status == BCAT_OK)
        (*out)->upper = NULL;
    bcat__arena_release(&arena);
    return status;
}
