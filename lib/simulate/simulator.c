/* A simulator's settings. */
#include "simulate/simulator.h"

#include "core/error.h"
#include "core/text.h"

#include <float.h>

static bcat_status check_time(const bcat_simulator *simulator, const char *name, double time,
                              bcat_error *err)
{
    if (time >= 0 && (!simulator->daily || time == floor(time)))
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s is %g, which is not %s", name, time,
                      simulator->daily ? "a whole number of days" : "a time");
}

/* A number column with values from `low` to `high`. */
static bcat_status numbers_in(const bcat_simulator *simulator, const char *name, double low,
                              double high, bool whole, const double **values, bcat_error *err)
{
    const bcat_table *table = simulator->subjects;
    size_t column;
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    BCAT_TRY(bcat__table_require(table, column, BCAT_COLUMN_NUMBER, err));
    const double *cells = bcat_table_numbers(table, column);
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        if (!(cells[row] >= low && cells[row] <= high) ||
            (whole && cells[row] != floor(cells[row])))
            return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": %g is not a %s from %g to %g",
                              bcat__table_place(table, row).text, name, cells[row],
                              whole ? "whole number" : "number", low, high);
    *values = cells;
    return BCAT_OK;
}

bcat_status bcat_simulator_new(const bcat_table *subjects, bcat_clock clock, size_t count,
                               const double *breaks, bcat_simulator **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(subjects);
    if ((unsigned)clock > BCAT_CLOCK_CONTINUOUS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "clock is %d, which is not a bcat_clock", clock);
    BCAT_TRY(bcat__check_breaks(count, breaks, err));
    const bcat_simulator blank = {.daily = clock == BCAT_CLOCK_DAYS,
                                  .names = {BCAT_CENSORED_NAME},
                                  .limit = INFINITY,
                                  .kept = {1, 1}};
    for (size_t i = 0; i < count; i++)
        BCAT_TRY(check_time(&blank, "a break", breaks[i], err));
    bcat_simulator *simulator = bcat__alloc(1, sizeof *simulator);
    if (!simulator)
        return bcat__out_of_memory(err);
    *simulator = blank;
    bcat_status status = bcat__table_share(subjects, &simulator->subjects, err);
    if (status == BCAT_OK)
        status =
            bcat__pieces_from_breaks(count, breaks, &simulator->arena, &simulator->pieces, err);
    if (status == BCAT_OK)
        *out = simulator;
    else
        bcat_simulator_free(simulator);
    return status;
}

/* The outcome's place among the names, or one past the last. */
static size_t find_name(const bcat_simulator *simulator, const char *outcome)
{
    size_t place = 0;
    while (place <= simulator->outcomes && strcmp(simulator->names[place], outcome) != 0)
        place++;
    return place;
}

bcat_status bcat_simulator_add_outcome(bcat_simulator *simulator, const char *outcome,
                                       const char *column, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_REQUIRE(outcome);
    BCAT_REQUIRE(column);
    if (find_name(simulator, outcome) <= simulator->outcomes)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the name \"%s\" is taken", outcome);
    if (simulator->outcomes == BCAT_MAX_CAUSES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "more than %d outcomes", BCAT_MAX_CAUSES);
    BCAT_TRY(numbers_in(simulator, column, 0, simulator->daily ? 1 : DBL_MAX, false,
                        &simulator->chances[simulator->outcomes], err));
    const char *name = bcat__arena_format(&simulator->arena, "%s", outcome);
    if (!name)
        return bcat__out_of_memory(err);
    simulator->names[++simulator->outcomes] = name;
    return BCAT_OK;
}

static bcat_status indicate(bcat_simulator *simulator, const char *column, const char *level,
                            const double **weights, bcat_error *err)
{
    size_t rows = bcat_table_rows(simulator->subjects);
    double *indicator = bcat__doubles(&simulator->arena, rows);
    if (!indicator)
        return bcat__out_of_memory(err);
    bcat_table *categories;
    uint32_t wanted;
    BCAT_TRY(bcat__categories_of(simulator->subjects, column, &categories, err));
    bcat_status status = bcat__table_require_level(categories, 0, level, &wanted, err);
    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 0; row < rows && status == BCAT_OK; row++)
        indicator[row] = codes[row] == wanted;
    bcat_table_free(categories);
    *weights = indicator;
    return status;
}

