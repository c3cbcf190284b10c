#include "models/expansion.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/parallel.h"

enum { MOST_HESSIANS = 30, STEPS_PER_HESSIAN = 12, MOST_HALVINGS = 40 };

#define DIFFERENCE 1e-3 /* In units of a coordinate's scale. */
#define NEAR_MODE 1e-2  /* Twice the log-density that is left to gain. */

bcat_status bcat__expansion_new(const bcat_model *model, size_t count, const size_t *coordinates,
                                bcat__arena *arena, bcat__expansion *e, bcat_error *err)
{
    size_t dimension = model->shape.dimension;
    size_t *all = coordinates ? NULL : bcat__take(arena, count, sizeof *all);
    *e = (bcat__expansion){.count = count,
                           .coordinates = coordinates ? coordinates : all,
                           .point = bcat__doubles(arena, dimension),
                           .scale = bcat__doubles(arena, dimension),
                           .gradient = bcat__doubles(arena, count),
                           .precision = bcat__doubles(arena, count * count),
                           .factor = bcat__doubles(arena, count * count)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; all && i < count; i++)
        all[i] = i;
    model->evaluator->density.guess(model, e->point, e->scale);
    return BCAT_OK;
}

typedef struct differencing {
    const bcat_model *model;
    bcat__expansion *e;
    size_t room; /* Doubles for each thread: a point, its gradient and the scratch. */
    double *memory;
} differencing;

/* Evaluates at the expansion's point plus `step` times `direction`, or times coordinate `axis`. The
 * point and the gradient are left in `room`. */
static double evaluate(const differencing *d, double *room, const double *direction, size_t axis,
                       double step)
{
    const bcat_model *model = d->model;
    size_t size = bcat__padded(model->shape.dimension);
    memcpy(room, d->e->point, model->shape.dimension * sizeof *room);
    for (size_t i = 0; i < d->e->count; i++)
        room[d->e->coordinates[i]] += step * (direction ? direction[i] : i == axis);
    double value;
    model->evaluator->density.eval(model, room, &value, room + size, room + 2 * size);
    return value;
}

static void move_to(const differencing *d, const double *room, double value)
{
    bcat__expansion *e = d->e;
    memcpy(e->point, room, d->model->shape.dimension * sizeof *room);
    e->value = value;
    for (size_t i = 0; i < e->count; i++)
        e->gradient[i] = room[bcat__padded(d->model->shape.dimension) + e->coordinates[i]];
}

static bcat_status difference_column(void *context, size_t column, bcat__worker *worker)
{
    const differencing *d = context;
    const bcat__expansion *e = d->e;
    double *room = d->memory + worker->index * d->room,
           step = DIFFERENCE * e->scale[e->coordinates[column]];
    const double *gradient = room + bcat__padded(d->model->shape.dimension);
    evaluate(d, room, NULL, column, step);
    for (size_t i = 0; i < e->count; i++)
        e->precision[column * e->count + i] = (e->gradient[i] - gradient[e->coordinates[i]]) / step;
    return BCAT_OK;
}

static void factor_precision(bcat__expansion *e)
{
    size_t count = e->count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            e->precision[i * count + j] = e->precision[j * count + i] =
                (e->precision[i * count + j] + e->precision[j * count + i]) / 2;
    for (double ridge = 0; ridge < 1e12; ridge = fmax(10 * ridge, 1e-4)) {
        memcpy(e->factor, e->precision, count * count * sizeof *e->factor);
        for (size_t i = 0; i < count; i++)
            e->factor[i * count + i] += ridge / pow(e->scale[e->coordinates[i]], 2);
        e->definite = ridge == 0;
        if (bcat__cholesky(count, e->factor))
            return;
    }
}

/* Takes Newton's step with the last Hessian. Returns twice the gain that it promised, or 0 if it
 * made none. */
static double newton_step(const differencing *d, double *direction)
{
    bcat__expansion *e = d->e;
    memcpy(direction, e->gradient, e->count * sizeof *direction);
    bcat__cholesky_solve(e->count, e->factor, direction);
    double promise = d->model->spec->math->dot(e->count, direction, e->gradient), step = 1;
    for (size_t i = 0; i < MOST_HALVINGS && promise > NEAR_MODE; i++, step /= 2) {
        double value = evaluate(d, d->memory, direction, 0, step);
        if (value > e->value + 0.1 * step * promise) {
            move_to(d, d->memory, value);
            return promise;
        }
    }
    return 0;
}

static bcat_status run(const bcat_model *model, const bcat_control *control, bool climbs,
                       bcat__expansion *e, bcat__arena *arena, bcat_error *err)
{
    size_t threads = bcat__thread_count(control, e->count, false);
    size_t room = 2 * bcat__padded(model->shape.dimension) + bcat__padded(model->shape.scratch);
    differencing d = {model, e, room, bcat__doubles(arena, threads * room)};
    double *direction = bcat__doubles(arena, e->count);
    if (arena->failed)
        return bcat__out_of_memory(err);
    move_to(&d, d.memory, evaluate(&d, d.memory, NULL, 0, 0));
    for (size_t hessians = 1;; hessians++) {
        bcat_control stage =
            bcat__stage(control, 1 - ldexp(2, -(int)hessians), 1 - ldexp(1, -(int)hessians));
        BCAT_TRY(bcat__parallel_for(&stage, threads, e->count, difference_column, &d, err));
        factor_precision(e);
        double promise = climbs && hessians < MOST_HESSIANS ? newton_step(&d, direction) : 0;
        if (promise == 0)
            return BCAT_OK;
        /* A Hessian costs many gradients, so it serves for as long as its steps shrink. */
        for (size_t step = 1; step < STEPS_PER_HESSIAN && promise > 0; step++) {
            double next = newton_step(&d, direction);
            promise = next < 0.7 * promise ? next : 0;
        }
    }
}

bcat_status bcat__expand(const bcat_model *model, const bcat_control *control, bcat__expansion *e,
                         bcat_error *err)
{
    bcat__arena arena = {0};
    bcat_status status = run(model, control, false, e, &arena, err);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__expand_at_mode(const bcat_model *model, const bcat_control *control,
                                 bcat__expansion *e, bcat_error *err)
{
    bcat__arena arena = {0};
    bcat_status status = run(model, control, true, e, &arena, err);
    bcat__arena_release(&arena);
    return status;
}
