/* A gradient against finite differences whose step suits each coordinate. */
#include "core/control.h"
#include "core/error.h"
#include "density/density.h"
#include "table/result.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_STEPS = 20 };

typedef struct estimate {
    double value, error;
} estimate;

/* The central difference, with the error that rounding gives it. */
static bcat_status difference(const bcat_density *density, bcat__probe *probe, size_t i,
                              double step, estimate *out, bcat_error *err)
{
    double centre = probe->x[i], ends[] = {centre - step, centre + step}, heights[2];
    for (size_t side = 0; side < 2; side++) {
        probe->x[i] = ends[side];
        BCAT_TRY(bcat__probe_eval(density, probe, err));
        heights[side] = probe->log_density;
    }
    probe->x[i] = centre;
    double width = ends[1] - ends[0];
    out->value = (heights[1] - heights[0]) / width;
    out->error = 4 * DBL_EPSILON * (fabs(heights[0]) + fabs(heights[1])) / width;
    return BCAT_OK;
}

/* Quarters the step until Richardson's extrapolations settle, and keeps the most settled. */
static bcat_status differentiate(const bcat_density *density, bcat__probe *probe, size_t i,
                                 estimate *best, bcat_error *err)
{
    *best = (estimate){NAN, NAN};
    double step = 0.01 * fmax(1, fabs(probe->x[i])), coarse = NAN, previous = NAN;
    for (size_t k = 0; k < MAX_STEPS; k++, step /= 4) {
        estimate fine;
        BCAT_TRY(difference(density, probe, i, step, &fine, err));
        double value = fine.value + (fine.value - coarse) / 15, change = fabs(value - previous);
        coarse = fine.value;
        previous = value;
        if (!isfinite(change))
            continue;
        double error = change + fine.error;
        if (!(error * fabs(best->value) >= best->error * fabs(value)))
            *best = (estimate){value, error};
        if (change <= fmax(fine.error, 1e-8 * fabs(value)))
            break;
    }
    return BCAT_OK;
}

static bcat_status place_probe(const bcat_density *density, const double *x, uint64_t seed,
                               bcat__arena *arena, bcat__probe *probe, bcat_error *err)
{
    size_t dimension = density->shape.dimension;
    *probe = bcat__probe_take(density, arena);
    double *centre = bcat__doubles(arena, dimension), *scale = bcat__doubles(arena, dimension);
    if (arena->failed)
        return bcat__out_of_memory(err);
    if (!x) {
        bcat__random random = bcat__stream(seed, BCAT_STREAM_GRADIENT_CHECK, 0);
        uint64_t evaluations = 0;
        bcat__density_guess(density, centre, scale);
        return bcat__density_start(density, (bcat__start_search){centre, scale, seed, false, false},
                                   &random, probe, &evaluations, err);
    }
    memcpy(probe->x, x, dimension * sizeof *x);
    BCAT_TRY(bcat__probe_eval(density, probe, err));
    if (!isfinite(probe->log_density))
        return bcat__fail(err, BCAT_ERR_NUMERIC, "the log-density is %g at x", probe->log_density);
    return BCAT_OK;
}

static bcat_status compare(const bcat_density *density, bcat__probe *probe,
                           const bcat_control *control, bcat__arena *arena, bool *agrees,
                           bcat__result *result, bcat_error *err)
{
    size_t dimension = density->shape.dimension;
    const double *gradient = bcat__take_copy(arena, probe->gradient, dimension, sizeof *gradient);
    if (!gradient)
        return bcat__out_of_memory(err);
    bool all_agree = true;
    for (size_t i = 0; i < dimension; i++) {
        estimate slope;
        BCAT_TRY(differentiate(density, probe, i, &slope, err));
        double tolerance = 10 * slope.error + 1e-6 * fabs(slope.value);
        bool close = fabs(gradient[i] - slope.value) <= tolerance;
        all_agree = all_agree && close;
        const double cells[] = {probe->x[i], gradient[i], slope.value, tolerance, close};
        bcat__result_text(result, bcat__coordinate_label(density, i).text);
        bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);
        BCAT_TRY(bcat__report(control, (double)(i + 1) / (double)dimension, err));
    }
    *agrees = all_agree;
    return BCAT_OK;
}

bcat_status bcat_density_check_gradient(const bcat_density *density, size_t dimension,
                                        const double *x, uint64_t seed, const bcat_control *control,
                                        bool *agrees, bcat_table **details, bcat_error *err)
{
    if (details)
        *details = nullptr;
    BCAT_REQUIRE(agrees);
    *agrees = false;
    BCAT_REQUIRE(density);
    if (x)
        BCAT_TRY(bcat__density_expect("dimension", dimension, density->shape.dimension, err));

    bcat__arena arena = {};
    bcat__probe probe;
    bcat__result *result =
        bcat__result_new("$variable,x,gradient,finite_difference,tolerance,agrees");
    bcat_status status = place_probe(density, x, seed, &arena, &probe, err);
    if (status == BCAT_OK)
        status = compare(density, &probe, control, &arena, agrees, result, err);
    bcat__arena_release(&arena);
    if (status == BCAT_OK && details)
        return bcat__result_finish(result, details, err);
    bcat__result_discard(result);
    return status;
}