bcat_status bcat_simulator_add_effect(bcat_simulator *simulator, const char *outcome,
                                      const char *column, const char *level, size_t count,
                                      const double *effects, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_REQUIRE(outcome);
    BCAT_REQUIRE(effects);
    size_t place = find_name(simulator, outcome), pieces = simulator->pieces.count;
    if (place == 0 || place > simulator->outcomes)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "no outcome \"%s\" has been added", outcome);
    if (count != 1 && count != pieces)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu, but there are %zu pieces", count,
                          pieces);
    bcat__influence influence = {.next = simulator->influences,
                                 .outcome = place - 1,
                                 .effects = bcat__doubles(&simulator->arena, pieces)};
    if (!influence.effects)
        return bcat__out_of_memory(err);
    for (size_t piece = 0; piece < pieces; piece++)
        if (!isfinite(influence.effects[piece] = effects[piece % count]))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "effects[%zu] is not finite", piece);
    if (level) {
        BCAT_REQUIRE(column);
        BCAT_TRY(indicate(simulator, column, level, &influence.weights, err));
    } else if (column) {
        BCAT_TRY(numbers_in(simulator, column, -DBL_MAX, DBL_MAX, false, &influence.weights, err));
    }
    bcat__influence *kept = bcat__take_copy(&simulator->arena, &influence, 1, sizeof influence);
    if (!kept)
        return bcat__out_of_memory(err);
    simulator->influences = kept;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_shape(bcat_simulator *simulator, double shape, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    if (!simulator->daily || !(shape > 0 && isfinite(shape)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "shape is %g; it must be positive, and the clock must count days", shape);
    simulator->shape = shape;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_baseline(bcat_simulator *simulator, const char *outcome,
                                        const char *name, const char *shape, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_REQUIRE(outcome);
    BCAT_REQUIRE(name);
    BCAT_REQUIRE(shape);
    size_t place = find_name(simulator, outcome);
    if (place == 0 || place > simulator->outcomes)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "no outcome \"%s\" has been added", outcome);
    const bcat__wear *wear = bcat__wear_named(name);
    if (!wear || simulator->daily)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "\"%s\" must be a baseline with a shape, and the clock continuous", name);
    BCAT_TRY(numbers_in(simulator, shape, wear->any_sign ? -DBL_MAX : DBL_MIN, DBL_MAX, false,
                        &simulator->shapes[place - 1], err));
    simulator->wears[place - 1] = wear;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_cure(bcat_simulator *simulator, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_REQUIRE(column);
    return numbers_in(simulator, column, 0, 1, false, &simulator->cures, err);
}

bcat_status bcat_simulator_set_inspections(bcat_simulator *simulator, double period,
                                           bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_TRY(check_time(simulator, "period", isinf(period) ? NAN : period, err));
    simulator->inspections = period;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_sampling(bcat_simulator *simulator, double censored, double ended,
                                        bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    if (!(censored > 0 && censored <= 1 && ended > 0 && ended <= 1))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the chances are %g and %g; each is above 0, up to 1", censored, ended);
    simulator->kept[0] = censored;
    simulator->kept[1] = ended;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_censoring(bcat_simulator *simulator, double limit, double chance,
                                         bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    BCAT_TRY(check_time(simulator, "limit", limit, err));
    if (!(chance >= 0 && chance <= (simulator->daily ? 1 : DBL_MAX)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "chance is %g, which is not a %s", chance,
                          simulator->daily ? "probability" : "rate");
    simulator->limit = limit;
    simulator->censoring = chance;
    return BCAT_OK;
}

static bcat_status link_rows(bcat_simulator *simulator, const char *subject, const double *entries,
                             const double *stops, const bool **links, bcat_error *err)
{
    BCAT_REQUIRE(entries);
    BCAT_REQUIRE(stops);
    size_t rows = bcat_table_rows(simulator->subjects);
    bool *continues = bcat__take(&simulator->arena, rows, sizeof *continues);
    if (!continues)
        return bcat__out_of_memory(err);
    bcat_table *categories;
    BCAT_TRY(bcat__categories_of(simulator->subjects, subject, &categories, err));
    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 1; row < rows; row++)
        continues[row] = codes[row] == codes[row - 1] && entries[row] == stops[row - 1];
    bcat_table_free(categories);
    *links = continues;
    return BCAT_OK;
}

bcat_status bcat_simulator_set_window(bcat_simulator *simulator, const char *entry,
                                      const char *stop, const char *subject, bcat_error *err)
{
    BCAT_REQUIRE(simulator);
    const double *entries = nullptr, *stops = nullptr;
    const bool *continues = nullptr;
    if (entry)
        BCAT_TRY(numbers_in(simulator, entry, 0, DBL_MAX, simulator->daily, &entries, err));
    if (stop)
        BCAT_TRY(numbers_in(simulator, stop, 0, INFINITY, simulator->daily, &stops, err));
    if (subject)
        BCAT_TRY(link_rows(simulator, subject, entries, stops, &continues, err));
    simulator->entries = entries;
    simulator->stops = stops;
    simulator->continues = continues;
    return BCAT_OK;
}

void bcat_simulator_free(bcat_simulator *simulator)
{
    if (!simulator)
        return;
    bcat_table_free(simulator->subjects);
    bcat__arena_release(&simulator->arena);
    free(simulator);
}
