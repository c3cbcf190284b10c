#include "models/expansion.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/parallel.h"

enum { MOST_HESSIANS = 30, STEPS_PER_CLIMB = 12, MOST_HALVINGS = 40 };

constexpr double DIFFERENCE = 1e-3; /* In units of a coordinate's scale. */
constexpr double NEAR_MODE = 1e-2;  /* Twice the log-density that is left to gain. */

bcat_status bcat__expansion_new(const bcat_model *model, size_t count, const size_t *coordinates,
                                bcat__arena *arena, bcat__expansion *e, bcat_error *err)
{
    size_t dimension = model->shape.dimension;
    size_t *all = coordinates ? nullptr : bcat__take(arena, count, sizeof *all);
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

typedef struct stencil {
    const bcat_model *model;
    bcat__expansion *e;
    size_t room; /* Doubles for each thread: a point, its gradient and the scratch. */
    double *memory;
} stencil;

/* Evaluates at the expansion's point plus `step` times `direction`, or times coordinate `axis`. The
 * point and the gradient are left in `room`. */
static double evaluate(const stencil *d, double *room, const double *direction, size_t axis,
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

static void move_to(const stencil *d, const double *room, double value)
{
    bcat__expansion *e = d->e;
    memcpy(e->point, room, d->model->shape.dimension * sizeof *room);
    e->value = value;
    for (size_t i = 0; i < e->count; i++)
        e->gradient[i] = room[bcat__padded(d->model->shape.dimension) + e->coordinates[i]];
}

static bcat_status difference_column(void *context, size_t column, bcat__worker *worker)
{
    const stencil *d = context;
    const bcat__expansion *e = d->e;
    double *room = d->memory + worker->index * d->room,
           step = DIFFERENCE * e->scale[e->coordinates[column]];
    const double *gradient = room + bcat__padded(d->model->shape.dimension);
    evaluate(d, room, nullptr, column, step);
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
        for (size_t i = 0; i < count; i++) {
            double *diagonal = e->factor + i * count + i,
                   unit = pow(e->scale[e->coordinates[i]], -2);
            *diagonal = fmax(*diagonal, e->least_diagonal * unit) + ridge * unit;
        }
        if (bcat__cholesky(count, e->factor))
            return;
    }
}

/* Makes room for some threads, and evaluates at the point. */
static bool start(stencil *d, size_t threads, bcat__arena *arena)
{
    const bcat__density_shape *shape = &d->model->shape;
    d->room = 2 * bcat__padded(shape->dimension) + bcat__padded(shape->scratch);
    d->memory = bcat__doubles(arena, threads * d->room);
    if (!arena->failed)
        move_to(d, d->memory, evaluate(d, d->memory, nullptr, 0, 0));
    return !arena->failed;
}

bcat_status bcat__expand(const bcat_model *model, const bcat_control *control, bcat__expansion *e,
                         bcat_error *err)
{
    bcat__arena arena = {};
    stencil d = {.model = model, .e = e};
    size_t threads = bcat__thread_count(control, e->count, false);
    bcat_status status = start(&d, threads, &arena) ? bcat__parallel_for(control, threads, e->count,
                                                                         difference_column, &d, err)
                                                    : bcat__out_of_memory(err);
    bcat__arena_release(&arena);
    if (status == BCAT_OK)
        factor_precision(e);
    return status;
}

double bcat__promise(const bcat__expansion *e, double *room)
{
    memcpy(room, e->gradient, e->count * sizeof *room);
    bcat__forward_solve(e->count, e->factor, e->count, room);
    double sum = 0;
    for (size_t i = 0; i < e->count; i++)
        sum += room[i] * room[i];
    return sum;
}

/* The steps of a climb so far, and the fall in the gradient over each. */
typedef struct climb_history {
    size_t count;
    double *steps, *falls;
    double curvatures[STEPS_PER_CLIMB];
} climb_history;

/* Newton's step by the factor, as BFGS corrects it for what the earlier steps found. */
static void find_direction(const stencil *d, const climb_history *h, double *direction)
{
    const bcat__spec *spec = d->model->spec;
    size_t count = d->e->count;
    double shares[STEPS_PER_CLIMB];
    memcpy(direction, d->e->gradient, count * sizeof *direction);
    for (size_t k = h->count; k-- > 0;) {
        shares[k] = spec->math->dot(count, h->steps + k * count, direction) / h->curvatures[k];
        spec->lanes->add_scaled(count, -shares[k], h->falls + k * count, direction);
    }
    bcat__cholesky_solve(count, d->e->factor, direction);
    for (size_t k = 0; k < h->count; k++) {
        double back = spec->math->dot(count, h->falls + k * count, direction) / h->curvatures[k];
        spec->lanes->add_scaled(count, shares[k] - back, h->steps + k * count, direction);
    }
}

/* Returns false if there is too little to gain, or no step gains it. */
static bool take_step(const stencil *d, climb_history *h)
{
    bcat__expansion *e = d->e;
    const bcat__math_kernels *math = d->model->spec->math;
    double *step = h->steps + h->count * e->count, *fall = h->falls + h->count * e->count;
    find_direction(d, h, step);
    double promise = math->dot(e->count, step, e->gradient), length = 1;
    for (size_t tries = 0; tries < MOST_HALVINGS && promise > NEAR_MODE; tries++) {
        double value = evaluate(d, d->memory, step, 0, length), gain = value - e->value;
        if (!(gain > 0.1 * length * promise)) { /* Try the top of a parabola, within reason. */
            length *= fmax(0.5 / (1 - gain / (length * promise)), 0.2);
            continue;
        }
        memcpy(fall, e->gradient, e->count * sizeof *fall);
        move_to(d, d->memory, value);
        for (size_t i = 0; i < e->count; i++) {
            fall[i] -= e->gradient[i];
            step[i] *= length;
        }
        h->curvatures[h->count] = math->dot(e->count, step, fall);
        h->count += h->curvatures[h->count] > 0;
        return true;
    }
    return false;
}

bcat_status bcat__climb(const bcat_model *model, const bcat_control *control, bcat__expansion *e,
                        bool *arrived, bcat_error *err)
{
    bcat__arena arena = {};
    stencil d = {.model = model, .e = e};
    climb_history h = {.steps = bcat__doubles(&arena, STEPS_PER_CLIMB * e->count),
                       .falls = bcat__doubles(&arena, STEPS_PER_CLIMB * e->count)};
    bcat_status status = start(&d, 1, &arena) ? BCAT_OK : bcat__out_of_memory(err);
    *arrived = false;
    for (size_t i = 0; i < STEPS_PER_CLIMB && status == BCAT_OK && !*arrived; i++) {
        *arrived = !take_step(&d, &h);
        status = bcat__report(control, (double)(i + 1) / STEPS_PER_CLIMB, err);
    }
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__expand_at_mode(const bcat_model *model, const bcat_control *control,
                                 bcat__expansion *e, bcat_error *err)
{
    bcat_control stage = bcat__stage(control, 0, 0); /* How long it takes is not known. */
    for (size_t hessians = 1;; hessians++) {
        BCAT_TRY(bcat__expand(model, &stage, e, err));
        double before = e->value;
        bool arrived;
        if (hessians < MOST_HESSIANS)
            BCAT_TRY(bcat__climb(model, &stage, e, &arrived, err));
        if (!(e->value > before))
            return BCAT_OK;
    }
}
