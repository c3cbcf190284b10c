#include "estimands/population.h"

#include "core/distinct.h"
#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"

enum {
    MOST_CASES = 2048, /* In one cohort. A larger one is sampled. */
    FEWEST_CASES = 64,
    CASE_BUDGET = 8192, /* Shared by the cohorts. */
    RISK_STRATA = 64,
    MOST_CONTRASTED_NUMBERS = 64
};

/* Rows to be merged into cohorts. */
typedef struct census {
    const bcat__posterior *posterior;
    bcat__arena *arena;
    size_t rows;
    const double *const *values;
    const double *weights;   /* NULL for 1 each. */
    const uint32_t *cohorts; /* NULL for one cohort. */
    size_t cohort_count, most_cases;
} census;

/* How many subjects each row brings into its group: its count, or 0 for a later start/stop row. */
static bcat_status count_arrivals(const bcat_dataset *data, bcat__arena *arena,
                                  const double **arrivals, bcat_error *err)
{
    *arrivals = data->count;
    if (!data->subject || !data->delayed)
        return BCAT_OK;
    const bcat__key keys[] = {{.codes = data->subject}, {.codes = data->group}};
    bcat__kinds kinds;
    BCAT_TRY(bcat__distinct(data->rows, 2, keys, arena, &kinds, err));
    double *firsts = bcat__doubles(arena, data->rows);
    if (!firsts)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        if (data->entry[row] < data->entry[kinds.first_row[kinds.of_row[row]]])
            kinds.first_row[kinds.of_row[row]] = (uint32_t)row;
    for (size_t kind = 0; kind < kinds.count; kind++)
        firsts[kinds.first_row[kind]] = 1;
    *arrivals = firsts;
    return BCAT_OK;
}

/* Sorting by these keys puts cases of like risk side by side: in strata by the event's, and within
 * them by the next cause's. One draw ranks them well enough. */
static const double *risk_keys(const census *c)
{
    const bcat_model *model = c->posterior->model;
    const bcat__cases cases = {0, c->rows, c->values};
    const bcat__draw_range draw = {c->posterior->draws / 2, 1};
    double *shared = bcat__doubles(c->arena, c->rows);
    double *risks[] = {bcat__doubles(c->arena, c->rows), bcat__doubles(c->arena, c->rows)};
    if (c->arena->failed)
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        size_t cause = bcat__min(i, model->data->causes - 1);
        bcat__shared_risk(c->posterior, cause, &cases, draw, shared);
        bcat__piece_odds(c->posterior, cause, model->pieces.count / 2, &cases, draw, shared,
                         risks[i]);
    }
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < c->rows; row++) {
        for (size_t i = 0; i < 2; i++)
            risks[i][row] = fmax(fmin(log(risks[i][row]), 700), -700);
        low = fmin(low, risks[0][row]);
        high = fmax(high, risks[0][row]);
    }
    double stratum = (high - low) / RISK_STRATA + 1e-9;
    for (size_t row = 0; row < c->rows; row++)
        shared[row] = floor((risks[0][row] - low) / stratum) + risks[1][row] / 2000;
    return shared;
}

/* A systematic sample, in place. Returns its size. */
static size_t sample_cases(size_t count, uint32_t *rows, double *weights, size_t wanted)
{
    size_t kept = 0;
    double cumulative = 0, taken = 0;
    for (size_t i = 0; i < count; i++) {
        cumulative += weights[i];
        double hits = round(cumulative * (double)wanted) - taken;
        if (hits > 0) {
            rows[kept] = rows[i];
            weights[kept++] = hits / (double)wanted;
            taken += hits;
        }
    }
    return kept;
}

/* The distinct rows, by cohort and then, if there are enough to need sampling, by risk. */
static bcat_status sort_kinds(const census *c, const bcat__kinds *kinds, uint32_t *sorted,
                              bcat_error *err)
{
    double *keys = bcat__doubles(c->arena, kinds->count);
    const double *risks =
        kinds->count > c->most_cases && c->posterior->model->terms ? risk_keys(c) : NULL;
    if (c->arena->failed)
        return bcat__out_of_memory(err);
    for (size_t kind = 0; kind < kinds->count; kind++) {
        size_t row = kinds->first_row[kind];
        keys[kind] =
            (c->cohorts ? 2.0 * RISK_STRATA * c->cohorts[row] : 0) + (risks ? risks[row] : 0);
    }
    return bcat__order(kinds->count, keys, sorted, err);
}

