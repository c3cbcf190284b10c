/* A censored row's wait is a mixture over the draws, whose quantiles need no simulation. */
#include "core/distinct.h"
#include "core/error.h"
#include "core/parallel.h"
#include "fit/fit.h"
#include "predict/curves.h"
#include "table/result.h"

#include <bayescat/waits.h>

/* Chance dominates one subject's wait, so a few draws carry the rest of the uncertainty. */
enum { DRAWS = 256, CELLS = 4 };

typedef struct imputer {
    bcat__arena arena;
    bcat__posterior posterior;
    bcat_dataset *censored;
    bcat__kinds kinds;
    bcat__curves *curves;
    double weights[DRAWS];
    double (*cells)[CELLS]; /* Per kind. */
} imputer;

static bcat_status impute_kind(void *context, size_t kind, bcat__worker *worker)
{
    static const double survivals[CELLS - 1] = {0.95, 0.5, 0.05};
    const imputer *im = context;
    bcat__curves *curves = &im->curves[worker->index];
    size_t row = im->kinds.first_row[kind], draws = im->posterior.draws;
    const bcat__clock *clock = &im->posterior.spec->clock;
    const bcat__lane_source source = {&im->posterior, {row, 1, im->censored->values}, {0, draws}};
    double start = bcat__clock_passed(clock, im->censored->time[row]), means[DRAWS];
    double *cells = im->cells[kind];
    bcat__curves_set(curves, &source, start, INFINITY);
    bcat__curves_area(curves, INFINITY, means);
    cells[0] = start + im->posterior.spec->math->dot(draws, im->weights, means);
    if (*bcat__tail_events(im->posterior.spec, im->censored->values, row) <= 0)
        cells[0] = INFINITY;
    for (size_t i = 1; i < CELLS; i++) {
        cells[i] = survivals[i - 1];
        bcat__curves_invert(curves, &(bcat__mixtures){draws, 1, im->weights}, &cells[i]);
    }
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = bcat__user_time(clock, cells[i]);
    return BCAT_OK;
}

/* Writes the censored rows that no later row continues, and returns how many there are. */
static size_t list_unfinished(const bcat_dataset *data, double *last_times, uint32_t *rows)
{
    bool continued = data->subject && data->delayed;
    for (size_t row = 0; row < data->rows && continued; row++)
        last_times[data->subject[row]] = fmax(last_times[data->subject[row]], data->time[row]);
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        if (data->outcome[row] == BCAT_CENSORED &&
            (!continued || data->time[row] == last_times[data->subject[row]]))
            rows[count++] = (uint32_t)row;
    return count;
}

static bcat_status find_kinds(imputer *im, const bcat_dataset *data, bcat_error *err)
{
    uint32_t *rows = bcat__take(&im->arena, data->rows, sizeof *rows);
    double *last_times = bcat__doubles(&im->arena, data->subjects);
    if (im->arena.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__dataset_take(data, list_unfinished(data, last_times, rows), rows, &im->censored,
                                err));
    return bcat__distinct_cases(data->schema->input_count, im->censored->values, im->censored->rows,
                                1, &(bcat__key){.numbers = im->censored->time}, &im->arena,
                                &im->kinds, err);
}

static bcat_status impute(imputer *im, const bcat_fit *fit, const bcat_control *control,
                          bcat_table **out, bcat_error *err)
{
    BCAT_TRY(bcat__posterior_thin(&fit->posterior, DRAWS, &im->arena, &im->posterior, err));
    BCAT_TRY(find_kinds(im, fit->model->data, err));
    size_t threads = bcat__thread_count(control, im->kinds.count, false);
    im->cells = bcat__take(&im->arena, im->kinds.count, sizeof *im->cells);
    im->curves = bcat__take(&im->arena, threads, sizeof *im->curves);
    for (size_t i = 0; i < threads && !im->arena.failed; i++)
        im->curves[i] = bcat__curves_new(fit->spec, DRAWS, &im->arena);
    if (im->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t draw = 0; draw < DRAWS; draw++)
        im->weights[draw] = 1 / (double)im->posterior.draws;
    BCAT_TRY(bcat__parallel_for(control, threads, im->kinds.count, impute_kind, im, err));

    bcat__result *result = bcat__result_new("row,time,mean,q5,q50,q95");
    for (size_t row = 0; row < im->censored->rows; row++) {
        bcat__result_number(result, im->censored->source_row[row]);
        bcat__result_number(result, im->censored->time[row]);
        bcat__result_numbers(result, CELLS, im->cells[im->kinds.of_row[row]]);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_fit_impute(const bcat_fit *fit, const bcat_control *control, bcat_table **out,
                            bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "imputation", err));
    imputer im = {};
    bcat_status status = impute(&im, fit, control, out, err);
    bcat_dataset_free(im.censored);
    bcat__arena_release(&im.arena);
    return status;
}
