#include "predict/posterior.h"

#include "core/error.h"
#include "spec/joint_prior.h"
#include "spec/variables.h"

/* The product of two exponentials of these is finite. */
#define MODERATE_LOG 300

enum { NUMBERS_AT_ONCE = 32 };

static bool exponentiate_if_moderate(const bcat__spec *spec, size_t count, double *values)
{
    if (!(spec->lanes->largest_size(count, values) < MODERATE_LOG))
        return false;
    spec->math->exp(count, values, values);
    return true;
}

void bcat__posterior_factorise(bcat__posterior *posterior, bcat__arena *arena)
{
    const bcat__spec *spec = posterior->spec;
    size_t draws = posterior->draws, parameters = spec->family.parameters;
    size_t cells = spec->schema->causes * parameters;
    if (!spec->family.baseline->order || spec->any_changing || spec->strata > 1)
        return;
    double *ratios = bcat__take(arena, cells * draws + BCAT_MAX_LANES, sizeof *ratios);
    for (size_t cell = 0; ratios && cell < cells; cell++) {
        const double *const *baseline = posterior->coefficients + cell / parameters * spec->stride;
        for (size_t draw = 0; draw < draws && cell % parameters; draw++)
            ratios[cell * draws + draw] = baseline[cell % parameters][draw] - baseline[0][draw];
    }
    if (!ratios || !exponentiate_if_moderate(spec, cells * draws, ratios))
        return;
    posterior->ratios = ratios;
    if (spec->family.baseline->order > 1 || spec->family.baseline->ratio != BCAT_HAZARD_RATIO ||
        spec->family.cure)
        return;
    const double *edges = spec->family.pieces.edges;
    double *pasts = posterior->pasts = bcat__take(arena, cells, draws * sizeof *pasts);
    for (size_t cell = 0; pasts && cell < cells; cell++)
        for (size_t k = cell % parameters, at = cell * draws; k && at < (cell + 1) * draws; at++)
            pasts[at] =
                (pasts[at - draws] + (edges[k] - edges[k - 1])) * (ratios[at - draws] / ratios[at]);
}

bcat_status bcat__posterior_init(bcat__posterior *posterior, const bcat__spec *spec, size_t draws,
                                 const double *const *variables, bcat__arena *arena,
                                 bcat_error *err)
{
    *posterior = (bcat__posterior){
        .spec = spec,
        .draws = draws,
        .variables = bcat__take_copy(arena, variables, spec->variable_count, sizeof *variables),
        .coefficients = bcat__take(arena, bcat__coefficient_count(spec), sizeof(double *))};
    for (size_t i = 0; i < spec->variable_count && !arena->failed; i++) {
        const bcat__variable *variable = &spec->variables[i];
        if (variable->link <= BCAT_LINK_POSITIVE) {
            posterior->coefficients[variable->slot] = variables[i];
        } else if (!variable->derived) {
            double *own = bcat__doubles(arena, draws);
            for (size_t draw = 0; own && draw < draws; draw++)
                own[draw] = bcat__coefficient_of(spec, i, variables[i][draw],
                                                 i ? variables[i - 1][draw] : 0);
            posterior->coefficients[variable->slot] = own;
        }
    }
    if (!arena->failed)
        bcat__posterior_factorise(posterior, arena);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

/* Room for the draws of every variable, or NULL. */
static double **blank_values(const bcat__spec *spec, size_t draws, bcat__arena *arena)
{
    double **values = bcat__take(arena, spec->variable_count, sizeof *values);
    double *cells = bcat__take(arena, draws, spec->variable_count * sizeof *cells);
    for (size_t i = 0; i < spec->variable_count && !arena->failed; i++)
        values[i] = cells + i * draws;
    return arena->failed ? nullptr : values;
}

bcat_status bcat__posterior_of_points(bcat__posterior *posterior, const bcat__spec *spec,
                                      size_t draws, const double *values, bcat__arena *arena,
                                      bcat_error *err)
{
    double **turned = blank_values(spec, draws, arena);
    if (!turned)
        return bcat__out_of_memory(err);
    for (size_t draw = 0; draw < draws; draw++)
        for (size_t i = 0; i < spec->variable_count; i++)
            turned[i][draw] = *values++;
    return bcat__posterior_init(posterior, spec, draws, (const double *const *)turned, arena, err);
}

bcat_status bcat__posterior_thin(const bcat__posterior *posterior, size_t most, bcat__arena *arena,
                                 bcat__posterior *thinned, bcat_error *err)
{
    *thinned = *posterior;
    if (posterior->draws <= most)
        return BCAT_OK;
    const bcat__spec *spec = posterior->spec;
    double **values = blank_values(spec, most, arena);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < spec->variable_count; i++)
        for (size_t draw = 0; draw < most; draw++)
            values[i][draw] = posterior->variables[i][draw * posterior->draws / most];
    return bcat__posterior_init(thinned, spec, most, (const double *const *)values, arena, err);
}

