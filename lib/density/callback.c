/* A user's callback as a density, with its names and constraints. */

#include "core/error.h"

#include "core/text.h"
#include "core/unwritten.h"
#include "density/density.h"
#include "density/transform.h"

#include <float.h>
#include <math.h>
#include <search.h>
#include <string.h>

enum { MAX_DIMENSION = 100000000 };

typedef struct name_list {
    const char **of_variable;
    bcat__arena arena;
} name_list;

typedef struct callback {
    bcat_density_fn fn;
    void *user;
    name_list names;
    bcat__transform transform;
} callback;

static bool is_fixed(const void *self, size_t variable)
{
    const bcat__map_block *block =
        bcat__transform_find(&((const callback *)self)->transform, variable, 1);
    return block && bcat__block_fixes(block, variable - block->first_variable);
}

/* `unwritten`, if given, receives a variable whose derivative the callback did not set. */
static inline bcat_status call(const callback *model, const double *values, double *log_density,
                               double *gradient, size_t *unwritten)
{
    size_t variables = model->transform.variables;
    *log_density = bcat__unwritten();
    if (unwritten)
        bcat__mark_unwritten(variables, gradient);
    BCAT_TRY(model->fn(model->user, values, log_density, gradient));
    for (size_t i = variables; unwritten && isfinite(*log_density) && i-- > 0;)
        if (bcat__is_unwritten(gradient[i]) && !is_fixed(model, i))
            *unwritten = i;
    return BCAT_OK;
}

static inline bcat_status eval_checked(const void *self, const double *x, double *log_density,
                                       double *gradient, double *scratch, size_t *unwritten)
{
    const callback *model = self;
    const bcat__transform *transform = &model->transform;
    if (transform->count == 0)
        return call(model, x, log_density, gradient, unwritten);

    double *values = scratch, *by_values = values + transform->variables;
    double *memo = by_values + transform->variables;
    double log_jacobian = bcat__transform_constrain(transform, x, values, memo);
    *log_density = -INFINITY;
    if (!isnan(log_jacobian))
        BCAT_TRY(call(model, values, log_density, by_values, unwritten));
    if (isfinite(*log_density)) {
        *log_density += log_jacobian;
        bcat__transform_pull_back(transform, values, memo, by_values, gradient);
    } else {
        memset(gradient, 0, transform->dimension * sizeof *gradient);
    }
    return BCAT_OK;
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    return eval_checked(self, x, log_density, gradient, scratch, nullptr);
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    const bcat__transform *transform = &((const callback *)self)->transform;
    if (transform->count > 0) {
        bcat__transform_constrain(transform, x, scratch, scratch + transform->variables);
        x = scratch;
    }
    memmove(values, x, count * sizeof *values);
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    const bcat__transform *transform = &((const callback *)self)->transform;
    bcat__transform_unconstrain(transform, values, scratch);
    memcpy(x, scratch, transform->dimension * sizeof *x);
}

static const char *name(const void *self, size_t variable)
{
    return ((const callback *)self)->names.of_variable[variable];
}

static bcat__label label_of(const callback *model, const bcat__map_block *block, size_t variable)
{
    bcat__label label;
    if (!block || bcat__is_bounded_block(block))
        bcat__format(label.text, sizeof label.text, "%s", name(model, variable));
    else
        bcat__format(label.text, sizeof label.text, "the %s from %s", block->constraint->noun,
                     name(model, variable));
    return label;
}

static bcat__label label(const void *self, size_t coordinate)
{
    const callback *model = self;
    size_t variable;
    const bcat__map_block *block = bcat__transform_locate(&model->transform, coordinate, &variable);
    return label_of(model, block, variable);
}

static void release(void *self)
{
    callback *model = self;
    bcat__arena_release(&model->names.arena);
    free(model->transform.blocks);
    free(model);
}

static const bcat__density_ops callback_ops = {.eval = eval,
                                               .eval_checked = eval_checked,
                                               .constrain = constrain,
                                               .unconstrain = unconstrain,
                                               .name = name,
                                               .label = label,
                                               .is_fixed = is_fixed,
                                               .release = release};

