#include "apc/summary.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "table/result.h"

#include <math.h>

#define EACH_MEASURE(columns)                                                                      \
    columns("per_unit_signed") columns("per_unit_absolute") columns("impact_signed")               \
        columns("impact_absolute")
#define MEAN(name) "," name
#define SD(name) "," name "_sd"
#define UNCERTAINTY(name) SD(name) "," name "_q5," name "_q50," name "_q95," name "_mcse"
#define SE(name) "," name "_se"
#define SUMMARY_COLUMNS                                                                            \
    EACH_MEASURE(MEAN)                                                                             \
    ",$from,$to" EACH_MEASURE(UNCERTAINTY) ",rows,$note" EACH_MEASURE(SE) ",mismatch"

/* A reported value is the ratio of two sums, or for an unordered input the root of that. */
typedef struct measure {
    size_t change, basis;
} measure;

enum { MEASURES = 4 };
static const measure measures[MEASURES] = {{BCAT_SIGNED, BCAT_SPAN},
                                           {BCAT_ABSOLUTE, BCAT_SPAN},
                                           {BCAT_SIGNED, BCAT_WEIGHT},
                                           {BCAT_ABSOLUTE, BCAT_WEIGHT}};

/* A measure's cells: those of bcat__interval, then the errors. */
enum { MEAN_CELL, SD_CELL, MCSE_CELL = BCAT_INTERVAL_CELLS, SE_CELL, MEASURE_CELLS };

/* Why no measure exists, or NULL. */
static const char *why_undefined(const bcat__apc_input *input, const double *sums)
{
    if (input->kind == BCAT_APC_CONSTANT)
        return "undefined: the input is constant";
    if (sums[BCAT_WEIGHT] == 0)
        return "undefined: no start row has a partner";
    if (!(sums[BCAT_SPAN] > 0))
        return "undefined: the input never differs between partners";
    if (!isfinite(sums[BCAT_ABSOLUTE]) || !isfinite(sums[BCAT_SPAN]))
        return "undefined: the differences overflow";
    return nullptr;
}

static bool applies(measure of, const bcat__apc_input *input)
{
    return of.change != BCAT_SIGNED || input->kind != BCAT_APC_UNORDERED;
}

static const char *note_for(const bcat__apc_input *input, const char *undefined)
{
    if (undefined || input->kind != BCAT_APC_UNORDERED)
        return undefined;
    return "unordered levels have no sign, so the absolute values are root mean squares";
}

/* The sum of squares of the rows' terms in a ratio, once that is linearised. */
static double linearised(const bcat__tally *tally, const double products[BCAT_SUMS][BCAT_SUMS],
                         measure of)
{
    double basis = tally->folds[0][of.basis], ratio = tally->folds[0][of.change] / basis;
    double squares = products[of.change][of.change] - 2 * ratio * products[of.change][of.basis] +
                     ratio * ratio * products[of.basis][of.basis];
    return tally->paired < 2 || !isfinite(squares) ? NAN : fmax(squares, 0) / (basis * basis);
}

/* Of taking a simple random sample of the rows as starts. */
static double start_variance(const bcat__tally *tally, measure of, double starts, double rows)
{
    return starts == rows ? 0
                          : (1 - starts / rows) * starts / (starts - 1) *
                                linearised(tally, tally->products, of);
}

/* Of sampling each start's partners, beyond what start_variance has of that. A bound, since it
 * takes all the variation between rows to come from their partners. */
static double partner_variance(const bcat__tally *tally, measure of, double starts, double rows)
{
    return tally->dropped == 0 ? 0
                               : starts / rows * tally->dropped / tally->starts *
                                     linearised(tally, tally->products, of);
}

/* By the method of random groups: each fold is a small sample of its own. */
static double end_variance(const bcat__tally *tally, measure of, double ends, double rows)
{
    if (ends == 0 || ends >= rows)
        return 0;
    double ratios[BCAT_END_FOLDS], cells[BCAT_INTERVAL_CELLS];
    size_t count = 0;
    for (size_t fold = 1; fold <= BCAT_END_FOLDS; fold++)
        if (tally->folds[fold][of.basis] > 0)
            ratios[count++] = tally->folds[fold][of.change] / tally->folds[fold][of.basis];
    if (count < 2)
        return NAN;
    bcat__interval(count, ratios, cells);
    double sd = cells[SD_CELL];
    return (1 - ends / rows) * sd * sd / BCAT_END_FOLDS;
}

