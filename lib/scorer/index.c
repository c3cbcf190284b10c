/* The function is the answer under the mean baseline, as the linear predictor varies. Each draw's
 * own answer is matched to it at two values of the predictor, by a shift and a slope. That is exact
 * for survival in most families, and what it misses elsewhere is measured. */
#include "scorer/index.h"

#include "core/error.h"

enum { LANES_AT_ONCE = 256, PROBED_DRAWS = 128, FEWEST_NODES = 4 * BCAT_NODES_PER_STRETCH };

#define SPREADS_COVERED 6
/* The most by which the slope may change: from node to node, and within two sds of a narrow row. */
constexpr double MOST_SLOPE_RATIO = 3.3;

typedef struct index_draft {
    const bcat__posterior *posterior;
    const bcat__row_features *features;
    bcat__arena arena;
    bcat__index *index;
    size_t draws, parameters;
    double *baselines;       /* [parameter][draw], at mean features; the mean is one more draw. */
    double *shifts, *slopes; /* Per draw. */
    double spread;           /* Of the linear predictor, over rows and draws. */

    bcat__posterior lanes; /* Has a baseline in each lane, and no effect. */
    double *lane_baselines;
    bcat__cases nobody;
    bcat__answerer answerer;
} index_draft;

static double mean_of(size_t count, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static void find_baselines(index_draft *d, size_t baseline)
{
    const bcat__spec *spec = d->posterior->spec;
    const double *const *coefficients = d->posterior->coefficients;
    const bcat__term *terms = d->features->terms, *end = terms + d->features->count;
    double variance = 0;
    for (size_t k = 0; k < d->parameters; k++) {
        double *own = d->baselines + k * (d->draws + 1), squares = 0;
        bool moves = bcat__is_location(&spec->family, k);
        bcat__add_baseline(d->features, baseline, k, coefficients, d->draws, own);
        for (const bcat__term *term = terms; moves && term < end; term++)
            spec->lanes->add_scaled(d->draws, term->centre, coefficients[term->slot], own);
        own[d->draws] = mean_of(d->draws, own);
        for (size_t draw = 0; draw < d->draws; draw++)
            squares += (own[draw] - own[d->draws]) * (own[draw] - own[d->draws]);
        variance = fmax(variance, squares / (double)d->draws);
    }
    for (const bcat__term *term = terms; term < end; term++)
        variance += spec->math->dot(d->draws, coefficients[term->slot], coefficients[term->slot]) /
                    (double)d->draws * term->scale * term->scale;
    d->spread = sqrt(variance);
}

static bool prepare(index_draft *d, const bcat__question *question)
{
    static const double zero = 0;
    const bcat__spec *spec = d->posterior->spec;
    const double **zeros = bcat__take(&d->arena, spec->schema->input_count, sizeof *zeros);
    double *memory = bcat__doubles(&d->arena, bcat__answerer_size(spec, LANES_AT_ONCE));
    d->index = bcat__take(&d->arena, 1, sizeof *d->index);
    d->baselines = bcat__doubles(&d->arena, d->parameters * (d->draws + 1));
    d->shifts = bcat__doubles(&d->arena, d->draws);
    d->slopes = bcat__doubles(&d->arena, d->draws);
    d->lane_baselines = bcat__doubles(&d->arena, d->parameters * LANES_AT_ONCE);
    d->lanes = (bcat__posterior){
        .spec = spec,
        .draws = LANES_AT_ONCE,
        .coefficients = bcat__take(&d->arena, bcat__coefficient_count(spec), sizeof(double *))};
    if (d->arena.failed)
        return false;
    for (size_t i = 0; i < spec->schema->input_count; i++)
        zeros[i] = &zero;
    for (size_t k = 0; k < d->parameters; k++)
        d->lanes.coefficients[k] = d->lane_baselines + k * LANES_AT_ONCE;
    d->nobody = (bcat__cases){0, 1, zeros};
    d->answerer = bcat__answerer_in(&d->lanes, 1, question, LANES_AT_ONCE, memory);
    return true;
}

/* Writes answer i under the baseline of draw `draw + i * draw_step`, where the linear predictor
 * lies `offset + i * offset_step` above its value at mean features. */
static void evaluate(index_draft *d, size_t count, size_t draw, size_t draw_step, double offset,
                     double offset_step, double *answers)
{
    for (size_t done = 0; done < count; done += LANES_AT_ONCE) {
        size_t lanes = bcat__min(count - done, LANES_AT_ONCE);
        for (size_t k = 0; k < d->parameters; k++) {
            double moves = bcat__is_location(&d->lanes.spec->family, k);
            for (size_t lane = 0, i = done; lane < lanes; lane++, i++)
                d->lane_baselines[k * LANES_AT_ONCE + lane] =
                    d->baselines[k * (d->draws + 1) + draw + i * draw_step] +
                    moves * (offset + (double)i * offset_step);
        }
        bcat__answer_cases(&d->answerer, d->nobody, 0, (bcat__draw_range){0, lanes}, answers + done,
                           0);
    }
}

static double rise_at(const bcat__index *index, size_t node)
{
    return index->values[node + 1] - index->values[node];
}

static bool rise_alike(const bcat__index *index, size_t node, size_t other)
{
    double ratio = rise_at(index, node) / rise_at(index, other);
    return ratio < MOST_SLOPE_RATIO && ratio > 1 / MOST_SLOPE_RATIO;
}

/* Keeps the longest run of nodes over which the function is monotone and smooth. */
static bool tabulate(index_draft *d)
{
    bcat__index *index = d->index;
    index->origin = -SPREADS_COVERED * d->spread;
    index->per_step = BCAT_INDEX_NODES / (-2 * index->origin);
    evaluate(d, BCAT_INDEX_NODES, d->draws, 0, index->origin, 1 / index->per_step, index->values);
    for (size_t node = 1, start = 1; node + 2 < BCAT_INDEX_NODES; node++) {
        if (!rise_alike(index, node, node - 1) || !rise_alike(index, node, node + 1)) {
            start = node + 1;
        } else if ((double)(node - start) > index->last - index->first) {
            index->first = (double)start;
            index->last = (double)node;
        }
    }
    return index->last - index->first >= FEWEST_NODES;
}

/* The index at which the function has this value, or NaN. */
static double invert(const bcat__index *index, double value)
{
    size_t low = (size_t)index->first, high = (size_t)index->last;
    double sign = copysign(1, rise_at(index, low));
    if (!(sign * value >= sign * index->values[low] && sign * value <= sign * index->values[high]))
        return NAN;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(sign * index->values[middle] <= sign * value ? &low : &high) = middle;
    }
    double place = (double)low;
    for (int step = 0; step < 3; step++)
        place = fmin(fmax(place + (value - bcat__index_value(index, place)) / rise_at(index, low),
                          (double)low),
                     (double)high);
    return index->origin + place / index->per_step;
}

