#include "models/subsample.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/sort.h"
#include "models/remainders.h"

enum {
    FEWEST_CASES = 20000, /* Below this a gradient over every row is cheap. */
    MOST_COORDINATES = 400,
    LEAST_GAIN = 2, /* The cases over the sampled rows. */
    PILOT_CLIMBS = 4,
    MOST_EXPANSIONS = 4,
    EVEN_DRAWS = 24,
    TAIL_DRAWS = 8,
    CHECKED = EVEN_DRAWS + TAIL_DRAWS
};

constexpr double PILOT_ROWS = 4000.0;
/* The pilot may lack a rare level, so each coordinate keeps this much of its guessed precision. */
constexpr double PILOT_DIAGONAL = 0.3;
/* A centre within this squared distance of the mode, in sds, adds little to the remainders. */
constexpr double NEAR_ENOUGH = 1.0;
/* Of a standard coefficient, for the Hessian. Its error is one more part of the remainder. */
constexpr double DIFFERENCE = 1e-5;

bool bcat__worth_subsampling(const bcat_model *model)
{
    return !model->exact && model->cases > FEWEST_CASES &&
           model->shape.dimension <= MOST_COORDINATES;
}

/* Climbs by the gradient of every row, and the Hessian of an even sample. */
static bcat_status approach_mode(bcat__subsampler *s, const bcat_control *control, bcat_error *err)
{
    const bcat__row_chances even = {.least = PILOT_ROWS / (double)s->model->data->rows};
    bcat_model *pilot = nullptr;
    bcat_status status = bcat__sample_rows(s->model, &even, &s->random, &pilot, err);
    bool arrived = false;
    s->posterior.least_diagonal = PILOT_DIAGONAL;
    for (int climb = 0; climb < PILOT_CLIMBS && status == BCAT_OK && !arrived; climb++) {
        bcat_control stage = bcat__stage(control, 1 - ldexp(1, -climb), 1 - ldexp(0.5, -climb));
        status = bcat__expand(pilot, &(bcat_control){.threads = 1}, &s->posterior, err);
        if (status == BCAT_OK)
            status = bcat__climb(s->model, &stage, &s->posterior, &arrived, err);
    }
    s->posterior.least_diagonal = 0;
    bcat_model_free(pilot);
    return status;
}

/* Fills in a quadratic from the likelihood of a model's rows. */
static bcat_status expand_likelihood(const bcat_model *model, const bcat_control *control,
                                     bcat__quadratic *q, bcat_error *err)
{
    size_t count = model->shape.dimension;
    double *points = bcat__alloc((count + 1) * (count + 1), sizeof *points);
    if (!points)
        return bcat__out_of_memory(err);
    double *values = points + (count + 1) * count;
    const double *gradients = points, *at_centre = points + count * count;
    for (size_t i = 0; i <= count; i++)
        for (size_t j = 0; j < count; j++)
            points[i * count + j] = q->centre[j] + (i == j ? DIFFERENCE : 0);
    bcat_status status =
        bcat__likelihood_at(model, count + 1, points, control, values, points, err);
    q->value = values[count];
    for (size_t i = 0; i < count; i++) {
        q->gradient[i] = at_centre[i];
        for (size_t j = 0; j < count; j++)
            q->precision[i * count + j] = ((at_centre[j] - gradients[i * count + j]) +
                                           (at_centre[i] - gradients[j * count + i])) /
                                          (2 * DIFFERENCE);
    }
    free(points);
    return status;
}

static bcat_status expand_near_mode(bcat__subsampler *s, const bcat_control *control,
                                    bcat_error *err)
{
    bcat_control stage = bcat__stage(control, 0, 1), later = bcat__stage(control, 1, 1);
    for (size_t expansions = 1;; expansions++, stage = later) {
        bool arrived;
        bcat__standard_at(s->model, s->posterior.point, s->centre, s->scratch);
        BCAT_TRY(expand_likelihood(s->model, &stage, &s->whole, err));
        BCAT_TRY(bcat__expand(s->no_rows, &(bcat_control){.threads = 1}, &s->posterior, err));
        if (expansions == MOST_EXPANSIONS ||
            !(bcat__promise(&s->posterior, s->scratch) > NEAR_ENOUGH))
            return BCAT_OK;
        BCAT_TRY(bcat__climb(s->model, &later, &s->posterior, &arrived, err));
    }
}

