/* Finds what the data cannot tell a model. */
#include "core/control.h"
#include "core/error.h"
#include "core/text.h"
#include "models/terms.h"
#include "table/result.h"

/* A covariate is collinear when less than this share of its variance is its own. */
#define LEAST_OWN_VARIANCE 1e-6

/* A first entry is worth a mention after this share of the longest time. */
#define LATE_START 0.05

enum { ROWS_BETWEEN_REPORTS = 4096 };

typedef struct examiner {
    const bcat_model *model;
    const bcat_dataset *data;
    bcat__arena arena;
    bcat__result *findings;
    const bcat_control *control;
    bool cancelled;
} examiner;

static void report(examiner *e, size_t parameter, const char *message)
{
    bcat__result_text(e->findings, e->model->names[parameter]);
    bcat__result_text(e->findings, message);
}

/* A cause's events in each of the levels that `values` or, if NULL, the groups give. */
static const double *events_by_level(examiner *e, size_t cause, size_t levels, const double *values)
{
    double *events = bcat__doubles(&e->arena, levels);
    for (size_t row = 0; events && row < e->data->rows; row++)
        if (e->data->outcome[row] == cause + 1)
            events[values ? (size_t)values[row] : e->data->group[row]] += e->data->count[row];
    return events;
}

static void examine_groups(examiner *e, size_t cause)
{
    const bcat__input *groups = &e->data->grouping;
    const double *events = events_by_level(e, cause, groups->levels, NULL);
    size_t per_group = e->model->parameters / (e->data->causes * groups->levels);
    for (size_t group = 0; events && group < groups->levels; group++)
        if (events[group] == 0)
            report(e, (cause * groups->levels + group) * per_group,
                   bcat__arena_format(&e->arena,
                                      "group %s has no %s: the data only bound its rate from above",
                                      groups->names[group], e->data->cause_names[cause]));
}

static void examine_levels(examiner *e, size_t cause, size_t index)
{
    const bcat__input *input = &e->data->inputs[index];
    const bcat__terms *terms = e->model->terms;
    const double *events = events_by_level(e, cause, input->levels, e->data->values[index]);
    if (input->levels == 1 && cause == 0)
        report(e, 0,
               bcat__arena_format(&e->arena, "%s is constant, so it has no effect to estimate",
                                  input->column));
    for (size_t level = 0; events && level < input->levels; level++)
        if (events[level] == 0)
            report(e, cause * terms->slots + terms->effects[index].slots[level] % terms->slots,
                   bcat__arena_format(
                       &e->arena, "%s = %s has no %s: the prior decides how low its hazard is",
                       input->column, input->names[level], e->data->cause_names[cause]));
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
            e, cause * e->model->terms->slots + term->slot,
            bcat__arena_format(&e->arena,
                               "there is no %s except where %s is %g: the prior decides the size "
                               "of its effect",
                               e->data->cause_names[cause], term->name, low[1]));
}

static void examine_pieces(examiner *e)
{
    const bcat__pieces *pieces = &e->model->pieces;
    bcat__piece_totals totals;
    if (bcat__total_by_piece(e->data, pieces, &e->arena, &totals, NULL) != BCAT_OK)
        return;
    for (size_t cell = 0; cell < e->data->causes * pieces->count; cell++) {
        size_t cause = cell / pieces->count, piece = cell % pieces->count;
        if (totals.events[cell] == 0)
            report(e, cause * e->model->terms->slots + piece,
                   bcat__arena_format(&e->arena,
                                      "there is no %s between times %g and %g: the prior decides "
                                      "how low the hazard is there",
                                      e->data->cause_names[cause], pieces->edges[piece],
                                      pieces->edges[piece + 1]));
    }
}

/* Numbers are centred, for accuracy. Indicators are not, so that most stay 0. */
static double standard_value(const bcat__term *term, const double *const *values, size_t row)
{
    double product = 1 / term->scale;
    for (const bcat__part *part = term->parts; part < term->parts + term->part_count; part++)
        product *= bcat__part_value(part, values, row) -
                   (part->level == BCAT_NUMBER_PART ? part->centre : 0);
    return product;
}