static bool match_draws(index_draft *d)
{
    const bcat__index *index = d->index;
    double length = (index->last - index->first) / index->per_step;
    double start = index->origin + index->first / index->per_step;
    double low = fmin(fmax(-d->spread / 2, start + 0.3 * length), start + 0.6 * length);
    double high = fmin(low + d->spread, start + 0.7 * length);
    evaluate(d, d->draws, 0, 1, low, 0, d->shifts);
    evaluate(d, d->draws, 0, 1, high, 0, d->slopes);
    for (size_t draw = 0; draw < d->draws; draw++) {
        double at_low = invert(index, d->shifts[draw]);
        d->slopes[draw] = (invert(index, d->slopes[draw]) - at_low) / (high - low);
        d->shifts[draw] = at_low - d->slopes[draw] * low;
        if (isnan(d->shifts[draw]))
            return false;
    }
    return true;
}

static bcat__stretch_limits probe(index_draft *d, size_t node)
{
    const bcat__index *index = d->index;
    size_t first = (size_t)index->first, last = (size_t)index->last, reach = 1;
    node = bcat__min(bcat__max(node, first), last);
    while (node >= first + reach && node + reach <= last && rise_alike(index, node, node - reach) &&
           rise_alike(index, node, node + reach))
        reach++;
    size_t step = d->draws / PROBED_DRAWS;
    double answers[PROBED_DRAWS], offset = index->origin + (double)node / index->per_step;
    double count = 0, sum = 0, squares = 0;
    evaluate(d, PROBED_DRAWS, 0, step, offset, 0, answers);
    for (size_t i = 0; i < PROBED_DRAWS; i++) {
        double place =
            (d->shifts[i * step] + d->slopes[i * step] * offset - index->origin) * index->per_step;
        if (!(place >= index->first && place <= index->last))
            continue;
        double miss =
            (answers[i] - bcat__index_value(index, place)) / rise_at(index, (size_t)place);
        count++;
        sum += miss;
        squares += miss * miss;
    }
    bool usable = count > 0 && isfinite(squares);
    return (bcat__stretch_limits){(double)(reach - 1) / 2 / index->per_step,
                                  usable ? fabs(sum) / count / index->per_step : INFINITY,
                                  usable ? sqrt(squares / count) / index->per_step : INFINITY};
}

