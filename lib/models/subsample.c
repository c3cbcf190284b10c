#include "models/subsample.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "models/observe.h"
#include "models/regression.h"

enum {
    FEWEST_CASES = 20000, /* Below this a gradient over every row is cheap. */
    MOST_COORDINATES = 400,
    PILOT_ROWS = 8000,
    DIRECTIONS = 6, /* Each has four points. */
    ROWS_PER_TASK = 4096,
    EVEN_DRAWS = 24,
    TAIL_DRAWS = 8
};

/* Of the sample, the share that is spread evenly, in case the directions missed a row's remainder.
 */
#define EVEN_SHARE 0.15

bool bcat__worth_subsampling(const bcat_model *model)
{
    return !model->exact && model->cases > FEWEST_CASES &&
           model->shape.dimension <= MOST_COORDINATES;
}

/* The chance of each row is `rate` times its remainder, plus `least`, up to 1. */
typedef struct sampling_rule {
    const double *remainders;
    double rate, least;
} sampling_rule;

static double chance_of(const sampling_rule *rule, size_t row)
{
    double chance = rule->least + (rule->remainders ? rule->rate * rule->remainders[row] : 0);
    return chance < 1 ? chance : 1;
}

static sampling_rule rule_for(const bcat__subsampler *s, size_t wanted)
{
    size_t rows = s->model->data->rows;
    double uneven = (1 - EVEN_SHARE) * (double)wanted;
    sampling_rule rule = {s->remainders, 0, EVEN_SHARE * (double)wanted / (double)rows};
    /* Rows that are certain take less than their share, which goes to the others. */
    for (size_t round = 0; round < 8; round++) {
        double certain = 0, rest = 1e-300;
        for (size_t row = 0; row < rows; row++) {
            bool sure = rule.rate * s->remainders[row] >= 1;
            certain += sure;
            rest += sure ? 0 : s->remainders[row];
        }
        if (certain + rule.rate * rest > 0.97 * uneven)
            break;
        rule.rate = (uneven - certain) / rest;
    }
    return rule;
}

/* The same posterior over a systematic sample of the rows, each weighted by its inverse chance. */
static bcat_status sample_rows(bcat__subsampler *s, const sampling_rule *rule, bcat_model **out,
                               bcat_error *err)
{
    const bcat_dataset *data = s->model->data;
    uint32_t *rows = bcat__resize(NULL, data->rows, sizeof *rows);
    if (!rows)
        return bcat__out_of_memory(err);
    size_t count = 0;
    double passed = 0, next = bcat__uniform(&s->random);
    for (uint32_t row = 0; row < data->rows; row++) {
        double chance = chance_of(rule, row);
        passed += chance < 1 ? chance : 0;
        if (chance < 1 && passed < next)
            continue;
        rows[count++] = row;
        next = chance < 1 ? floor(passed) + 1 + bcat__uniform(&s->random) : next;
    }
    bcat_dataset *sample = NULL;
    bcat_status status = bcat__dataset_take(data, count, rows, &sample, err);
    for (size_t i = 0; i < count && status == BCAT_OK; i++)
        sample->weight[i] /= chance_of(rule, rows[i]);
    if (status == BCAT_OK)
        status = bcat__regression_over(s->model, sample, out, err);
    bcat_dataset_free(sample);
    free(rows);
    return status;
}

typedef struct survey_of_rows {
    const bcat__subsampler *s;
    bcat__posterior around;
    size_t room;
    double *memory;
} survey_of_rows;

/* A third difference along a direction is 12 times the cubic part of the remainder there. */
static bcat_status measure_rows(void *context, size_t task, bcat__worker *worker)
{
    const survey_of_rows *survey = context;
    const bcat_dataset *data = survey->s->model->data;
    size_t size = bcat__padded(4 * DIRECTIONS);
    double *sums = survey->memory + worker->index * survey->room;
    for (size_t row = task * ROWS_PER_TASK; row < bcat__min((task + 1) * ROWS_PER_TASK, data->rows);
         row++) {
        memset(sums, 0, size * sizeof *sums);
        bcat__add_row_log_likelihood(&survey->around, data, row, sums, sums + size);
        double squares = 0;
        for (const double *at = sums; at < sums + 4 * DIRECTIONS; at += 4) {
            double third = (at[3] - at[0]) - 2 * (at[2] - at[1]);
            squares += third * third;
        }
        survey->s->remainders[row] = squares < 1e100 ? data->weight[row] * sqrt(squares) : 1e50;
    }
    return BCAT_OK;
}