/* Takes the ways to some points of the normal approximation. Independent draws would be too few to
 * reach as far along each axis, so each axis is long in one direction and short in the others. The
 * two lengths give it the second and sixth moments of a standard normal. */
static void draw_directions(bcat__subsampler *s)
{
    const bcat__expansion *e = &s->posterior;
    for (size_t k = 0; k < BCAT_DIRECTIONS; k++) {
        double *direction = s->directions + k * e->count;
        for (size_t i = 0; i < e->count; i++)
            direction[i] =
                copysign(i % BCAT_DIRECTIONS == k ? 2.2 : 0.67, bcat__normal(&s->random));
        bcat__backward_solve(e->count, e->factor, e->count, direction);
        for (size_t i = 0; i < e->count; i++)
            direction[i] += e->point[i];
        bcat__standard_at(s->model, direction, direction, s->scratch);
        for (size_t i = 0; i < e->count; i++)
            direction[i] -= s->centre[i];
    }
}

static bcat__quadratic blank_quadratic(bcat__subsampler *s)
{
    size_t count = s->model->shape.dimension;
    return (bcat__quadratic){.centre = s->centre,
                             .gradient = bcat__doubles(&s->arena, count),
                             .precision = bcat__doubles(&s->arena, count * count),
                             .mode = s->posterior.point,
                             .scale = s->scale};
}

bcat_status bcat__subsampler_init(bcat__subsampler *s, const bcat_model *model, uint64_t seed,
                                  const bcat_control *control, bcat_error *err)
{
    size_t count = model->shape.dimension;
    *s =
        (bcat__subsampler){.model = model, .random = bcat__stream(seed, BCAT_STREAM_ROW_SAMPLE, 1)};
    BCAT_TRY(bcat__expansion_new(model, count, nullptr, &s->arena, &s->posterior, err));
    s->centre = bcat__doubles(&s->arena, count);
    s->scale = bcat__doubles(&s->arena, count);
    s->scratch = bcat__doubles(&s->arena, model->shape.scratch);
    s->directions = bcat__doubles(&s->arena, BCAT_DIRECTIONS * count);
    s->remainders = bcat__take(&s->arena, model->data->rows, sizeof *s->remainders);
    s->whole = blank_quadratic(s);
    s->excess = blank_quadratic(s);
    if (s->arena.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__regression_over(model, nullptr, &s->no_rows, err));
    bcat__add_quadratic(s->no_rows, &s->whole);

    bcat_control stage = bcat__stage(control, 0, 0.4);
    BCAT_TRY(approach_mode(s, &stage, err));
    stage = bcat__stage(control, 0.4, 1);
    BCAT_TRY(expand_near_mode(s, &stage, err));
    for (size_t i = 0; i < count; i++) {
        const double *row = s->posterior.factor + i * count;
        s->scale[i] = 1 / sqrt(model->spec->math->dot(i + 1, row, row));
    }
    draw_directions(s);
    return BCAT_OK;
}

void bcat__subsampler_release(bcat__subsampler *s)
{
    bcat_model_free(s->sample);
    bcat_model_free(s->no_rows);
    bcat__arena_release(&s->arena);
}

bcat_status bcat__draw_subsample(bcat__subsampler *s, double sd, const bcat_control *control,
                                 bcat_error *err)
{
    const bcat_model *model = s->model;
    size_t count = model->shape.dimension;
    bcat_model_free(s->sample);
    s->sample = nullptr;
    BCAT_TRY(
        bcat__measure_remainders(model, s->centre, s->directions, control, s->remainders, err));
    bcat__row_chances chances = bcat__chances_for(model->data->rows, s->remainders, sd);
    if (LEAST_GAIN * chances.expected > (double)model->cases)
        return BCAT_OK;
    BCAT_TRY(bcat__sample_rows(model, &chances, &s->random, &s->sample, err));
    bcat__quadratic *excess = &s->excess;
    BCAT_TRY(expand_likelihood(s->sample, &(bcat_control){.threads = 1}, excess, err));
    excess->value = s->whole.value - excess->value;
    for (size_t i = 0; i < count; i++)
        excess->gradient[i] = s->whole.gradient[i] - excess->gradient[i];
    for (size_t i = 0; i < count * count; i++)
        excess->precision[i] = s->whole.precision[i] - excess->precision[i];
    bcat__add_quadratic(s->sample, excess);
    return BCAT_OK;
}

