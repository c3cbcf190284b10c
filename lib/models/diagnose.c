/* Finds what the data cannot tell a model. */
#include "core/control.h"
#include "core/error.h"
#include "core/linalg.h"
#include "core/text.h"
#include "models/model.h"
#include "models/observe.h"
#include "models/outliers.h"
#include "models/spread.h"
#include "table/result.h"

/* A covariate is collinear when less than this share of its variance is its own. */
constexpr double LEAST_OWN_VARIANCE = 1e-6;

/* A first entry is worth a mention after this share of the longest time. */
constexpr double LATE_START = 0.05;

enum { ROWS_BETWEEN_REPORTS = 4096 };

typedef struct examiner {
    const bcat__spec *spec;
    const bcat_dataset *data;
    bcat__arena arena;
    bcat__result *findings;
    const bcat_control *control;
    bool cancelled;
} examiner;

/* `slot` is among a cause's. A finding that is no cause for doubt is a note. */
static void report(examiner *e, size_t cause, size_t slot, bool doubt, const char *message)
{
    const bcat__variable *variable = e->spec->variables;
    while (variable->slot != cause * e->spec->stride + slot)
        variable++;
    bcat__result_text(e->findings, variable->name);
    bcat__result_text(e->findings, message);
    bcat__result_text(e->findings, doubt ? "problem" : "note");
}

static void examine_levels(examiner *e, size_t cause, size_t index)
{
    const bcat__spec *spec = e->spec;
    const bcat__input *input =
        index == BCAT_NO_INDEX ? &spec->schema->grouping : &spec->schema->inputs[index];
    const char *outcome = spec->schema->cause_names[cause];
    double *events = bcat__doubles(&e->arena, input->levels);
    for (size_t row = 0; events && row < e->data->rows; row++)
        if (e->data->outcome[row] == cause + 1)
            events[index == BCAT_NO_INDEX ? 0 : (size_t)e->data->values[index][row]]++;
    if (input->levels == 1 && cause == 0 && index != spec->strata_input)
        report(e, 0, 0, true,
               bcat__arena_format(&e->arena, "%s is constant, so it has no effect to estimate",
                                  input->column));
    for (size_t level = 0; events && level < input->levels; level++) {
        if (events[level] > 0)
            continue;
        size_t slot = index == spec->strata_input ? level * spec->family.parameters
                                                  : spec->effects[index].slots[level] % spec->slots;
        report(e, cause, slot, true,
               spec->per_group || !input->column
                   ? bcat__arena_format(
                         &e->arena, "group %s has no %s: the data only bound its rate from above",
                         input->names[level], outcome)
                   : bcat__arena_format(
                         &e->arena, "%s = %s has no %s: the prior decides how low its hazard is",
                         input->column, input->names[level], outcome));
    }
}

/* When all events sit at one end of a covariate, the likelihood rises without limit. */
static void examine_separation(examiner *e, size_t cause, const bcat__term *term)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t row = 0; row < e->data->rows; row++) {
        double value = bcat__term_value(term, e->data->values, row);
        size_t event = e->data->outcome[row] == cause + 1;
        low[event] = value < low[event] ? value : low[event];
        high[event] = value > high[event] ? value : high[event];
    }
    if (low[1] == high[1] && (low[0] < low[1]) != (high[0] > high[1]))
        report(
            e, cause, term->slot, true,
            bcat__arena_format(&e->arena,
                               "there is no %s except where %s is %g: the prior decides the size "
                               "of its effect",
                               e->data->schema->cause_names[cause], term->name, low[1]));
}

static void examine_pieces(examiner *e)
{
    const bcat__pieces *pieces = &e->spec->family.pieces;
    const bcat__clock *clock = &e->spec->clock;
    bcat__piece_totals totals;
    if (pieces->count == 1 || e->spec->family.baseline->order != 1 ||
        bcat__total_by_piece(clock, e->data, pieces, &e->arena, &totals, nullptr) != BCAT_OK)
        return;
    for (size_t cell = 0; cell < e->data->schema->causes * pieces->count; cell++) {
        size_t cause = cell / pieces->count, piece = cell % pieces->count;
        if (totals.events[cell] == 0)
            report(e, cause, piece, false,
                   bcat__arena_format(&e->arena,
                                      "there is no %s between times %g and %g: the prior decides "
                                      "how low the hazard is there",
                                      e->data->schema->cause_names[cause],
                                      bcat__user_time(clock, pieces->edges[piece]),
                                      bcat__user_time(clock, pieces->edges[piece + 1])));
    }
}

/* Numbers are centred, for accuracy. Indicators are not, so that most stay 0. */
static double standard_value(const bcat__term *term, const double *const *values, size_t row)
{
    double product = 1 / term->scale;
    for (const bcat__part *part = term->parts; part < term->parts + term->part_count; part++)
        product *=
            bcat__part_value(part, values, row) - (part->level == BCAT_NO_INDEX ? part->centre : 0);
    return product;
}

/* The lower triangle of the sums of products of a constant and the terms. */
static double *cross_products(examiner *e, size_t size)
{
    double *sums = bcat__doubles(&e->arena, size * size), *values = bcat__doubles(&e->arena, size);
    for (size_t row = 0; row < e->data->rows && !e->arena.failed; row++) {
        if (row % ROWS_BETWEEN_REPORTS == 0)
            e->cancelled =
                bcat__report(e->control, (double)row / (double)e->data->rows, nullptr) != BCAT_OK;
        if (e->cancelled)
            return nullptr;
        for (size_t i = 0; i < size; i++) {
            values[i] = i ? standard_value(&e->spec->terms[i - 1], e->data->values, row) : 1;
            if (values[i] != 0)
                e->spec->lanes->add_scaled(i + 1, values[i], values, sums + i * size);
        }
    }
    return e->arena.failed ? nullptr : sums;
}