bcat_status bcat__posterior_centre(const bcat__posterior *posterior, bcat__arena *arena,
                                   bcat__posterior *centre, bcat_error *err)
{
    size_t slots = bcat__coefficient_count(posterior->spec), draws = posterior->draws;
    double *means = bcat__doubles(arena, slots);
    *centre = (bcat__posterior){.spec = posterior->spec,
                                .draws = 1,
                                .coefficients = bcat__take(arena, slots, sizeof(double *))};
    for (size_t slot = 0; slot < slots && !arena->failed; slot++) {
        const double *values = posterior->coefficients[slot];
        double sum = 0;
        for (size_t draw = 0; values && draw < draws; draw++)
            sum += values[draw];
        means[slot] = sum / (double)draws;
        centre->coefficients[slot] = values ? &means[slot] : nullptr;
    }
    if (!arena->failed)
        bcat__posterior_factorise(centre, arena);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__posterior_from_prior(bcat__posterior *posterior, const bcat__spec *spec,
                                       size_t draws, uint64_t seed, bcat__arena *arena,
                                       bcat_error *err)
{
    double *scratch = bcat__doubles(arena, 2 * bcat__coefficient_count(spec));
    double *values = bcat__take(arena, draws, spec->variable_count * sizeof *values);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t draw = 0; draw < draws; draw++) {
        bcat__random random = bcat__stream(seed, BCAT_STREAM_PRIOR, draw);
        bcat__draw_prior(spec, &random, values + draw * spec->variable_count, scratch);
    }
    return bcat__posterior_of_points(posterior, spec, draws, values, arena, err);
}

/* One predictor's coefficients, for some lanes. */
typedef struct predictor_view {
    const bcat__spec *spec;
    size_t predictor;
    const double *const *coefficients;
    bcat__cases cases;
    bcat__draw_range draws;
} predictor_view;

static predictor_view view_of(const bcat__lane_source *source, size_t predictor)
{
    const bcat__spec *spec = source->posterior->spec;
    return (predictor_view){spec, predictor,
                            source->posterior->coefficients + predictor * spec->stride,
                            source->cases, source->draws};
}

static inline void add_slot(const predictor_view *p, size_t slot, double weight, double *lanes)
{
    const double *values = p->coefficients[slot];
    if (!values)
        return;
    if (p->draws.count == 1)
        lanes[0] += weight * values[p->draws.first];
    else
        p->spec->lanes->add_scaled(p->draws.count, weight, values + p->draws.first, lanes);
}

/* A level that the data never had is drawn from the pooled distribution, the same way each time. */
static void add_new_level(const predictor_view *p, size_t input, double *lanes)
{
    const double *tau = p->coefficients[p->spec->effects[input].tau];
    for (size_t draw = p->draws.first; tau && draw < p->draws.first + p->draws.count; draw++) {
        bcat__random random =
            bcat__stream(input * BCAT_MAX_CAUSES + p->predictor, BCAT_STREAM_NEW_LEVEL, draw);
        *lanes++ += tau[draw] * bcat__normal(&random);
    }
}

/* `offset` moves from an effect's slot to that of one parameter. */
static void add_input(const predictor_view *p, size_t input, size_t offset, double *lanes)
{
    const bcat__spec *spec = p->spec;
    size_t levels = spec->schema->inputs[input].levels;
    const uint32_t *slots = spec->effects[input].slots;
    const double *values = p->cases.values[input] + p->cases.first;
    if (levels == 0 && p->draws.count == 1) {
        const double *slope = p->coefficients[slots[0] + offset];
        if (slope)
            spec->lanes->add_scaled(p->cases.count, slope[p->draws.first], values, lanes);
        return;
    }
    for (size_t i = 0; i < p->cases.count; i++, lanes += p->draws.count) {
        if (levels == 0)
            add_slot(p, slots[0] + offset, values[i], lanes);
        else if (values[i] >= (double)levels)
            add_new_level(p, input, lanes);
        else if (slots[(uint32_t)values[i]] < spec->slots)
            add_slot(p, slots[(uint32_t)values[i]] + offset, 1, lanes);
    }
}