static void find_limits(index_draft *d)
{
    size_t first = (size_t)d->index->first / BCAT_NODES_PER_STRETCH;
    bcat__stretch_limits start = probe(d, first * BCAT_NODES_PER_STRETCH), end;
    for (size_t i = first; (double)(i * BCAT_NODES_PER_STRETCH) <= d->index->last;
         i++, start = end) {
        end = probe(d, (i + 1) * BCAT_NODES_PER_STRETCH);
        d->index->limits[i] =
            (bcat__stretch_limits){fmin(start.widest, end.widest), fmax(start.bias, end.bias),
                                   fmax(start.misfit, end.misfit)};
    }
    double below = 0;
    for (size_t node = 0; node < BCAT_NORMAL_NODES; node++) {
        double edge = (bcat__normal_node(node) + bcat__normal_node(node + 1)) / 2;
        double up_to = node + 1 < BCAT_NORMAL_NODES ? erfc(-edge / M_SQRT2) / 2 : 1;
        d->index->normal_weights[node] = up_to - below;
        below = up_to;
    }
}

/* Of values with mean 0 and variance 1. An excess kurtosis counts for a quarter of a skewness. */
static double departure_of(size_t count, const double *values)
{
    double third = 0, fourth = 0;
    for (size_t i = 0; i < count; i++) {
        double cube = values[i] * values[i] * values[i];
        third += cube;
        fourth += cube * values[i];
    }
    return fmax(fabs(third) / (double)count, fabs(fourth / (double)count - 3) / 4);
}

/* Takes the components from the draws of the constant and of each weight in turn, by the method of
 * Gram and Schmidt, so that a rare level's skewness stays in a component of its own. */
static void find_components(index_draft *d, double *components)
{
    const bcat__spec *spec = d->posterior->spec;
    bcat__index *index = d->index;
    size_t count = index->features, draws = d->draws;
    for (size_t k = 0; k <= count; k++) {
        const bcat__term *term = k ? &d->features->terms[k - 1] : nullptr;
        size_t column = k ? k - 1 : count;
        double *own = components + k * draws;
        for (size_t draw = 0; draw < draws; draw++)
            own[draw] = term ? d->slopes[draw] * d->posterior->coefficients[term->slot][draw]
                             : d->shifts[draw];
        double mean = index->mean[column] = mean_of(draws, own);
        for (size_t draw = 0; draw < draws; draw++)
            own[draw] -= mean;
        double whole = spec->math->dot(draws, own, own);
        for (size_t j = 0; j < k; j++) {
            double loading = spec->math->dot(draws, own, components + j * draws) / (double)draws;
            index->loadings[j * (count + 1) + column] = loading;
            spec->lanes->add_scaled(draws, -loading, components + j * draws, own);
        }
        double left = spec->math->dot(draws, own, own);
        double sd = index->loadings[k * (count + 1) + column] =
            left > 1e-20 * whole ? sqrt(left / (double)draws) : 0;
        for (size_t draw = 0; draw < draws; draw++)
            own[draw] = sd > 0 ? own[draw] / sd : 0;
        index->departures[k] = departure_of(draws, own);
        index->largest_departure = fmax(index->largest_departure, index->departures[k]);
        for (size_t j = 0; term && j <= k; j++)
            index->loadings[j * (count + 1) + count] -=
                term->centre * index->loadings[j * (count + 1) + column];
        index->mean[count] -= term ? term->centre * mean : 0;
    }
}

bcat_status bcat__index_new(const bcat__posterior *posterior, const bcat__row_features *features,
                            size_t baseline, const bcat__question *question, bcat__arena *arena,
                            const bcat__index **out, bcat_error *err)
{
    index_draft d = {.posterior = posterior,
                     .features = features,
                     .draws = posterior->draws,
                     .parameters = posterior->spec->family.parameters};
    bool serves = d.draws >= PROBED_DRAWS && prepare(&d, question);
    if (serves)
        find_baselines(&d, baseline);
    *out = nullptr;
    if (serves && isnormal(d.spread) && tabulate(&d) && match_draws(&d)) {
        bcat__index *index = d.index;
        double *components = bcat__doubles(&d.arena, (features->count + 1) * d.draws);
        index->features = features->count;
        index->components = (features->count + 2) / 2 * 2;
        index->mean = bcat__doubles(arena, features->count + 1);
        index->loadings = bcat__doubles(arena, index->components * (features->count + 1));
        index->departures = bcat__doubles(arena, index->components);
        if (components && !arena->failed) {
            find_limits(&d);
            find_components(&d, components);
            *out = bcat__take_copy(arena, index, 1, sizeof *index);
        }
    }
    bool failed = d.arena.failed || arena->failed;
    bcat__arena_release(&d.arena);
    return failed ? bcat__out_of_memory(err) : BCAT_OK;
}
