/* The settings of a question, and its checking. */
#include "core/error.h"
#include "core/text.h"
#include "estimands/answers.h"
#include "fit/fit.h"

enum { MOST_POINTS = 2000 };

struct bcat_waits {
    bcat_fit *fit;
    bcat__arena arena; /* Holds the audience's rows. */
    bcat__audience audience;
    double waited;
    bcat_control control;
};

bcat_status bcat_waits_new(const bcat_fit *fit, bcat_waits **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    **out = (bcat_waits){.fit = bcat__fit_retain(fit), .audience.contrast = BCAT_NO_INDEX};
    return BCAT_OK;
}

static bcat_status label_rows(const bcat_table *rows, const char *column, bcat__arena *arena,
                              bcat__audience *audience, bcat_error *err)
{
    bcat_table *categories = NULL;
    if (column)
        BCAT_TRY(bcat__categories_of(rows, column, &categories, err));
    audience->labels = bcat__take(arena, audience->rows, sizeof *audience->labels);
    for (size_t row = 0; row < audience->rows && !arena->failed; row++) {
        const char *label = categories ? bcat_table_text(categories, 0, row) : NULL;
        audience->labels[row] = label ? bcat__arena_format(arena, "%s", label)
                                      : bcat__arena_format(arena, "%zu", row + 1);
    }
    bcat_table_free(categories);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat_waits_set_rows(bcat_waits *waits, const bcat_table *rows, const char *label,
                                bcat_error *err)
{
    BCAT_REQUIRE(waits);
    BCAT_REQUIRE(rows);
    bcat__audience audience = {.rows = bcat_table_rows(rows), .contrast = waits->audience.contrast};
    if (audience.rows == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the table has no rows");
    bcat__arena arena = {0};
    bcat_status status =
        bcat__dataset_encode(waits->fit->model->data, rows, &arena, &audience.values, err);
    if (status == BCAT_OK)
        status = label_rows(rows, label, &arena, &audience, err);
    bcat__arena_release(status == BCAT_OK ? &waits->arena : &arena);
    if (status == BCAT_OK) {
        waits->arena = arena;
        waits->audience = audience;
    }
    return status;
}

bcat_status bcat_waits_set_contrast(bcat_waits *waits, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    size_t input = BCAT_NO_INDEX;
    if (column)
        BCAT_TRY(bcat__dataset_find_input(waits->fit->model->data, column, &input, err));
    waits->audience.contrast = input;
    return BCAT_OK;
}

bcat_status bcat_waits_set_waited(bcat_waits *waits, double time, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    if (!(time >= 0 && isfinite(time)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "time is %g; it must be finite and not negative",
                          time);
    waits->waited = time;
    return BCAT_OK;
}

bcat_status bcat_waits_set_control(bcat_waits *waits, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    waits->control = bcat__control(control);
    return BCAT_OK;
}

static bcat_status check_point(const bcat__question *point, bcat_error *err)
{
    double at = point->at;
    if (point->quantity == BCAT_QUANTITY_QUANTILE && !(at > 0 && at < 1))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the share %g is not between 0 and 1", at);
    if (!(at >= 0) || (point->quantity == BCAT_QUANTITY_HAZARD && isinf(at)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%g is not a time", at);
    return BCAT_OK;
}

/* Asks at each point, and about each cause where the quantity has one. */
static bcat_status ask(const bcat_waits *waits, size_t count, const bcat__question *points,
                       bcat_table **out, bcat_error *err)
{
    for (size_t i = 0; i < count; i++)
        BCAT_TRY(check_point(&points[i], err));
    size_t causes = waits->fit->model->data->causes;
    bcat__question *questions = bcat__alloc(count * causes, sizeof *questions);
    if (!questions)
        return bcat__out_of_memory(err);
    bcat__inquiry inquiry = {.posterior = &waits->fit->posterior,
                             .audience = &waits->audience,
                             .waited = waits->waited,
                             .questions = questions,
                             .control = &waits->control};
    for (size_t cause = 0; cause < causes; cause++)
        for (size_t i = 0; i < count; i++)
            if (cause == 0 || bcat__is_per_cause(points[i].quantity))
                questions[inquiry.count++] =
                    (bcat__question){points[i].quantity, cause, points[i].at};
    bcat_status status = bcat__answer(&inquiry, out, err);
    free(questions);
    return status;
}

bcat_status bcat_waits_run(const bcat_waits *waits, bcat_quantity quantity, size_t count,
                           const double *at, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    BCAT_REQUIRE(at);
    if ((unsigned)quantity > BCAT_QUANTITY_QUANTILE)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "quantity is %d, which is not a bcat_quantity",
                          quantity);
    if (count == 0 || count > MOST_POINTS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu; it must be from 1 to %d", count,
                          MOST_POINTS);
    bcat__question *points = bcat__alloc(count, sizeof *points);
    if (!points)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        points[i] = (bcat__question){.quantity = quantity, .at = at[i]};
    bcat_status status = ask(waits, count, points, out, err);
    free(points);
    return status;
}

bcat_status bcat_waits_summary(const bcat_waits *waits, double horizon, bcat_table **out,
                               bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    const bcat__question points[] = {
        {BCAT_QUANTITY_QUANTILE, 0, 0.5},     {BCAT_QUANTITY_QUANTILE, 0, 0.25},
        {BCAT_QUANTITY_QUANTILE, 0, 0.75},    {BCAT_QUANTITY_QUANTILE, 0, 0.9},
        {BCAT_QUANTITY_MEAN, 0, INFINITY},    {BCAT_QUANTITY_MEAN, 0, horizon},
        {BCAT_QUANTITY_INCIDENCE, 0, horizon}};
    return ask(waits, sizeof points / sizeof *points, points, out, err);
}

void bcat_waits_free(bcat_waits *waits)
{
    if (!waits)
        return;
    bcat_fit_free(waits->fit);
    bcat__arena_release(&waits->arena);
    free(waits);
}
