/* The settings of a question, and its checking. */
#include "core/error.h"
#include "core/text.h"
#include "estimands/answers.h"

struct bcat_waits {
    bcat_fit *fit;
    bcat_table *rows;
    bcat__arena row_arena, contrast_arena;
    bcat__selection selection;
    const bcat__population *population; /* Or NULL, to make it from the selection. */
    double waited;
    const double *each_waited;
    bcat_control control;
};

bcat_status bcat_waits_new(const bcat_fit *fit, bcat_waits **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    **out = (bcat_waits){.fit = bcat__fit_retain(fit), .selection.contrast = BCAT_NO_INDEX};
    return BCAT_OK;
}

static bcat_status label_rows(const bcat_table *rows, const char *column, bcat__arena *arena,
                              bcat__selection *selection, bcat_error *err)
{
    bcat_table *categories = nullptr;
    if (column)
        BCAT_TRY(bcat__categories_of(rows, column, &categories, err));
    selection->labels = bcat__take(arena, selection->rows, sizeof *selection->labels);
    for (size_t row = 0; row < selection->rows && !arena->failed; row++) {
        const char *label = categories ? bcat_table_text(categories, 0, row) : nullptr;
        selection->labels[row] = label ? bcat__arena_format(arena, "%s", label)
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
    bcat__selection selection = waits->selection;
    selection.rows = bcat_table_rows(rows);
    if (selection.rows == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the table has no rows");
    bcat__arena arena = {};
    bcat_table *kept;
    BCAT_TRY(bcat__table_share(rows, &kept, err));
    bcat_status status =
        bcat__encode(waits->fit->spec->schema, kept, &arena, &selection.given, err);
    if (status == BCAT_OK)
        status = label_rows(kept, label, &arena, &selection, err);
    bcat__arena_release(status == BCAT_OK ? &waits->row_arena : &arena);
    bcat_table_free(status == BCAT_OK ? waits->rows : kept);
    BCAT_TRY(status);
    waits->rows = kept;
    waits->row_arena = arena;
    waits->selection = selection;
    waits->each_waited = nullptr;
    return BCAT_OK;
}

bcat_status bcat_waits_set_contrast(bcat_waits *waits, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    size_t input;
    bcat__arena arena = {};
    bcat_status status = BCAT_OK;
    if (column) {
        BCAT_TRY(bcat__find_input(waits->fit->spec->schema, column, &input, err));
        status = bcat__select_contrast(waits->fit, input, &arena, &waits->selection, err);
    } else {
        waits->selection.contrast = BCAT_NO_INDEX;
    }
    bcat__arena_release(status == BCAT_OK ? &waits->contrast_arena : &arena);
    BCAT_TRY(status);
    waits->contrast_arena = arena;
    return BCAT_OK;
}

bcat_status bcat_waits_set_waited(bcat_waits *waits, double time, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    if (!(time >= 0 && isfinite(time)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "time is %g; it must be finite and not negative",
                          time);
    waits->waited = time;
    waits->each_waited = nullptr;
    return BCAT_OK;
}

bcat_status bcat_waits_set_waited_column(bcat_waits *waits, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    BCAT_REQUIRE(column);
    if (!waits->rows)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the rows must be set before their times waited");
    size_t index;
    BCAT_TRY(bcat_table_find(waits->rows, column, &index, err));
    BCAT_TRY(bcat__table_require(waits->rows, index, BCAT_COLUMN_NUMBER, err));
    waits->each_waited = bcat_table_numbers(waits->rows, index);
    return BCAT_OK;
}

bcat_status bcat_waits_set_control(bcat_waits *waits, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(waits);
    waits->control = bcat__control(control);
    return BCAT_OK;
}

void bcat__waits_set_population(bcat_waits *waits, const bcat__population *population)
{
    waits->population = population;
}

static bcat_status inquire(const bcat_waits *waits, const bcat__inquiry *inquiry,
                           bcat__arena *arena, bcat_table **out, bcat_error *err)
{
    bcat__population population;
    if (inquiry->population)
        return bcat__answer(inquiry, out, err);
    if (waits->each_waited && waits->selection.contrast != BCAT_NO_INDEX)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a contrast averages over the rows, so they must have waited alike");
    BCAT_TRY(bcat__population_new(waits->fit, &waits->selection, arena, &population, err));
    for (size_t i = 0; waits->each_waited && i < population.count; i++)
        if (!population.cohorts[i].fault)
            population.cohorts[i].fault = bcat__fault_in_waited(waits->each_waited[i]);
    bcat__inquiry whole = *inquiry;
    whole.population = &population;
    return bcat__answer(&whole, out, err);
}

/* Asks at each point, and about each cause where the quantity has one. */
static bcat_status ask(const bcat_waits *waits, size_t count, const bcat_quantity *quantities,
                       size_t step, const double *at, bool lists_draws, bcat_table **out,
                       bcat_error *err)
{
    bcat__arena arena = {};
    bcat__question *questions;
    BCAT_TRY(bcat__list_questions(waits->fit->spec->schema->causes, count, quantities, step, at,
                                  &arena, &questions, &count, err));
    bcat__inquiry inquiry = {.fit = waits->fit,
                             .population = waits->population,
                             .waited = waits->waited,
                             .each_waited = waits->each_waited,
                             .count = count,
                             .questions = questions,
                             .control = &waits->control,
                             .lists_draws = lists_draws};
    bcat_status status = inquire(waits, &inquiry, &arena, out, err);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat_waits_run(const bcat_waits *waits, bcat_quantity quantity, size_t count,
                           const double *at, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    return ask(waits, count, &quantity, 0, at, false, out, err);
}

bcat_status bcat_waits_ask(const bcat_waits *waits, size_t count, const bcat_quantity *quantities,
                           const double *at, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    BCAT_REQUIRE(quantities);
    return ask(waits, count, quantities, 1, at, false, out, err);
}

bcat_status bcat_waits_draws(const bcat_waits *waits, bcat_quantity quantity, size_t count,
                             const double *at, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    return ask(waits, count, &quantity, 0, at, true, out, err);
}

bcat_status bcat_waits_summary(const bcat_waits *waits, double horizon, bcat_table **out,
                               bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(waits);
    static const bcat_quantity usual[] = {BCAT_QUANTITY_QUANTILE, BCAT_QUANTITY_QUANTILE,
                                          BCAT_QUANTITY_QUANTILE, BCAT_QUANTITY_QUANTILE,
                                          BCAT_QUANTITY_MEAN,     BCAT_QUANTITY_MEAN,
                                          BCAT_QUANTITY_INCIDENCE};
    const double at[] = {0.5, 0.25, 0.75, 0.9, INFINITY, horizon, horizon};
    if (waits->fit->spec->recurs)
        return bcat_waits_run(waits, BCAT_QUANTITY_EVENTS, 1, &horizon, out, err);
    return ask(waits, sizeof at / sizeof *at, usual, 1, at, false, out, err);
}

void bcat_waits_free(bcat_waits *waits)
{
    if (!waits)
        return;
    bcat_fit_free(waits->fit);
    bcat_table_free(waits->rows);
    bcat__arena_release(&waits->row_arena);
    bcat__arena_release(&waits->contrast_arena);
    free(waits);
}