typedef struct checking {
    bcat__subsampler *s;
    const bcat_draws *draws;
    size_t total;
    double *values, *x, *gradients;
    double *standard;   /* [CHECKED][dimension] */
    double *departures; /* [total] */
    uint32_t *order;    /* [total] */
    double errors[CHECKED];
} checking;

static double density_at(const checking *c, const bcat_model *model)
{
    double value;
    bcat__regression.density.eval(model, c->x, &value, c->gradients, c->s->scratch);
    return value;
}

static void move_to_draw(const checking *c, size_t draw)
{
    for (size_t i = 0; i < c->s->model->shape.variables; i++)
        c->values[i] = bcat_draws_values(c->draws, i)[draw];
    bcat__regression.density.unconstrain(c->s->model, c->values, c->x, c->s->scratch);
}

static bcat_status find_errors(checking *c, const bcat_control *control, bcat_error *err)
{
    const bcat__subsampler *s = c->s;
    const double *recorded = bcat_draws_statistic(c->draws, BCAT_STAT_LOG_DENSITY);
    for (size_t draw = 0; draw < c->total; draw++) {
        move_to_draw(c, draw);
        c->departures[draw] = fmax(-fabs(recorded[draw] - density_at(c, s->no_rows)), -INFINITY);
    }
    BCAT_TRY(bcat__order(c->total, c->departures, c->order, err));
    bcat_model *prior;
    BCAT_TRY(bcat__regression_over(s->model, nullptr, &prior, err));
    double claimed[CHECKED];
    for (size_t i = 0; i < CHECKED; i++) {
        move_to_draw(c, i < EVEN_DRAWS ? (2 * i + 1) * c->total / (2 * EVEN_DRAWS)
                                       : c->order[(i - EVEN_DRAWS) % c->total]);
        claimed[i] = density_at(c, s->sample) - density_at(c, prior);
        bcat__standard_at(s->model, c->x, c->standard + i * s->model->shape.dimension, s->scratch);
    }
    bcat_model_free(prior);
    BCAT_TRY(
        bcat__likelihood_at(s->model, CHECKED, c->standard, control, c->errors, c->gradients, err));
    double mean = 0;
    for (size_t i = 0; i < CHECKED; i++) {
        c->errors[i] -= claimed[i];
        mean += i < EVEN_DRAWS ? c->errors[i] / EVEN_DRAWS : 0;
    }
    for (size_t i = 0; i < CHECKED; i++)
        c->errors[i] = isfinite(c->errors[i] - mean) ? fabs(c->errors[i] - mean) : INFINITY;
    return BCAT_OK;
}

static bcat_status check(checking *c, const bcat_control *control, bcat__density_error *found,
                         bcat_error *err)
{
    size_t count = c->s->model->shape.dimension;
    BCAT_TRY(find_errors(c, control, err));
    uint32_t order[CHECKED];
    BCAT_TRY(bcat__order(CHECKED, c->errors, order, err));
    double squares = c->s->model->spec->math->dot(EVEN_DRAWS, c->errors, c->errors);
    *found = (bcat__density_error){CHECKED, sqrt(squares / (EVEN_DRAWS - 1)),
                                   c->errors[order[CHECKED - 1]]};
    for (size_t k = 0; k < BCAT_DIRECTIONS; k++)
        for (size_t i = 0; i < count; i++)
            c->s->directions[k * count + i] =
                c->standard[order[CHECKED - 1 - k] * count + i] - c->s->centre[i];
    return BCAT_OK;
}

bcat_status bcat__check_subsample(bcat__subsampler *s, const bcat_draws *draws,
                                  const bcat_control *control, bcat__density_error *found,
                                  bcat_error *err)
{
    const bcat__density_shape *shape = &s->model->shape;
    size_t total = bcat_draws_chains(draws) * bcat_draws_length(draws);
    bcat__arena arena = {};
    checking c = {.s = s,
                  .draws = draws,
                  .total = total,
                  .values = bcat__doubles(&arena, shape->variables),
                  .x = bcat__doubles(&arena, shape->dimension),
                  .gradients = bcat__doubles(&arena, CHECKED * shape->dimension),
                  .standard = bcat__doubles(&arena, CHECKED * shape->dimension),
                  .departures = bcat__doubles(&arena, total),
                  .order = bcat__take(&arena, total, sizeof *c.order)};
    bcat_status status = arena.failed ? bcat__out_of_memory(err) : check(&c, control, found, err);
    bcat__arena_release(&arena);
    return status;
}
