#include "models/remainders.h"

#include "core/error.h"
#include "core/parallel.h"
#include "models/observe.h"
#include "models/regression.h"

enum { POINTS = 4 * BCAT_DIRECTIONS, ROWS_PER_TASK = 4096 };

/* These many are spread evenly, in case the directions miss some rows' remainders. */
constexpr double EVEN_ROWS = 1000.0;

typedef struct survey_of_rows {
    const bcat_dataset *data;
    bcat__posterior around;
    size_t room; /* Doubles for each thread. */
    double *memory;
    float *remainders;
} survey_of_rows;

/* A third difference is 12 times the cubic part. Its outer points lie past any draw, so it also
 * sees a row that matters only in a tail, as an outlier or a level without events does. */
static bcat_status measure_rows(void *context, size_t task, bcat__worker *worker)
{
    const survey_of_rows *survey = context;
    const bcat_dataset *data = survey->data;
    double *sums = survey->memory + worker->index * survey->room;
    size_t end = bcat__min((task + 1) * ROWS_PER_TASK, data->rows);
    for (size_t row = task * ROWS_PER_TASK; row < end; row++) {
        memset(sums, 0, POINTS * sizeof *sums);
        bcat__add_row_log_likelihood(&survey->around, data, row, sums, sums + POINTS);
        double squares = 0;
        for (const double *at = sums; at < sums + POINTS; at += 4) {
            double third = (at[3] - at[0]) - 2 * (at[2] - at[1]);
            squares += third * third;
        }
        double size = data->weight[row] * sqrt(squares / BCAT_DIRECTIONS) / 12;
        if (!(size <= survey->remainders[row]))
            survey->remainders[row] = size < 1 ? (float)size : 1;
    }
    return BCAT_OK;
}

bcat_status bcat__measure_remainders(const bcat_model *model, const double *centre,
                                     const double *directions, const bcat_control *control,
                                     float *remainders, bcat_error *err)
{
    static const double multiples[] = {-2, -1, 1, 2};
    size_t dimension = model->shape.dimension;
    size_t tasks = (model->data->rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    size_t threads = bcat__thread_count(control, tasks, false);
    bcat__arena arena = {};
    survey_of_rows survey = {.data = model->data,
                             .room = POINTS + bcat__pointwise_scratch(model->spec, POINTS)};
    survey.remainders = remainders;
    survey.memory = bcat__doubles(&arena, threads * survey.room);
    double *points = bcat__doubles(&arena, POINTS * dimension);
    for (size_t point = 0; points && point < POINTS; point++)
        for (size_t i = 0; i < dimension; i++)
            points[point * dimension + i] =
                centre[i] + multiples[point % 4] * directions[point / 4 * dimension + i];
    bcat_status status =
        bcat__posterior_of_standard(model, POINTS, points, &arena, &survey.around, err);
    if (status == BCAT_OK)
        status = bcat__parallel_for(control, threads, tasks, measure_rows, &survey, err);
    bcat__arena_release(&arena);
    return status;
}

/* A row of remainder r and chance r / c adds r (c - r) to the estimate's variance. The sum of those
 * is convex in c, so Newton's method finds c from above. */
bcat__row_chances bcat__chances_for(size_t rows, const float *remainders, double sd)
{
    bcat__row_chances chances = {remainders, sd, EVEN_ROWS / (double)rows, 0};
    for (;;) {
        double sum = 0, squares = 0, certain = 0;
        for (size_t row = 0; row < rows; row++) {
            bool sure = remainders[row] >= chances.certain;
            double remainder = sure ? 0 : remainders[row];
            certain += sure;
            sum += remainder;
            squares += remainder * remainder;
        }
        double next = (sd * sd + squares) / sum;
        chances.expected = EVEN_ROWS + certain + sum / chances.certain;
        if (!(next < 0.95 * chances.certain))
            return chances;
        chances.certain = next;
    }
}

static double chance_of(const bcat__row_chances *chances, size_t row)
{
    double chance =
        chances->least + (chances->remainders ? chances->remainders[row] / chances->certain : 0);
    return chance < 1 ? chance : 1;
}

bcat_status bcat__sample_rows(const bcat_model *model, const bcat__row_chances *chances,
                              bcat__random *random, bcat_model **out, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    uint32_t *rows = bcat__resize(nullptr, data->rows, sizeof *rows);
    if (!rows)
        return bcat__out_of_memory(err);
    size_t count = 0;
    double owed = bcat__uniform(random);
    for (uint32_t row = 0; row < data->rows; row++) {
        owed += chance_of(chances, row);
        if (owed >= 1) {
            rows[count++] = row;
            owed--;
        }
    }
    bcat_dataset *sample = nullptr;
    bcat_status status = bcat__dataset_take(data, count, rows, &sample, err);
    for (size_t i = 0; i < count && status == BCAT_OK; i++)
        sample->weight[i] /= chance_of(chances, rows[i]);
    if (status == BCAT_OK)
        status = bcat__regression_over(model, sample, out, err);
    bcat_dataset_free(sample);
    free(rows);
    return status;
}
