#include "models/sandwich.h"

#include "core/error.h"
#include "core/linalg.h"
#include "models/expansion.h"
#include "models/observe.h"
#include "models/regression.h"

/* With more coordinates than the first, penalised ones stay at 0 and only the others are expanded.
 */
enum { MOST_EXPANDED = 400, MOST_STRETCHED = 2500 };

constexpr double DIFFERENCE = 1e-3; /* In units of a coordinate's scale. */
constexpr double LEAST_VARIANCE =
    0.25; /* Over the posterior's. A few scores can understate it by chance. */

typedef struct sandwich {
    bcat_model *model;
    bcat__arena arena;
    bcat__expansion whole, prior;
    size_t count; /* The first of the expansion's coordinates, which are not penalised. */
    double *meat; /* J - H */
} sandwich;

bool bcat__needs_sandwich(const bcat_dataset *data)
{
    /* Pooled levels are taken to be the subjects' own frailties. */
    bool pooled = false;
    for (size_t i = 0; i < data->schema->input_count; i++)
        pooled |= data->schema->inputs[i].kind == BCAT_INPUT_POOLED;
    return data->weighted || (data->repeated && !pooled);
}

/* Lists the coordinates, those that are not penalised first. */
static size_t *order_coordinates(sandwich *s)
{
    const bcat__spec *spec = s->model->spec;
    size_t dimension = s->model->shape.dimension, next = 0, last = dimension;
    size_t *order = bcat__take(&s->model->arena, dimension, sizeof *order);
    for (const bcat__prior_block *b = spec->blocks; order && b < spec->blocks + spec->block_count;
         b++) {
        bool penalised = b->kind == BCAT_BLOCK_PENALISED;
        for (size_t i = 0; i < b->count + penalised; i++)
            order[penalised ? --last : s->count++] = next++;
    }
    return order;
}

/* A posterior whose draws 2 i and 2 i + 1 lie either side of the mode in coordinate i. */
static bcat_status step_aside(sandwich *s, bcat__posterior *around, bcat_error *err)
{
    const bcat__expansion *e = &s->whole;
    size_t dimension = s->model->shape.dimension;
    double *points = bcat__doubles(&s->arena, 2 * e->count * dimension);
    for (size_t i = 0; points && i < 2 * e->count; i++) {
        size_t axis = e->coordinates[i / 2];
        memcpy(points + i * dimension, e->point, dimension * sizeof *points);
        points[i * dimension + axis] += (i % 2 ? -DIFFERENCE : DIFFERENCE) * e->scale[axis];
    }
    return bcat__posterior_at(s->model, 2 * e->count, points, &s->arena, around, err);
}