/* Stale padding could change the path that a kernel takes for its neighbours. */
static void pad(size_t count, double *lanes)
{
    for (size_t lane = count; lane < bcat__padded(count); lane++)
        lanes[lane] = lanes[count - 1];
}

/* Adds the numbers among some inputs at once, which keeps the sums in registers. */
static void add_numbers(const predictor_view *p, size_t count, const size_t *inputs, double *lanes)
{
    const bcat__spec *spec = p->spec;
    bool by_case = p->draws.count > 1;
    double weights[NUMBERS_AT_ONCE];
    const double *columns[NUMBERS_AT_ONCE];
    for (size_t i = 0; i < (by_case ? p->cases.count : 1); i++, lanes += p->draws.count) {
        for (size_t k = 0; k < count; k++) {
            const double *slopes =
                p->coefficients[*spec->effects[inputs[k]].slots] + p->draws.first;
            const double *values = p->cases.values[inputs[k]] + p->cases.first + i;
            weights[k] = by_case ? *values : *slopes;
            columns[k] = by_case ? slopes : values;
        }
        spec->lanes->add_combination(by_case ? p->draws.count : p->cases.count, count, weights,
                                     columns, lanes);
    }
}

/* Writes the sum of a predictor's effects that do not change. Pads to a whole vector. */
static void sum_effects(const bcat__lane_source *source, size_t predictor, double *sums)
{
    const predictor_view p = view_of(source, predictor);
    const bcat__spec *spec = p.spec;
    memset(sums, 0, p.cases.count * p.draws.count * sizeof *sums);
    size_t numbers[NUMBERS_AT_ONCE], count = 0;
    for (size_t input = 0; input < spec->schema->input_count; input++) {
        const bcat__effect *effect = &spec->effects[input];
        if (input == spec->strata_input || (effect->changing && !bcat__is_cure(spec, predictor)))
            continue;
        if (spec->schema->inputs[input].levels)
            add_input(&p, input, 0, sums);
        else if (p.coefficients[*effect->slots])
            numbers[count++] = input;
        if (count == NUMBERS_AT_ONCE) {
            add_numbers(&p, count, numbers, sums);
            count = 0;
        }
    }
    if (count)
        add_numbers(&p, count, numbers, sums);
    for (size_t term = spec->main_terms; term < spec->term_count; term++) {
        for (size_t i = 0; i < p.cases.count; i++) {
            double value = bcat__term_value(&spec->terms[term], p.cases.values, p.cases.first + i);
            if (value != 0)
                add_slot(&p, spec->terms[term].slot, value, sums + i * p.draws.count);
        }
    }
    pad(p.cases.count * p.draws.count, sums);
}

/* Adds one parameter of each case's stratum. */
static void add_baseline(const predictor_view *p, size_t parameter, double *lanes)
{
    const bcat__spec *spec = p->spec;
    if (spec->strata == 1 && p->draws.count == 1) {
        double value = p->coefficients[parameter][p->draws.first];
        for (size_t i = 0; i < p->cases.count; i++)
            lanes[i] += value;
    } else {
        for (size_t i = 0; i < p->cases.count; i++) {
            size_t stratum = bcat__stratum_of(spec, p->cases.values, p->cases.first + i);
            add_slot(p, stratum * spec->family.parameters + parameter, 1,
                     lanes + i * p->draws.count);
        }
    }
    pad(p->cases.count * p->draws.count, lanes);
}

bool bcat__fill_predictors(const bcat__lane_source *source, size_t cause, bcat__lanes *lanes,
                           double *shared)
{
    const bcat__posterior *posterior = source->posterior;
    const predictor_view p = view_of(source, cause);
    const bcat__spec *spec = p.spec;
    const bcat__family *family = &spec->family;
    size_t count = lanes->count = p.cases.count * p.draws.count, bytes = count * sizeof *shared;
    size_t first = bcat__first_parameter(family, lanes->first);
    size_t end = bcat__end_parameter(family, lanes->end);
    sum_effects(source, cause, shared);
    if (posterior->ratios) {
        double *risks = memcpy(lanes->parameters + first * lanes->stride, shared, bytes);
        add_baseline(&p, 0, risks);
        if (exponentiate_if_moderate(spec, count, risks)) {
            const double *ratios =
                posterior->ratios + cause * family->parameters * posterior->draws;
            for (size_t k = end; k-- > first;) {
                double *own = lanes->parameters + k * lanes->stride;
                spec->lanes->multiply_cycling(count, risks, p.draws.count,
                                              ratios + k * posterior->draws + p.draws.first, own);
                pad(count, own);
            }
            return true;
        }
    }
    for (size_t k = first; k < end; k++) {
        double *own = lanes->parameters + k * lanes->stride;
        if (bcat__is_location(family, k))
            memcpy(own, shared, bytes);
        else
            memset(own, 0, bytes);
        for (size_t input = 0; spec->any_changing && input < spec->schema->input_count; input++)
            if (spec->effects[input].changing)
                add_input(&p, input, 1 + k, own);
        add_baseline(&p, k, own);
    }
    return false;
}