/* Copies `names`, or numbers the variables if it is NULL. */
static bcat_status replace_names(callback *model, const char *const *names, bcat_error *err)
{
    name_list list = {};
    size_t variables = model->transform.variables;
    list.of_variable = bcat__take(&list.arena, variables, sizeof *list.of_variable);
    for (size_t i = 0; i < variables && !list.arena.failed; i++)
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
    *model = (callback){
        .fn = fn, .user = user, .transform = {.variables = dimension, .dimension = dimension}};
    if (replace_names(model, nullptr, err) != BCAT_OK) {
        release(model);
        return BCAT_ERR_MEMORY;
    }
    bcat__density_shape shape = {dimension, dimension, dimension, 4 * dimension, false};
    BCAT_TRY(bcat__density_wrap(&callback_ops, model, shape, out, err));
    (*out)->calls_user = true;
    return BCAT_OK;
}

static bcat_status expect_callback(const bcat_density *density, size_t variables, bcat_error *err)
{
    if (density->ops != &callback_ops)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a built-in model's names and constraints are fixed");
    return bcat__density_expect("variables", variables, density->shape.variables, err);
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

bcat_status bcat_density_set_names(bcat_density *density, size_t variables,
                                   const char *const *names, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_REQUIRE(names);
    BCAT_TRY(expect_callback(density, variables, err));
    BCAT_TRY(check_names(variables, names, err));
    return replace_names(density->self, names, err);
}

static bcat_status add_block(const callback *model, bcat__transform *transform,
                             bcat__map_block block, bcat_error *err)
{
    const bcat__map_block *other =
        bcat__transform_find(transform, block.first_variable, block.variables);
    if (other)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "%s overlaps %s%s; a variable takes one constraint",
                          label_of(model, &block, block.first_variable).text,
                          bcat__is_bounded_block(other) ? "the bounds of " : "",
                          label_of(model, other, other->first_variable).text);
    return bcat__transform_add(transform, block) ? BCAT_OK : bcat__out_of_memory(err);
}

/* Fills `transform` with these bounds, and with the model's other blocks. */
static bcat_status add_bounds(const callback *model, const double *lower, const double *upper,
                              bcat__transform *transform, bcat_error *err)
{
    for (size_t i = 0; i < transform->variables; i++) {
        /* -DBL_MAX to DBL_MAX is another way to say unbounded. */
        double low = !lower || lower[i] <= -DBL_MAX ? -INFINITY : lower[i];
        double high = !upper || upper[i] >= DBL_MAX ? INFINITY : upper[i];
        if (!(low < high))
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "the lower bound of %s, %g, is not below its upper bound, %g",
                              name(model, i), low, high);
        if (isfinite(low) || isfinite(high))
            BCAT_TRY(add_block(model, transform, bcat__bounded_block(i, low, high), err));
    }
    for (size_t k = 0; k < model->transform.count; k++)
        if (!bcat__is_bounded_block(&model->transform.blocks[k]))
            BCAT_TRY(add_block(model, transform, model->transform.blocks[k], err));
    return BCAT_OK;
}

bcat_status bcat_density_set_bounds(bcat_density *density, size_t variables, const double *lower,
                                    const double *upper, bcat_error *err)
{
    BCAT_REQUIRE(density);
    BCAT_TRY(expect_callback(density, variables, err));
    callback *model = density->self;
    bcat__transform transform = {.variables = variables, .dimension = variables};
    bcat_status status = add_bounds(model, lower, upper, &transform, err);
    free(status == BCAT_OK ? model->transform.blocks : transform.blocks);
    if (status == BCAT_OK)
        model->transform = transform;
    return status;
}

bcat_status bcat_density_add_block(bcat_density *density, bcat_block kind, size_t first,
                                   size_t size, bcat_error *err)
{
    BCAT_REQUIRE(density);
    size_t variables = density->shape.variables;
    BCAT_TRY(expect_callback(density, variables, err));
    if (density->references > 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a block changes the dimension, so add it before making a sampler");
    bcat__map_block block = bcat__block_of(kind, first, size);
    if (!block.constraint)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "block kind %d is unknown", (int)kind);
    if (size > variables || first > variables || block.variables > variables - first)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the %s of size %zu from index %zu passes the last of %zu variables",
                          block.constraint->noun, size, first, variables);
    if (block.coordinates == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the %s of size %zu is too small to vary",
                          block.constraint->noun, size);
    callback *model = density->self;
    BCAT_TRY(add_block(model, &model->transform, block, err));
    density->shape.dimension = model->transform.dimension;
    return BCAT_OK;
}