typedef struct summary {
    const bcat_apc *apc;
    bcat__result *result;
    double *values; /* [draws] */
    size_t column;
    double starts; /* In all groups. */
    bcat__pairing_facts facts;
} summary;

/* Leaves alone the cells that one draw cannot fill. */
static void summarise_measure(const summary *state, const bcat__tally *tally, measure of,
                              double *cells)
{
    const bcat_apc *apc = state->apc;
    bool root = apc->inputs[state->column].kind == BCAT_APC_UNORDERED;
    for (size_t draw = 0; draw < apc->draws; draw++) {
        double ratio = tally->draws[draw][of.change] / tally->folds[0][of.basis];
        state->values[draw] = root ? sqrt(ratio) : ratio;
    }
    cells[MEAN_CELL] = state->values[0];
    if (apc->draws > 1)
        bcat__interval(apc->draws, state->values, cells);

    /* The rows in use are a sample of a population, and may be a sample of the table too. */
    double rows = state->facts.rows;
    double of_rows = linearised(tally, tally->influence, of) * state->starts / rows;
    double within = start_variance(tally, of, state->starts, rows) +
                    end_variance(tally, of, (double)apc->end_rows, rows);
    double of_sample = rows < (double)apc->total ? of_rows * (1 - rows / (double)apc->total) : 0;
    within += of_sample * (state->facts.inflation - 1);
    cells[MCSE_CELL] = within + partner_variance(tally, of, state->starts, rows) + of_sample;
    cells[SE_CELL] = apc->pairing == BCAT_PAIRS_ALL ? NAN : within + of_rows * state->facts.copies;
    for (size_t k = MCSE_CELL; k <= SE_CELL; k++)
        cells[k] = sqrt(cells[k]) / (root && cells[k] > 0 ? 2 * cells[MEAN_CELL] : 1);
}

static void add_note(const summary *state, const char *note, bool defined)
{
    const bcat_apc *apc = state->apc;
    const bcat__pairing_facts *facts = &state->facts;
    char matched[200] = "", sampled[60] = "", left_out[60] = "", text[400];
    if (defined && facts->scarce != 0)
        bcat__format(matched, sizeof matched,
                     "; matched badly: the rows are few or the other inputs nearly determine this "
                     "one, so close "
                     "partners are scarce and the values may be biased");
    else if (defined && facts->fell_back != 0)
        bcat__format(
            matched, sizeof matched,
            "; matched badly: the input differed %.0f%% more between partners than between the "
            "nearest rows, so those were used, and the values may still be biased",
            fmin(100 * (facts->mismatch - 1), 9999));
    else if (defined && facts->unfitted != 0)
        bcat__format(matched, sizeof matched,
                     "; matched badly: this input follows a text that has too few rows for each "
                     "level, so the values may be biased");
    if (!apc->start_rows && state->starts > 0 && state->starts < (double)apc->total)
        bcat__format(sampled, sizeof sampled, "; start rows sampled: %zu", (size_t)state->starts);
    if (apc->incomplete)
        bcat__format(left_out, sizeof left_out, "; rows left out for a missing value: %zu",
                     apc->incomplete);
    bcat__format(text, sizeof text, "%s%s%s%s", note ? note : "", matched, sampled, left_out);
    bcat__result_text(state->result, note ? text : *text ? text + strlen("; ") : nullptr);
}

