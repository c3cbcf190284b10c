/* The handle, and evaluation through the public API. */
#include "density/density.h"

#include "core/error.h"
#include "core/text.h"
#include "core/unwritten.h"
#include "kernels/isa.h"

#include <math.h>

bcat_status bcat__density_wrap(const bcat__density_ops *ops, void *self, bcat__density_shape shape,
                               bcat_density **out, bcat_error *err)
{
    *out = bcat__alloc(1, sizeof **out);
    if (!*out) {
        ops->release(self);
        return bcat__out_of_memory(err);
    }
    (*out)->ops = ops;
    (*out)->self = self;
    (*out)->shape = shape;
    return BCAT_OK;
}

bcat_density *bcat__density_retain(const bcat_density *density)
{
    bcat__retain(&density->references);
    return (bcat_density *)density;
}

void bcat_density_free(bcat_density *density)
{
    if (!density || !bcat__release(&density->references))
        return;
    density->ops->release(density->self);
    free(density->starts);
    free(density);
}

size_t bcat_density_dimension(const bcat_density *density)
{
    return density ? density->shape.dimension : 0;
}

size_t bcat_density_variables(const bcat_density *density)
{
    return density ? density->shape.variables : 0;
}

const char *bcat_density_name(const bcat_density *density, size_t variable)
{
    if (variable >= bcat_density_variables(density))
        return nullptr;
    return density->ops->name(density->self, variable);
}

bcat_status bcat__density_expect(const char *what, size_t length, size_t expected, bcat_error *err)
{
    if (length == expected)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s is %zu, but the density's is %zu", what, length,
                      expected);
}

bcat__label bcat__coordinate_label(const bcat_density *density, size_t coordinate)
{
    if (density->ops->label)
        return density->ops->label(density->self, coordinate);
    bcat__label label;
    if (density->shape.variables == density->shape.dimension)
        bcat__format(label.text, sizeof label.text, "%s", bcat_density_name(density, coordinate));
    else
        bcat__format(label.text, sizeof label.text, "coordinate %zu", coordinate);
    return label;
}

bcat_status bcat__density_outcome(bcat_status status, double log_density, bcat_error *err)
{
    if (status != BCAT_OK)
        return bcat__fail(err, status, "the density's callback failed with status %d", (int)status);
    if (bcat__is_unwritten(log_density))
        return bcat__fail(err, BCAT_ERR_CALLBACK,
                          "the density's callback left the log-density unwritten, or only added to "
                          "it; set it on every call, to -INFINITY to reject a point");
    return BCAT_OK;
}

bcat_status bcat__density_eval(const bcat_density *density, const double *x, double *log_density,
                               double *gradient, double *scratch, bcat_error *err)
{
    const bcat__density_ops *ops = density->ops;
    size_t unwritten = SIZE_MAX;
    bcat_status status =
        ops->eval_checked
            ? ops->eval_checked(density->self, x, log_density, gradient, scratch, &unwritten)
            : ops->eval(density->self, x, log_density, gradient, scratch);
    BCAT_TRY(bcat__density_outcome(status, *log_density, err));
    if (unwritten == SIZE_MAX)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_CALLBACK,
                      "the density's callback left the gradient by %s unwritten, or added to it "
                      "with += before setting it; the gradient does not start at 0",
                      bcat_density_name(density, unwritten));
}

bcat__probe bcat__probe_take(const bcat_density *density, bcat__arena *arena)
{
    size_t size = bcat__padded(density->shape.dimension);
    return (bcat__probe){.x = bcat__doubles(arena, size),
                         .gradient = bcat__doubles(arena, size),
                         .scratch = bcat__doubles(arena, density->shape.scratch)};
}

bcat_status bcat_density_eval(const bcat_density *density, size_t dimension, const double *x,
                              double *log_density, double *gradient, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_REQUIRE(x);
    BCAT_REQUIRE(log_density);
    BCAT_TRY(bcat__density_expect("dimension", dimension, density->shape.dimension, err));

    bcat__arena arena = {};
    double *scratch =
        density->shape.scratch ? bcat__doubles(&arena, density->shape.scratch) : nullptr;
    if (!gradient)
        gradient = bcat__doubles(&arena, dimension);
    bcat_status status = arena.failed
                             ? bcat__out_of_memory(err)
                             : bcat__density_eval(density, x, log_density, gradient, scratch, err);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat_density_constrain(const bcat_density *density, size_t dimension, const double *x,
                                   size_t variables, double *values, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_REQUIRE(x);
    BCAT_REQUIRE(values);
    BCAT_TRY(bcat__density_expect("dimension", dimension, density->shape.dimension, err));
    BCAT_TRY(bcat__density_expect("variables", variables, density->shape.variables, err));

    bcat__arena arena = {};
    double *scratch = bcat__doubles(&arena, density->shape.scratch);
    if (!scratch)
        return bcat__out_of_memory(err);
    density->ops->constrain(density->self, x, variables, values, scratch);
    bcat__arena_release(&arena);
    return BCAT_OK;
}

bcat_status bcat_density_unconstrain(const bcat_density *density, size_t variables,
                                     const double *values, size_t dimension, double *x,
                                     bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_REQUIRE(values);
    BCAT_REQUIRE(x);
    BCAT_TRY(bcat__density_expect("variables", variables, density->shape.variables, err));
    BCAT_TRY(bcat__density_expect("dimension", dimension, density->shape.dimension, err));

    bcat__arena arena = {};
    double *scratch = bcat__doubles(&arena, density->shape.scratch);
    if (!scratch)
        return bcat__out_of_memory(err);
    density->ops->unconstrain(density->self, values, x, scratch);
    bcat__arena_release(&arena);
    for (size_t i = 0; i < dimension; i++)
        if (!isfinite(x[i]))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "the value of %s is outside its range",
                              bcat__coordinate_label(density, i).text);
    return BCAT_OK;
}