static bcat_status find_kinds(const census *c, bcat__kinds *kinds, bcat_error *err)
{
    size_t inputs = c->posterior->model->data->input_count;
    bcat__key *keys = bcat__take(c->arena, inputs + 1, sizeof *keys);
    if (!keys)
        return bcat__out_of_memory(err);
    for (size_t input = 0; input < inputs; input++)
        keys[input].numbers = c->values[input];
    keys[inputs].codes = c->cohorts;
    return bcat__distinct(c->rows, inputs + (c->cohorts != NULL), keys, c->arena, kinds, err);
}

/* Fills in the cases of each cohort, which may be none. */
static bcat_status merge_rows(const census *c, bcat__cohort *cohorts, bcat_error *err)
{
    bcat__kinds kinds;
    BCAT_TRY(find_kinds(c, &kinds, err));
    uint32_t *sorted = bcat__take(c->arena, kinds.count, sizeof *sorted);
    uint32_t *rows = bcat__take(c->arena, kinds.count, sizeof *rows);
    double *totals = bcat__doubles(c->arena, kinds.count);
    double *weights = bcat__doubles(c->arena, kinds.count);
    BCAT_TRY(sort_kinds(c, &kinds, sorted, err));
    for (size_t row = 0; row < c->rows; row++)
        totals[kinds.of_row[row]] += c->weights ? c->weights[row] : 1;

    size_t kept = 0;
    for (size_t cohort = 0, i = 0; cohort < c->cohort_count; cohort++) {
        size_t count = 0;
        double total = 0;
        for (; i < kinds.count && (!c->cohorts || c->cohorts[kinds.first_row[sorted[i]]] == cohort);
             i++) {
            rows[kept + count] = kinds.first_row[sorted[i]];
            total += weights[kept + count] = totals[sorted[i]];
            count += totals[sorted[i]] > 0;
        }
        for (size_t j = kept; j < kept + count; j++)
            weights[j] /= total;
        if (count > c->most_cases)
            count = sample_cases(count, rows + kept, weights + kept, c->most_cases);
        cohorts[cohort] = (bcat__cohort){.cases = {kept, count, NULL}, .weights = weights + kept};
        kept += count;
    }
    size_t inputs = c->posterior->model->data->input_count;
    const double **values = bcat__gather_inputs(inputs, c->values, kept, rows, c->arena);
    for (size_t cohort = 0; cohort < c->cohort_count; cohort++)
        cohorts[cohort].cases.values = values;
    return values ? BCAT_OK : bcat__out_of_memory(err);
}