static bcat_status measure_remainders(bcat__subsampler *s, const bcat_control *control,
                                      bcat_error *err)
{
    static const double multiples[] = {-2, -1, 1, 2};
    size_t dimension = s->exact.count, rows = s->model->data->rows;
    size_t tasks = (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
           threads = bcat__thread_count(control, tasks, false);
    survey_of_rows survey = {.s = s,
                             .room = bcat__padded(4 * DIRECTIONS) +
                                     bcat__pointwise_scratch(s->model->spec, 4 * DIRECTIONS)};
    double *points = bcat__doubles(&s->arena, (4 * DIRECTIONS + 1) * dimension);
    survey.memory = bcat__doubles(&s->arena, threads * survey.room);
    s->remainders = bcat__doubles(&s->arena, rows);
    if (s->arena.failed)
        return bcat__out_of_memory(err);
    double *direction = points + 4 * DIRECTIONS * dimension;
    for (size_t point = 0; point < 4 * DIRECTIONS; point++) {
        for (size_t i = 0; i < dimension && point % 4 == 0; i++)
            direction[i] = bcat__normal(&s->random);
        if (point % 4 == 0)
            bcat__backward_solve(dimension, s->exact.factor, dimension, direction);
        for (size_t i = 0; i < dimension; i++)
            points[point * dimension + i] = s->exact.point[i] + multiples[point % 4] * direction[i];
    }
    BCAT_TRY(bcat__posterior_at(s->model, 4 * DIRECTIONS, points, &s->arena, &survey.around, err));
    return bcat__parallel_for(control, threads, tasks, measure_rows, &survey, err);
}

bcat_status bcat__subsampler_init(bcat__subsampler *s, const bcat_model *model, uint64_t seed,
                                  const bcat_control *control, bcat_error *err)
{
    *s =
        (bcat__subsampler){.model = model, .random = bcat__stream(seed, BCAT_STREAM_ROW_SAMPLE, 1)};
    BCAT_TRY(bcat__expansion_new(model, model->shape.dimension, NULL, &s->arena, &s->exact, err));
    /* An even sample finds the way for little. */
    bcat_model *pilot;
    bcat_control stage = bcat__stage(control, 0, 0.1);
    BCAT_TRY(sample_rows(s, &(sampling_rule){.least = PILOT_ROWS / (double)model->data->rows},
                         &pilot, err));
    bcat_status status = bcat__expand_at_mode(pilot, &stage, &s->exact, err);
    bcat_model_free(pilot);
    BCAT_TRY(status);
    stage = bcat__stage(control, 0.1, 0.7);
    BCAT_TRY(bcat__expand_at_mode(model, &stage, &s->exact, err));
    stage = bcat__stage(control, 0.7, 1);
    return s->exact.definite && isfinite(s->exact.value) ? measure_remainders(s, &stage, err)
                                                         : BCAT_OK;
}

/* The sample's density, plus the quadratic by which the exact one exceeds it. */
typedef struct stand_in {
    bcat__arena arena;
    bcat_model *sample;
    const bcat__expansion *exact;
    bcat__expansion excess;
} stand_in;

/* Adds the gradient, if there is one. `offset` is scratch. */
static double quadratic_at(const bcat__spec *spec, const bcat__expansion *e, const double *x,
                           double *gradient, double *offset)
{
    double sum = e->value;
    for (size_t i = 0; i < e->count; i++)
        offset[i] = x[i] - e->point[i];
    for (size_t i = 0; i < e->count; i++) {
        double pull = spec->math->dot(e->count, e->precision + i * e->count, offset);
        sum += offset[i] * (e->gradient[i] - pull / 2);
        if (gradient)
            gradient[i] += e->gradient[i] - pull;
    }
    return sum;
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    const stand_in *s = self;
    bcat__regression.density.eval(s->sample, x, log_density, gradient, scratch);
    *log_density += quadratic_at(s->sample->spec, &s->excess, x, gradient, scratch);
    return BCAT_OK;
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    bcat__regression.density.constrain(((const stand_in *)self)->sample, x, count, values, scratch);
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    bcat__regression.density.unconstrain(((const stand_in *)self)->sample, values, x, scratch);
}

static const char *name(const void *self, size_t variable)
{
    return bcat__model_variable(((const stand_in *)self)->sample, variable);
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat__expansion *e = ((const stand_in *)self)->exact;
    for (size_t i = 0; i < e->count; i++) {
        centre[i] = e->point[i];
        scale[i] = 1 / sqrt(e->precision[i * e->count + i]);
    }
}

static void release(void *self)
{
    stand_in *s = self;
    bcat_model_free(s->sample);
    bcat__arena_release(&s->arena);
    free(s);
}

static bcat_status find_excess(bcat__subsampler *s, size_t rows, stand_in *made, bcat_error *err)
{
    bcat__expansion *e = &made->excess;
    sampling_rule rule = rule_for(s, rows);
    BCAT_TRY(sample_rows(s, &rule, &made->sample, err));
    BCAT_TRY(bcat__expansion_new(made->sample, s->exact.count, NULL, &made->arena, e, err));
    memcpy(e->point, s->exact.point, e->count * sizeof *e->point);
    BCAT_TRY(bcat__expand(made->sample, &(bcat_control){.threads = 1}, e, err));
    e->value = s->exact.value - e->value;
    for (size_t i = 0; i < e->count; i++)
        e->gradient[i] = s->exact.gradient[i] - e->gradient[i];
    for (size_t i = 0; i < e->count * e->count; i++)
        e->precision[i] = s->exact.precision[i] - e->precision[i];
    return BCAT_OK;
}

bcat_status bcat__subsampled_density(bcat__subsampler *s, size_t *rows, bcat_density **out,
                                     bcat_error *err)
{
    static const bcat__density_ops ops = {.eval = eval,
                                          .constrain = constrain,
                                          .unconstrain = unconstrain,
                                          .name = name,
                                          .guess = guess,
                                          .release = release};
    stand_in *made = bcat__alloc(1, sizeof *made);
    if (!made)
        return bcat__out_of_memory(err);
    made->exact = &s->exact;
    bcat_status status = find_excess(s, *rows, made, err);
    if (status != BCAT_OK) {
        release(made);
        return status;
    }
    *rows = made->sample->data->rows;
    return bcat__density_wrap(&ops, made, made->sample->shape, out, err);
}

typedef struct checking {
    const bcat_model *model;
    const bcat_draws *draws;
    size_t room;
    double *memory;
    size_t chosen[EVEN_DRAWS + TAIL_DRAWS];
    double errors[EVEN_DRAWS + TAIL_DRAWS];
} checking;

/* Leaves a draw's coordinates at the start of `room`, and returns the scratch that follows. */
static double *coordinates_of(const checking *c, size_t draw, double *room)
{
    size_t size = bcat__padded(c->model->shape.variables);
    for (size_t i = 0; i < c->model->shape.variables; i++)
        room[size + i] = bcat_draws_values(c->draws, i)[draw];
    bcat__regression.density.unconstrain(c->model, room + size, room, room + 2 * size);
    return room + size;
}

static bcat_status check_draw(void *context, size_t task, bcat__worker *worker)
{
    checking *c = context;
    double *x = c->memory + worker->index * c->room,
           *gradient = coordinates_of(c, c->chosen[task], x);
    bcat__regression.density.eval(c->model, x, &c->errors[task], gradient,
                                  gradient + bcat__padded(c->model->shape.variables));
    c->errors[task] -= bcat_draws_statistic(c->draws, BCAT_STAT_LOG_DENSITY)[c->chosen[task]];
    return BCAT_OK;
}

static bcat_status check(const bcat__subsampler *s, checking *c, const bcat_control *control,
                         bcat__arena *arena, bcat_error *err)
{
    size_t total = bcat_draws_chains(c->draws) * bcat_draws_length(c->draws);
    size_t threads = bcat__thread_count(control, EVEN_DRAWS + TAIL_DRAWS, false);
    const double *recorded = bcat_draws_statistic(c->draws, BCAT_STAT_LOG_DENSITY);
    double *departures = bcat__doubles(arena, total);
    uint32_t *order = bcat__take(arena, total, sizeof *order);
    c->memory = bcat__doubles(arena, threads * c->room);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t draw = 0; draw < total; draw++) {
        double *scratch = coordinates_of(c, draw, c->memory);
        departures[draw] = fmax(-fabs(recorded[draw] - quadratic_at(s->model->spec, &s->exact,
                                                                    c->memory, NULL, scratch)),
                                -INFINITY);
    }
    BCAT_TRY(bcat__order(total, departures, order, err));
    for (size_t i = 0; i < EVEN_DRAWS + TAIL_DRAWS; i++)
        c->chosen[i] = i < EVEN_DRAWS ? (2 * i + 1) * total / (2 * EVEN_DRAWS)
                                      : order[(i - EVEN_DRAWS) % total];
    return bcat__parallel_for(control, threads, EVEN_DRAWS + TAIL_DRAWS, check_draw, c, err);
}

bcat_status bcat__check_subsample(const bcat__subsampler *s, const bcat_draws *draws,
                                  const bcat_control *control, bcat__density_error *found,
                                  bcat_error *err)
{
    const bcat__density_shape *shape = &s->model->shape;
    checking c = {.model = s->model,
                  .draws = draws,
                  .room = 2 * bcat__padded(shape->variables) + bcat__padded(shape->scratch)};
    bcat__arena arena = {0};
    bcat_status status = check(s, &c, control, &arena, err);
    bcat__arena_release(&arena);
    double mean = 0, squares = 0, largest = 0;
    for (size_t i = 0; i < EVEN_DRAWS; i++)
        mean += c.errors[i] / EVEN_DRAWS;
    for (size_t i = 0; i < EVEN_DRAWS + TAIL_DRAWS; i++) {
        double error = isfinite(c.errors[i] - mean) ? fabs(c.errors[i] - mean) : INFINITY;
        squares += i < EVEN_DRAWS ? error * error : 0;
        largest = fmax(largest, error);
    }
    *found =
        (bcat__density_error){EVEN_DRAWS + TAIL_DRAWS, sqrt(squares / (EVEN_DRAWS - 1)), largest};
    return status;
}