void bcat__fill_lanes(const bcat__lane_source *source, size_t cause, bcat__lanes *lanes,
                      double *shared)
{
    const bcat__spec *spec = source->posterior->spec;
    const bcat__family *family = &spec->family;
    lanes->cure = nullptr;
    if (family->cure && cause == 0) {
        const predictor_view p = view_of(source, spec->schema->causes);
        lanes->first = 0; /* The odds of a cure depend on all the past. */
        lanes->cure = lanes->parameters + family->parameters * lanes->stride;
        sum_effects(source, p.predictor, lanes->cure);
        add_baseline(&p, 0, lanes->cure);
    }
    bool exponentials = bcat__fill_predictors(source, cause, lanes, shared);
    size_t end = family->baseline->order ? bcat__end_parameter(family, lanes->end) : 0;
    for (size_t k = bcat__first_parameter(family, lanes->first); k < end; k++)
        (exponentials ? spec->kernels->link_exponentials : spec->kernels->link)(
            family, lanes->count, lanes->parameters + k * lanes->stride);
}

/* Odds per day have no `pasts`, but their earlier pieces need no lanes either. Returns whether it
 * applied. */
static bool add_from_odds(const bcat__lane_source *source, size_t cause, bcat__lanes lanes,
                          bcat__observation observed, double *sums, double *scratch)
{
    const bcat__posterior *posterior = source->posterior;
    const bcat__family *family = &posterior->spec->family;
    const bcat__likelihood_kernels *kernels = posterior->spec->kernels;
    lanes.first = lanes.end - 1;
    observed.entry = family->pieces.edges[lanes.first];
    if (!posterior->ratios || family->baseline->ratio != BCAT_ODDS_RATIO || family->cure ||
        observed.lower < observed.entry || !bcat__fill_predictors(source, cause, &lanes, scratch))
        return false;
    const double *ratios = posterior->ratios + cause * family->parameters * posterior->draws;
    kernels->subtract_past_days(family, &lanes, ratios + source->draws.first, posterior->draws,
                                sums);
    kernels->link_exponentials(family, lanes.count, lanes.parameters + lanes.first * lanes.stride);
    kernels->add_observation(family, &lanes, observed, sums);
    return true;
}

void bcat__add_log_likelihood(const bcat__lane_source *source, size_t cause,
                              bcat__observation observed, double *sums, double *scratch)
{
    const bcat__spec *spec = source->posterior->spec;
    const bcat__pieces *pieces = &spec->family.pieces;
    size_t stride = bcat__padded(source->draws.count);
    size_t end =
        bcat__piece_at(pieces, isinf(observed.upper) ? observed.lower : observed.upper) + 1;
    bcat__lanes lanes = {.stride = stride,
                         .first = bcat__min(bcat__piece_after(pieces, observed.entry), end - 1),
                         .end = end,
                         .parameters = scratch + stride};
    if (observed.entry == 0 && add_from_odds(source, cause, lanes, observed, sums, scratch))
        return;
    const bcat__posterior *posterior = source->posterior;
    size_t piece = observed.upper > observed.lower && isfinite(observed.upper)
                       ? bcat__piece_at(pieces, observed.lower)
                       : end - 1;
    bool skips = posterior->pasts && observed.entry == 0 && piece > 0;
    if (skips)
        observed.entry = pieces->edges[lanes.first = piece];
    bcat__fill_lanes(source, cause, &lanes, scratch);
    spec->kernels->add_observation(&spec->family, &lanes, observed, sums);
    if (!skips)
        return;
    const double *pasts = posterior->pasts + (cause * pieces->count + piece) * posterior->draws;
    spec->lanes->multiply_cycling(lanes.count, lanes.parameters + piece * stride, lanes.count,
                                  pasts + source->draws.first, scratch);
    spec->lanes->add_scaled(lanes.count, -1, scratch, sums);
}