/* Names the term that weighs most in the combination that row `i` of the factor describes. */
static const char *chief_partner(examiner *e, double *factor, size_t size, size_t i)
{
    double *weights = factor + i * size, heaviest = 0;
    size_t chief = 0;
    bcat__backward_solve(size, factor, i, weights);
    for (size_t j = 1; j < i; j++) {
        chief = fabs(weights[j]) >= heaviest ? j : chief;
        heaviest = fmax(heaviest, fabs(weights[j]));
    }
    return heaviest > LEAST_OWN_VARIANCE ? e->spec->terms[chief - 1].name : nullptr;
}

static void examine_collinearity(examiner *e)
{
    size_t size = e->spec->fixed_terms + 1;
    double *floors = bcat__doubles(&e->arena, size),
           *factor = size > 1 ? cross_products(e, size) : nullptr;
    if (!factor)
        return;
    for (size_t i = 1; i < size; i++)
        floors[i] = LEAST_OWN_VARIANCE * factor[i * size + i] + 1e-20 * (double)e->data->rows;
    bcat__cholesky_rank(size, factor, floors, nullptr);
    for (size_t i = 1; i < size; i++) {
        if (factor[i * size + i] > 0)
            continue;
        const bcat__term *term = &e->spec->terms[i - 1];
        const char *partner = chief_partner(e, factor, size, i);
        report(e, 0, term->slot, true,
               partner
                   ? bcat__arena_format(&e->arena,
                                        "%s is collinear with other covariates, chiefly %s: the "
                                        "prior decides how they share their effect",
                                        term->name, partner)
                   : bcat__arena_format(&e->arena, "%s is constant: the prior decides its effect",
                                        term->name));
    }
}

/* Observation may start well after time 0, as when time is age. */
static void examine_start(examiner *e)
{
    double first = bcat__first_entry(e->data);
    if (first > LATE_START * bcat__last_time(e->data))
        report(
            e, 0, 0, false,
            bcat__arena_format(&e->arena,
                               "no row is at risk before time %g: the waits are of those who get "
                               "that far",
                               first));
}

/* Returns whether it found one. */
static bool examine_stray(examiner *e, size_t slot, const char *column, const double *values,
                          bool only_codes)
{
    bcat__stray stray = bcat__find_stray(e->data->rows, values, only_codes);
    if (stray.rows)
        report(e, 0, slot, true,
               bcat__arena_format(&e->arena,
                                  "%s is %.15g in %zu row%s, first at %s, far from the rest (%g to "
                                  "%g): if that stands for a missing value, leave the cell blank",
                                  column, stray.value, stray.rows, stray.rows > 1 ? "s" : "",
                                  bcat__dataset_place(e->data, stray.first).text, stray.low,
                                  stray.high));
    return stray.rows;
}

static void examine_number(examiner *e, size_t index)
{
    const char *column = e->spec->schema->inputs[index].column;
    const double *values = e->data->values[index];
    size_t slot = e->spec->effects[index].slots[0];
    if (!examine_stray(e, slot, column, values, false) &&
        bcat__spread_of(&e->spec->family, e->data, values).outlying)
        report(e, 0, slot, true,
               bcat__arena_format(&e->arena,
                                  "%s has a few values far from the rest, which decide its effect: "
                                  "check them, or transform it",
                                  column));
}

static void examine(examiner *e)
{
    const bcat__spec *spec = e->spec;
    const bcat__schema *schema = spec->schema;
    examine_start(e);
    examine_stray(e, 0, schema->time_column, e->data->time, true);
    examine_collinearity(e);
    for (size_t input = 0; input < schema->input_count; input++)
        if (schema->inputs[input].levels == 0)
            examine_number(e, input);
    for (size_t cause = 0; cause < schema->causes; cause++) {
        if (schema->input_count == 0)
            examine_levels(e, cause, BCAT_NO_INDEX);
        for (size_t input = 0; input < schema->input_count; input++)
            if (schema->inputs[input].levels && schema->inputs[input].kind != BCAT_INPUT_POOLED)
                examine_levels(e, cause, input);
        for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++)
            if (term->part_count == 2 || term->parts[0].level == BCAT_NO_INDEX)
                examine_separation(e, cause, term);
    }
    examine_pieces(e);
}

bcat_status bcat_model_diagnose(const bcat_model *model, const bcat_control *control,
                                bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    examiner e = {.spec = model->spec,
                  .data = model->data,
                  .findings = bcat__result_new("$variable,$message,$severity"),
                  .control = control};
    examine(&e);
    e.cancelled = e.cancelled || bcat__report(control, 1, nullptr) != BCAT_OK;
    bcat_status status =
        e.arena.failed ? bcat__out_of_memory(err)
        : e.cancelled  ? bcat__fail(err, BCAT_ERR_CANCELLED, "cancelled by the progress callback")
                       : BCAT_OK;
    bcat__arena_release(&e.arena);
    return bcat__result_end(status, e.findings, out, err);
}