static void add_group(const summary *state, size_t group, const bcat__tally *tally)
{
    const bcat_apc *apc = state->apc;
    const bcat__apc_input *input = &apc->inputs[state->column];
    const char *undefined = why_undefined(input, tally->folds[0]);
    bcat__result_text(state->result, bcat_table_name(apc->table, state->column));
    if (apc->groups)
        bcat__result_text(state->result, bcat_table_level(apc->groups, 0, group));

    double cells[MEASURES][MEASURE_CELLS];
    for (size_t m = 0; m < MEASURES; m++) {
        for (size_t k = 0; k < MEASURE_CELLS; k++)
            cells[m][k] = NAN;
        if (!undefined && applies(measures[m], input))
            summarise_measure(state, tally, measures[m], cells[m]);
        bcat__result_number(state->result, cells[m][MEAN_CELL]);
    }
    const double ends[] = {input->low, input->high};
    for (size_t k = 0; k < 2; k++)
        bcat__result_text(state->result,
                          input->kind == BCAT_APC_TWO_LEVELS
                              ? bcat_table_level(apc->table, state->column, (size_t)ends[k])
                              : nullptr);
    for (size_t m = 0; m < MEASURES; m++)
        bcat__result_numbers(state->result, SE_CELL - SD_CELL, &cells[m][SD_CELL]);
    bcat__result_number(state->result, tally->paired);
    add_note(state, note_for(input, undefined), !undefined);
    for (size_t m = 0; m < MEASURES; m++)
        bcat__result_number(state->result, cells[m][SE_CELL]);
    bool matched = apc->pairing == BCAT_PAIRS_MATCHED && !undefined;
    bcat__result_number(state->result, matched ? state->facts.mismatch : NAN);
}

bcat_status bcat__summarise_tallies(const bcat_apc *apc, double *tallies, bcat_table **out,
                                    bcat_error *err)
{
    summary state = {.apc = apc, .values = bcat__alloc(apc->draws, sizeof(double))};
    if (!state.values)
        return bcat__out_of_memory(err);
    state.result =
        bcat__result_new(apc->groups ? "$input,$group" SUMMARY_COLUMNS : "$input" SUMMARY_COLUMNS);
    size_t groups = bcat__group_count(apc);
    for (size_t i = 0; i < apc->chosen_count; i++, tallies += bcat__input_doubles(apc)) {
        state.column = bcat__chosen_column(apc, i);
        state.starts = 0;
        state.facts = bcat__tally_of(apc, tallies, 0)->facts;
        for (size_t group = 0; group < groups; group++)
            state.starts += bcat__tally_of(apc, tallies, group)->starts;
        for (size_t group = 0; group < groups; group++) {
            const bcat__tally *tally = bcat__tally_of(apc, tallies, group);
            if (group + 1 < groups || groups == 1 || tally->starts > 0)
                add_group(&state, group, tally);
        }
    }
    free(state.values);
    return bcat__result_finish(state.result, out, err);
}

static void add_row(const bcat_apc *apc, const bcat__apc_input *input, const bcat__comparison *of,
                    bcat__result *result)
{
    const char *undefined = why_undefined(input, of->mean);
    double means[MEASURES], sds[MEASURES];
    for (size_t m = 0; m < MEASURES; m++) {
        double basis = of->mean[measures[m].basis];
        if (undefined || !applies(measures[m], input))
            basis = NAN;
        else if (input->kind == BCAT_APC_UNORDERED)
            basis = sqrt(basis);
        double squares = of->squares[measures[m].change];
        means[m] = of->mean[measures[m].change] / basis;
        sds[m] = apc->draws > 1 ? sqrt(squares / (double)(apc->draws - 1)) / basis : NAN;
    }
    bcat__result_numbers(result, MEASURES, means);
    bcat__result_numbers(result, MEASURES, sds);
    bcat__result_text(result, note_for(input, undefined));
}

bcat_status bcat__summarise_rows(const bcat_apc *apc, size_t input, const uint32_t *first_alike,
                                 const bcat__comparison *by_row, bcat_table **out, bcat_error *err)
{
    bcat__result *result = bcat__result_new("row" EACH_MEASURE(MEAN) EACH_MEASURE(SD) ",$note");
    for (size_t row = 0; row < apc->rows; row++)
        if (bcat__row_count(apc, row) && by_row[first_alike[row]].is_start) {
            bcat__result_number(result, (double)row);
            add_row(apc, &apc->inputs[input], &by_row[first_alike[row]], result);
        }
    return bcat__result_finish(result, out, err);
}
