/* A user's callback as a density, with its names and bounds. */

#include "core/error.h"

#include "core/text.h"
#include "density/density.h"

#include <float.h>
#include <math.h>
#include <search.h>
#include <string.h>

enum { MAX_DIMENSION = 100000000 };

typedef struct bound {
    size_t variable;
    double lower, upper;
} bound;

typedef struct name_list {
    const char **of_variable;
    bcat__arena arena;
} name_list;

typedef struct callback {
    bcat_density_fn fn;
    void *user;
    size_t dimension;
    name_list names;
    size_t bound_count;
    bound *bounds; /* Of the variables that have any. */
} callback;

/* A bounded value with its derivative by the coordinate x. */
typedef struct mapped {
    double value, slope;
    double log_slope, log_slope_gradient;
} mapped;

static mapped map_coordinate(const bound *range, double x)
{
    if (isinf(range->upper) || isinf(range->lower)) {
        double slope = isinf(range->upper) ? exp(x) : -exp(x);
        return (mapped){slope + (isinf(range->upper) ? range->lower : range->upper), slope, x, 1};
    }
    /* Measuring from the nearer bound keeps the precision at both. */
    double odds = exp(-fabs(x)), near = odds / (1 + odds);
    double gap = (range->upper - range->lower) * near, slope = gap * (1 - near);
    return (mapped){x > 0 ? range->upper - gap : range->lower + gap, slope, log(slope),
                    copysign(1 - 2 * near, -x)};
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    const callback *model = self;
    if (model->bound_count == 0)
        return model->fn(model->user, x, log_density, gradient);

    double *values = memcpy(scratch, x, model->dimension * sizeof *x);
    double *slopes = values + model->dimension, *shifts = slopes + model->bound_count;
    double log_jacobian = 0;
    for (size_t k = 0; k < model->bound_count; k++) {
        const bound *range = &model->bounds[k];
        mapped image = map_coordinate(range, x[range->variable]);
        if (!(image.value > range->lower && image.value < range->upper)) {
            *log_density = -INFINITY;
            memset(gradient, 0, model->dimension * sizeof *gradient);
            return BCAT_OK;
        }
        values[range->variable] = image.value;
        slopes[k] = image.slope;
        shifts[k] = image.log_slope_gradient;
        log_jacobian += image.log_slope;
    }
    BCAT_TRY(model->fn(model->user, values, log_density, gradient));
    *log_density += log_jacobian;
    for (size_t k = 0; k < model->bound_count; k++) {
        size_t i = model->bounds[k].variable;
        gradient[i] = gradient[i] * slopes[k] + shifts[k];
    }
    return BCAT_OK;
}

/* NOLINTBEGIN(readability-non-const-parameter): the operations' types are fixed. */
static void constrain(const void *self, const double *x, size_t count, double *values, double *)
{
    const callback *model = self;
    memmove(values, x, count * sizeof *x);
    for (size_t k = 0; k < model->bound_count && model->bounds[k].variable < count; k++) {
        size_t i = model->bounds[k].variable;
        values[i] = map_coordinate(&model->bounds[k], values[i]).value;
    }
}

static void unconstrain(const void *self, const double *values, double *x, double *)
{
    const callback *model = self;
    memmove(x, values, model->dimension * sizeof *x);
    for (size_t k = 0; k < model->bound_count; k++) {
        const bound *range = &model->bounds[k];
        double above = log(x[range->variable] - range->lower);
        double below = log(range->upper - x[range->variable]);
        x[range->variable] = isinf(range->upper)   ? above
                             : isinf(range->lower) ? below
                                                   : above - below;
    }
}
/* NOLINTEND(readability-non-const-parameter) */

static const char *name(const void *self, size_t variable)
{
    return ((const callback *)self)->names.of_variable[variable];
}

static void release(void *self)
{
    callback *model = self;
    bcat__arena_release(&model->names.arena);
    free(model->bounds);
    free(model);
}

static const bcat__density_ops callback_ops = {.eval = eval,
                                               .constrain = constrain,
                                               .unconstrain = unconstrain,
                                               .name = name,
                                               .release = release};