static bcat_status reserve(census *c, size_t count, bcat__population *population, bcat_error *err)
{
    c->most_cases = bcat__max(bcat__min(CASE_BUDGET / count, MOST_CASES), FEWEST_CASES);
    population->cohorts = bcat__take(c->arena, count, sizeof *population->cohorts);
    return c->arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status by_group(census *c, bcat__population *population, bcat_error *err)
{
    const bcat_dataset *data = c->posterior->model->data;
    c->cohorts = data->group;
    c->cohort_count = data->grouping.levels;
    BCAT_TRY(reserve(c, c->cohort_count, population, err));
    BCAT_TRY(merge_rows(c, population->cohorts, err));
    for (size_t group = 0; group < c->cohort_count; group++) {
        if (population->cohorts[group].cases.count == 0)
            continue;
        if (group == data->grouping.reference)
            population->reference = population->count;
        population->cohorts[group].label = data->grouping.names[group];
        population->cohorts[population->count++] = population->cohorts[group];
    }
    return BCAT_OK;
}

static bcat_status by_row(census *c, const char *const *labels, bcat__population *population,
                          bcat_error *err)
{
    static const double whole = 1;
    BCAT_TRY(reserve(c, c->rows, population, err));
    for (size_t row = 0; row < c->rows; row++)
        population->cohorts[population->count++] =
            (bcat__cohort){labels[row], {row, 1, c->values}, &whole};
    return BCAT_OK;
}

/* The values that an input takes in the data, described as a category. */
static bcat_status list_settings(const census *c, size_t input, bcat__input *levels,
                                 const double **settings, bcat_error *err)
{
    const bcat_dataset *data = c->posterior->model->data;
    *levels = data->inputs[input];
    bcat__kinds kinds = {0};
    if (levels->kind == BCAT_INPUT_NUMBER) {
        BCAT_TRY(bcat__distinct(data->rows, 1, &(bcat__key){.numbers = data->values[input]},
                                c->arena, &kinds, err));
        if (kinds.count > MOST_CONTRASTED_NUMBERS)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "column \"%s\" has %zu values, and a contrast takes at most %d",
                              levels->column, kinds.count, MOST_CONTRASTED_NUMBERS);
        levels->levels = kinds.count;
        levels->names = bcat__take(c->arena, kinds.count, sizeof *levels->names);
    }
    double *values = bcat__doubles(c->arena, levels->levels);
    if (c->arena->failed)
        return bcat__out_of_memory(err);
    for (size_t level = 0; level < levels->levels; level++)
        values[level] = kinds.count ? data->values[input][kinds.first_row[level]] : (double)level;
    bcat__sort(kinds.count, values);
    for (size_t level = 0; level < kinds.count; level++)
        levels->names[level] = bcat__arena_format(c->arena, "%.15g", values[level]);
    *settings = values;
    return BCAT_OK;
}

/* The same values, but for one input that is `setting` in every row. NULL if the arena fails. */
static const double **with_setting(const census *c, const double *const *values, size_t rows,
                                   size_t input, double setting)
{
    size_t inputs = c->posterior->model->data->input_count;
    const double **changed = bcat__take_copy(c->arena, values, inputs, sizeof *values);
    double *column = bcat__doubles(c->arena, rows);
    if (c->arena->failed)
        return NULL;
    for (size_t row = 0; row < rows; row++)
        column[row] = setting;
    changed[input] = column;
    return changed;
}

static bcat_status by_setting(census *c, size_t input, bcat__population *population,
                              bcat_error *err)
{
    bcat__input levels;
    const double *settings;
    bcat__cohort everyone;
    BCAT_TRY(list_settings(c, input, &levels, &settings, err));
    c->values = with_setting(c, c->values, c->rows, input, settings[levels.reference]);
    BCAT_TRY(reserve(c, levels.levels, population, err));
    BCAT_TRY(merge_rows(c, &everyone, err));
    for (size_t level = 0; level < levels.levels; level++) {
        bcat__cohort *cohort = &population->cohorts[population->count++];
        *cohort = everyone;
        cohort->label = levels.names[level];
        cohort->cases.values =
            with_setting(c, everyone.cases.values, everyone.cases.count, input, settings[level]);
    }
    population->reference = levels.reference;
    return c->arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__population_new(const bcat__posterior *posterior, const bcat__audience *audience,
                                 bcat__arena *arena, bcat__population *population, bcat_error *err)
{
    const bcat_dataset *data = posterior->model->data;
    *population = (bcat__population){.reference = BCAT_NO_INDEX};
    census c = {.posterior = posterior,
                .arena = arena,
                .rows = audience->values ? audience->rows : data->rows,
                .values = audience->values ? audience->values : data->values,
                .cohort_count = 1};
    if (!audience->values)
        BCAT_TRY(count_arrivals(data, arena, &c.weights, err));
    if (audience->contrast != BCAT_NO_INDEX)
        BCAT_TRY(by_setting(&c, audience->contrast, population, err));
    else if (audience->values)
        BCAT_TRY(by_row(&c, audience->labels, population, err));
    else
        BCAT_TRY(by_group(&c, population, err));
    for (size_t i = 0; i < population->count; i++) {
        population->cases += population->cohorts[i].cases.count;
        population->largest = bcat__max(population->largest, population->cohorts[i].cases.count);
    }
    return BCAT_OK;
}