/* The lower triangle of the sums of products of a constant and the terms. */
static double *cross_products(examiner *e, size_t size)
{
    double *sums = bcat__doubles(&e->arena, size * size), *values = bcat__doubles(&e->arena, size);
    for (size_t row = 0; row < e->data->rows && !e->arena.failed; row++) {
        if (row % ROWS_BETWEEN_REPORTS == 0)
            e->cancelled =
                bcat__report(e->control, (double)row / (double)e->data->rows, NULL) != BCAT_OK;
        if (e->cancelled)
            return NULL;
        for (size_t i = 0; i < size; i++) {
            values[i] = i ? standard_value(&e->model->terms->list[i - 1], e->data->values, row) : 1;
            if (values[i] != 0)
                e->model->lanes->add_scaled(i + 1, values[i], values, sums + i * size);
        }
    }
    return e->arena.failed ? NULL : sums;
}

/* Names the term that weighs most in the combination that row `i` of the factor describes. */
static const char *chief_partner(examiner *e, double *factor, size_t size, size_t i)
{
    double *weights = factor + i * size, heaviest = 0;
    size_t chief = 0;
    for (size_t j = i; j-- > 1;) {
        const double *earlier = factor + j * size;
        weights[j] = earlier[j] > 0 ? weights[j] / earlier[j] : 0;
        e->model->lanes->add_scaled(j, -weights[j], earlier, weights);
        chief = fabs(weights[j]) > heaviest ? j : chief;
        heaviest = fmax(heaviest, fabs(weights[j]));
    }
    return heaviest > LEAST_OWN_VARIANCE ? e->model->terms->list[chief - 1].name : NULL;
}

/* A Cholesky factorisation that passes over each column that the earlier ones explain. */
static void examine_collinearity(examiner *e)
{
    size_t size = e->model->terms->count + 1;
    double *factor = cross_products(e, size);
    for (size_t i = 0; factor && i < size; i++) {
        double *row = factor + i * size;
        for (size_t j = 0; j < i; j++) {
            const double *earlier = factor + j * size;
            row[j] =
                earlier[j] > 0 ? (row[j] - e->model->math->dot(j, row, earlier)) / earlier[j] : 0;
        }
        double own = row[i] - e->model->math->dot(i, row, row);
        bool explained =
            i > 0 && own <= LEAST_OWN_VARIANCE * row[i] + 1e-20 * (double)e->data->rows;
        row[i] = explained ? 0 : sqrt(own);
        if (!explained)
            continue;
        const bcat__term *term = &e->model->terms->list[i - 1];
        const char *partner = chief_partner(e, factor, size, i);
        report(e, term->slot,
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
    double first = bcat__first_entry(e->data), last = 0;
    for (size_t row = 0; row < e->data->rows; row++)
        last = e->data->time[row] > last ? e->data->time[row] : last;
    if (first > LATE_START * last)
        report(e, 0,
               bcat__arena_format(&e->arena, "no row is at risk before time %g: the waits %s",
                                  first,
                                  e->model->onset > 0 ? "are of those who get that far"
                                                      : "assume that the model holds from time 0"));
}

static void examine_regression(examiner *e)
{
    const bcat__terms *terms = e->model->terms;
    examine_collinearity(e);
    for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++)
        if (term->outlying)
            report(e, term->slot,
                   bcat__arena_format(&e->arena,
                                      "%s has a few values far from the rest, which decide its "
                                      "effect: check them, or transform it",
                                      term->name));
    for (size_t cause = 0; cause < e->data->causes; cause++) {
        for (size_t input = 0; input < e->data->input_count; input++)
            if (e->data->inputs[input].kind == BCAT_INPUT_CATEGORY)
                examine_levels(e, cause, input);
        for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++)
            if (term->part_count == 2 || term->parts[0].level == BCAT_NUMBER_PART)
                examine_separation(e, cause, term);
    }
    examine_pieces(e);
}

bcat_status bcat_model_diagnose(const bcat_model *model, const bcat_control *control,
                                bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    examiner e = {.model = model,
                  .data = model->data,
                  .findings = bcat__result_new("$variable,$message"),
                  .control = control};
    examine_start(&e);
    if (model->terms)
        examine_regression(&e);
    for (size_t cause = 0; cause < e.data->causes && !model->terms; cause++)
        examine_groups(&e, cause);
    e.cancelled = e.cancelled || bcat__report(control, 1, NULL) != BCAT_OK;
    bool failed = e.arena.failed;
    bcat__arena_release(&e.arena);
    if (!failed && !e.cancelled)
        return bcat__result_finish(e.findings, out, err);
    bcat__result_discard(e.findings);
    return failed ? bcat__out_of_memory(err)
                  : bcat__fail(err, BCAT_ERR_CANCELLED, "cancelled by the progress callback");
}