/* Copies `names`, or numbers the variables if it is NULL. */
static bcat_status replace_names(callback *model, const char *const *names, bcat_error *err)
{
    name_list list = {};
    list.of_variable = bcat__take(&list.arena, model->dimension, sizeof *list.of_variable);
    for (size_t i = 0; i < model->dimension && !list.arena.failed; i++)
        list.of_variable[i] = names ? bcat__arena_format(&list.arena, "%s", names[i])
                                    : bcat__arena_format(&list.arena, "x[%zu]", i + 1);
    if (list.arena.failed) {
        bcat__arena_release(&list.arena);
        return bcat__out_of_memory(err);
    }
    bcat__arena_release(&model->names.arena);
    model->names = list;
    return BCAT_OK;
}

bcat_status bcat_density_new(size_t dimension, bcat_density_fn fn, void *user, bcat_density **out,
                             bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fn);
    if (dimension == 0 || dimension > MAX_DIMENSION)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "dimension is %zu; it must be from 1 to %d",
                          dimension, MAX_DIMENSION);
    callback *model = bcat__alloc(1, sizeof *model);
    if (!model)
        return bcat__out_of_memory(err);
    *model = (callback){.fn = fn, .user = user, .dimension = dimension};
    if (replace_names(model, nullptr, err) != BCAT_OK) {
        release(model);
        return BCAT_ERR_MEMORY;
    }
    bcat__density_shape shape = {dimension, dimension, dimension, 3 * dimension, false};
    BCAT_TRY(bcat__density_wrap(&callback_ops, model, shape, out, err));
    (*out)->calls_user = true;
    return BCAT_OK;
}

static bcat_status expect_callback(const bcat_density *density, size_t dimension, bcat_error *err)
{
    if (density->ops != &callback_ops)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "a built-in model's names and bounds are fixed");
    return bcat__density_expect("dimension", dimension, density->shape.dimension, err);
}

static bcat_status check_names(size_t count, const char *const *names, bcat_error *err)
{
    struct hsearch_data seen = {};
    if (!hcreate_r(2 * count, &seen))
        return bcat__out_of_memory(err);
    bcat_status status = BCAT_OK;
    for (size_t i = 0; i < count && status == BCAT_OK; i++) {
        ENTRY entry = {(char *)names[i], (void *)&names[i]}, *found = nullptr;
        if (!names[i] || !*names[i])
            status = bcat__fail(err, BCAT_ERR_ARGUMENT, "names[%zu] is NULL or empty", i);
        else if (hsearch_r(entry, ENTER, &found, &seen) && found->data != entry.data)
            status = bcat__fail(err, BCAT_ERR_ARGUMENT, "two variables are named \"%s\"", names[i]);
    }
    hdestroy_r(&seen);
    return status;
}

bcat_status bcat_density_set_names(bcat_density *density, size_t dimension,
                                   const char *const *names, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_REQUIRE(names);
    BCAT_TRY(expect_callback(density, dimension, err));
    BCAT_TRY(check_names(dimension, names, err));
    return replace_names(density->self, names, err);
}

bcat_status bcat_density_set_bounds(bcat_density *density, size_t dimension, const double *lower,
                                    const double *upper, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_TRY(expect_callback(density, dimension, err));
    callback *model = density->self;
    bound *bounds = bcat__alloc(dimension, sizeof *bounds);
    if (!bounds)
        return bcat__out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < dimension; i++) {
        bound range = {i, lower ? lower[i] : -INFINITY, upper ? upper[i] : INFINITY};
        /* -DBL_MAX to DBL_MAX is another way to say unbounded. */
        range.lower = range.lower <= -DBL_MAX ? -INFINITY : range.lower;
        range.upper = range.upper >= DBL_MAX ? INFINITY : range.upper;
        if (!(range.lower < range.upper)) {
            free(bounds);
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "the lower bound of %s, %g, is not below its upper bound, %g",
                              name(model, i), range.lower, range.upper);
        }
        if (isfinite(range.lower) || isfinite(range.upper))
            bounds[count++] = range;
    }
    free(model->bounds);
    model->bounds = bounds;
    model->bound_count = count;
    return BCAT_OK;
}