static bcat_status add_scores(sandwich *s, bcat_error *err)
{
    const bcat_dataset *data = s->model->data;
    const bcat__spec *spec = s->model->spec;
    const bcat__expansion *e = &s->whole;
    size_t count = e->count, size = bcat__padded(2 * count);
    bcat__posterior around;
    bcat__row_groups subjects;
    BCAT_TRY(step_aside(s, &around, err));
    BCAT_TRY(bcat__rows_by_subject(data, false, &s->arena, &subjects, err));
    double *sums = bcat__doubles(&s->arena, 2 * size + bcat__pointwise_scratch(spec, 2 * count));
    if (!sums)
        return bcat__out_of_memory(err);
    double *score = sums + size;
    for (size_t subject = 0; subject < subjects.count; subject++) {
        memset(score, 0, count * sizeof *score);
        for (size_t k = subjects.start[subject]; k < subjects.start[subject + 1]; k++) {
            size_t row = subjects.rows[k];
            memset(sums, 0, size * sizeof *sums);
            bcat__add_row_log_likelihood(&around, data, row, sums, score + size);
            double weight = data->weight[row] / sqrt(data->count[row]) / (2 * DIFFERENCE);
            for (size_t i = 0; i < count; i++)
                score[i] += weight * (sums[2 * i] - sums[2 * i + 1]) / e->scale[e->coordinates[i]];
        }
        for (size_t i = 0; i < count; i++)
            spec->lanes->add_scaled(i + 1, score[i], score, s->meat + i * count);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            s->meat[j * count + i] = s->meat[i * count + j] +=
                s->prior.precision[i * count + j] - e->precision[i * count + j];
    return BCAT_OK;
}

/* Writes the factor L of the stretched coordinates' S, and their S (J - H) S in units of L. */
static bool find_excess(sandwich *s, double *factor, double *excess)
{
    const bcat__math_kernels *math = s->model->spec->math;
    size_t all = s->whole.count, count = s->count;
    double *columns = bcat__doubles(&s->arena, count * all),
           *product = bcat__doubles(&s->arena, all);
    if (s->arena.failed)
        return false;
    for (size_t i = 0; i < count; i++) {
        columns[i * all + i] = 1;
        bcat__cholesky_solve(all, s->whole.factor, columns + i * all);
        memcpy(factor + i * count, columns + i * all, count * sizeof *factor);
    }
    if (!bcat__cholesky(count, factor))
        return false;
    for (size_t i = 0; i < count; i++) { /* The rows of L^-1 S. */
        for (size_t j = 0; j < i; j++)
            s->model->spec->lanes->add_scaled(all, -factor[i * count + j], columns + j * all,
                                              columns + i * all);
        for (size_t j = 0; j < all; j++)
            columns[i * all + j] /= factor[i * count + i];
        for (size_t j = 0; j < all; j++)
            product[j] = math->dot(all, s->meat + j * all, columns + i * all);
        for (size_t j = 0; j <= i; j++)
            excess[i * count + j] = excess[j * count + i] =
                math->dot(all, product, columns + j * all);
    }
    return true;
}

/* Along each eigenvector v of the excess, the stretch takes L v to a multiple of itself. */
static bcat_status set_stretch(sandwich *s, bcat_error *err)
{
    bcat__arena *kept = &s->model->arena;
    size_t count = s->count;
    double *factor = bcat__doubles(&s->arena, count * count),
           *work = bcat__doubles(&s->arena, 2 * count);
    double *excess = bcat__doubles(kept, count * count);
    bcat__stretch *stretch = bcat__take(kept, 1, sizeof *stretch);
    double *gains = bcat__doubles(kept, count), *readings = bcat__doubles(kept, count * count);
    const double *centre =
        bcat__take_copy(kept, s->whole.point, s->model->shape.dimension, sizeof *centre);
    if (s->arena.failed || kept->failed)
        return bcat__out_of_memory(err);
    if (!find_excess(s, factor, excess) ||
        !bcat__symmetric_eigen(count, excess, gains, readings, work))
        return s->arena.failed ? bcat__out_of_memory(err)
                               : bcat__fail(err, BCAT_ERR_NUMERIC,
                                            "the sandwich estimate of variance is not finite");
    for (size_t k = 0; k < count; k++) {
        gains[k] = sqrt(fmax(1 + gains[k], LEAST_VARIANCE));
        for (size_t i = 0; i < count; i++)
            excess[k * count + i] =
                s->model->spec->math->dot(i + 1, factor + i * count, readings + k * count);
        bcat__backward_solve(count, factor, count, readings + k * count);
    }
    *stretch = (bcat__stretch){count, s->whole.coordinates, centre, readings, excess, gains};
    s->model->stretch = stretch;
    return BCAT_OK;
}

static bcat_status make(sandwich *s, bcat_error *err)
{
    const size_t *order = order_coordinates(s);
    if (!order)
        return bcat__out_of_memory(err);
    if (s->count > MOST_STRETCHED)
        return bcat__fail(err, BCAT_ERR_LIMIT,
                          "%zu parameters; with weights or repeated events the most is %d",
                          s->count, MOST_STRETCHED);
    size_t count = s->model->shape.dimension > MOST_EXPANDED ? s->count : s->model->shape.dimension;
    s->meat = bcat__doubles(&s->arena, count * count);
    BCAT_TRY(bcat__expansion_new(s->model, count, order, &s->arena, &s->whole, err));
    BCAT_TRY(bcat__expansion_new(s->model, count, order, &s->arena, &s->prior, err));
    BCAT_TRY(bcat__expand_at_mode(s->model, nullptr, &s->whole, err));
    bcat_model *without_rows;
    BCAT_TRY(bcat__regression_over(s->model, nullptr, &without_rows, err));
    s->prior.point = s->whole.point;
    bcat_status status = bcat__expand(without_rows, nullptr, &s->prior, err);
    bcat_model_free(without_rows);
    BCAT_TRY(status);
    BCAT_TRY(add_scores(s, err));
    return set_stretch(s, err);
}

bcat_status bcat__add_sandwich(bcat_model *model, bcat_error *err)
{
    sandwich s = {.model = model};
    bcat_status status = make(&s, err);
    bcat__arena_release(&s.arena);
    return status;
}
