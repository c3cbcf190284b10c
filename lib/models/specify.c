#include "models/specify.h"

#include "baselines/family.h"
#include "core/error.h"
#include "models/breaks.h"
#include "models/choose_clock.h"
#include "models/default_priors.h"
#include "models/observe.h"
#include "models/smooth.h"
#include "models/spread.h"
#include "models/thin_start.h"
#include "spec/layout.h"

enum { MOST_GROUPS_THAT_CHANGE = 16 };

/* A spline cannot fall steeply within one piece, so each knot is within this factor of the last. */
#define MOST_KNOT_RATIO 4

static bcat_status choose_family(bcat__spec *spec, const bcat_dataset *data,
                                 const bcat_model_options *options, bcat_error *err)
{
    bool chosen = spec->coding == BCAT_CODING_AUTO;
    if (!chosen && (options->baseline || !isnan(options->step)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a named model has its own %s; only the default model takes another",
                          options->baseline ? "baseline" : "clock");
    const char *name = chosen || spec->coding == BCAT_CODING_POISSON ? "pieces"
                       : spec->coding == BCAT_CODING_BETA_GEOMETRIC  ? "beta-geometric"
                                                                     : "geometric";
    spec->family.baseline = bcat__baseline_named(options->baseline ? options->baseline : name);
    spec->family.cure = options->cure;
    if (chosen) {
        BCAT_TRY(bcat__choose_clock(data, options->step, &spec->clock, err));
    } else if (spec->coding != BCAT_CODING_POISSON) {
        spec->clock.step = 1;
        BCAT_TRY(bcat__check_whole_days(data, err));
    }
    spec->family.daily = spec->clock.step > 0;
    return BCAT_OK;
}

/* Finds the onset, and the time and hazard about which a shape pivots. Writes `crude` as
 * bcat__set_priors takes it. */
static void survey_times(bcat__spec *spec, const bcat_dataset *data, double *crude)
{
    double onset = INFINITY, exposure = 0, rows = 0, ended = 0, logs = 0;
    for (size_t row = 0; row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(&spec->clock, data, row);
        double end = bcat__last_seen(seen), weight = data->weight[row];
        bool has_ended = data->outcome[row] != BCAT_CENSORED;
        onset = seen.entry < onset && (end > seen.entry || has_ended) ? seen.entry : onset;
        exposure += weight * (end - seen.entry);
        rows += weight;
        if (has_ended)
            crude[data->outcome[row] - 1] += weight;
        if (has_ended && end > 0) {
            ended += weight;
            logs += weight * log(end);
        }
    }
    spec->family.onset = isfinite(onset) ? onset : 0;
    spec->typical_time = ended > 0      ? exp(logs / ended)
                         : exposure > 0 ? spec->family.onset + exposure / rows
                                        : 1;
    bcat__follow_up(data, false, &spec->follow_up);
    spec->new_follow_up = data->schema->regression ? bcat__last_time(data) : spec->follow_up;
    for (size_t cause = 0; cause < data->schema->causes; cause++) {
        spec->pivot_hazards[cause] = fmin((crude[cause] + 0.5) / exposure * spec->typical_time, 1);
        crude[cause] = bcat__crude_predictor(&spec->family, crude[cause], exposure);
    }
}

static bcat_status convert_breaks(bcat__spec *spec, const bcat_model_options *options,
                                  size_t *count, double *breaks, bcat_error *err)
{
    for (size_t i = 0; i < options->break_count; i++) {
        double time = bcat__clock_passed(&spec->clock, options->breaks[i]);
        if (spec->coding != BCAT_CODING_AUTO && time != options->breaks[i])
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "the break %g is not a whole number of days",
                              options->breaks[i]);
        if (time > (*count ? breaks[*count - 1] : 0)) /* Some may share a step. */
            breaks[(*count)++] = time;
    }
    return BCAT_OK;
}

/* A spline's knots run from the onset to where its hazard turns constant. */
static size_t bound_knots(const bcat__spec *spec, const bcat_dataset *data, size_t count,
                          double *breaks)
{
    double last =
        fmax(bcat__clock_passed(&spec->clock, bcat__last_time(data)), spec->clock.instant);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (breaks[i] > spec->family.onset)
            breaks[kept++] = breaks[i];
    if (kept == 0)
        breaks[kept++] = last > spec->family.onset ? last : spec->family.onset + 1;
    else if (!spec->family.cure && kept + 1 < BCAT_MAX_PIECES && last > breaks[kept - 1])
        breaks[kept++] = last;
    return kept;
}

static size_t fill_gaps(double onset, size_t count, double *knots)
{
    for (size_t i = 1; i < count && count + 1 < BCAT_MAX_PIECES;) {
        double low = knots[i - 1] - onset, high = knots[i] - onset;
        if (high <= MOST_KNOT_RATIO * low) {
            i++;
            continue;
        }
        memmove(knots + i + 1, knots + i, (count++ - i) * sizeof *knots);
        knots[i] = onset + sqrt(low * high);
    }
    return count;
}

static bcat_status lay_out_time(bcat__spec *spec, const bcat_dataset *data,
                                const bcat_model_options *options, bcat_error *err)
{
    bcat__family *family = &spec->family;
    const bcat__baseline *baseline = family->baseline;
    bool has_pieces = baseline->order && !baseline->one_piece;
    bool wanted = options->break_rule == BCAT_BREAKS_CHOSEN || options->changing;
    if (!has_pieces && (wanted || options->break_count))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the %s baseline has no pieces of time, so it takes neither breaks nor "
                          "changing effects; pieces and the spline do, and strata suit any",
                          baseline->name);
    wanted |= spec->coding == BCAT_CODING_AUTO || data->schema->regression;
    double breaks[BCAT_MAX_PIECES];
    size_t count = 0;
    if (options->break_rule == BCAT_BREAKS_GIVEN)
        BCAT_TRY(convert_breaks(spec, options, &count, breaks, err));
    else if (has_pieces && wanted)
        BCAT_TRY(bcat__choose_breaks(spec, data, &count, breaks, err));
    if (options->break_rule != BCAT_BREAKS_GIVEN)
        BCAT_TRY(bcat__cut_thin_start(spec, data, &count, breaks, err));
    if (baseline->order == BCAT_CUBIC)
        count = bound_knots(spec, data, count, breaks);
    if (baseline->order == BCAT_CUBIC && options->break_rule != BCAT_BREAKS_GIVEN)
        count = fill_gaps(family->onset, count, breaks);
    BCAT_TRY(bcat__pieces_from_breaks(count, breaks, &spec->arena, &family->pieces, err));
    family->pieces.edges[0] = baseline->order == BCAT_CUBIC ? family->onset : 0;
    return bcat__family_init(family, &spec->arena, err);
}

static bcat_status check_coding(const bcat__spec *spec, const bcat_dataset *data, bcat_error *err)
{
    if (spec->family.cure && spec->recurs)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a cure is a share that never has the event once, but subjects here have "
                          "it several times");
    if (spec->coding < BCAT_CODING_IMPUTATION || spec->coding > BCAT_CODING_OBSERVED)
        return BCAT_OK;
    const char *beyond = spec->family.cure          ? "cures"
                         : !spec->per_group         ? "covariates, pooling and breaks"
                         : data->schema->causes > 1 ? "competing outcomes"
                         : data->upper              ? "intervals"
                         : data->weighted           ? "sampling weights"
                                                    : nullptr;
    return beyond ? bcat__fail(err, BCAT_ERR_ARGUMENT,
                               "%s need the default, the geometric or the poisson model", beyond)
                  : BCAT_OK;
}

static bcat_status find_effect(bcat__spec *spec, const char *column, const char *wish,
                               bcat__effect **effect, bcat_error *err)
{
    size_t input;
    BCAT_TRY(bcat__find_input(spec->schema, column, &input, err));
    bcat__input_kind kind = spec->schema->inputs[input].kind;
    if (kind == BCAT_INPUT_POOLED || kind == BCAT_INPUT_STRATA)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "\"%s\" %s, so it cannot also %s", column,
                          kind == BCAT_INPUT_POOLED ? "is pooled" : "has a baseline for each level",
                          wish);
    *effect = &spec->effects[input];
    return BCAT_OK;
}

static bcat_status mark_effects(bcat__spec *spec, const bcat_model_options *options,
                                bcat_error *err)
{
    const bcat__schema *schema = spec->schema;
    bool can_change = spec->family.baseline->order && spec->family.parameters > 1;
    bcat__effect *effect;
    for (const bcat__setting *set = options->changing; set; set = set->next) {
        BCAT_TRY(find_effect(spec, set->name, "change", &effect, err));
        effect->changing = can_change;
    }
    /* When groups are all that is compared, each gets its own curve: they may cross. */
    if (!schema->regression && schema->input_count && !spec->family.cure &&
        schema->grouping.levels <= MOST_GROUPS_THAT_CHANGE)
        spec->effects[0].changing = can_change;
    for (const bcat__setting *set = options->curing; set; set = set->next) {
        if (!set->name)
            continue;
        BCAT_TRY(find_effect(spec, set->name, "act on the cure", &effect, err));
        effect->cures = true;
    }
    for (size_t i = 0; i < schema->input_count && options->cure && !options->curing; i++)
        spec->effects[i].cures = true;
    return BCAT_OK;
}

static bcat_status measure_inputs(bcat__spec *spec, const bcat_dataset *data, bcat_error *err)
{
    for (size_t i = 0; i < spec->schema->input_count; i++) {
        const bcat__input *input = &spec->schema->inputs[i];
        bcat__effect *effect = &spec->effects[i];
        if (input->kind == BCAT_INPUT_SMOOTH)
            BCAT_TRY(bcat__choose_smooth(data, i, &spec->arena, &effect->smooth, err));
        if (input->levels == 0) {
            bcat__spread spread = bcat__spread_of(&spec->family, data, data->values[i]);
            effect->centres[0] = spread.centre;
            effect->scale = spread.scale;
            continue;
        }
        double total = 0;
        for (size_t row = 0; row < data->rows; row++) {
            effect->centres[(size_t)data->values[i][row]] += data->weight[row];
            total += data->weight[row];
        }
        for (size_t level = 0; level < input->levels; level++)
            effect->centres[level] /= total;
    }
    return BCAT_OK;
}

/* Weighs a basis's parameters by their events, and counts those that bound the last hazard. */
static bcat_status count_events(bcat__spec *spec, const bcat_dataset *data, bcat_error *err)
{
    const bcat__family *family = &spec->family;
    bcat__piece_totals totals;
    spec->tail_events = bcat__doubles(&spec->arena, spec->tails);
    BCAT_TRY(bcat__total_by_parameter(spec, data, &spec->arena, &totals, err));
    double total = 0;
    spec->weights = totals.events;
    for (size_t k = 0; k < family->parameters; k++)
        total += ++spec->weights[k];
    for (size_t k = 0; k < family->parameters; k++)
        spec->weights[k] /= total;
    size_t last = family->pieces.count - (family->baseline->order == BCAT_CUBIC ? 2 : 1);
    for (size_t row = 0; row < data->rows; row++)
        if (data->outcome[row] != BCAT_CENSORED &&
            (last == 0 || bcat__clock_passed(&spec->clock, bcat__end_of(data, row)) >
                              family->pieces.edges[last]))
            *bcat__tail_events(spec, data->values, row) += data->count[row];
    return BCAT_OK;
}

bcat_status bcat__specify(const bcat_dataset *data, bcat_coding coding,
                          const bcat_model_options *options, bcat__spec **out, bcat_error *err)
{
    BCAT_TRY(bcat__spec_new(data->schema, out, err));
    bcat__spec *spec = *out;
    double crude[BCAT_MAX_CAUSES] = {};
    spec->coding = coding;
    spec->recurs = bcat__recurs(data);
    BCAT_TRY(choose_family(spec, data, options, err));
    survey_times(spec, data, crude);
    BCAT_TRY(lay_out_time(spec, data, options, err));
    spec->per_group = coding != BCAT_CODING_AUTO && !data->schema->regression &&
                      spec->family.pieces.count == 1 && !spec->family.cure;
    BCAT_TRY(check_coding(spec, data, err));
    BCAT_TRY(mark_effects(spec, options, err));
    BCAT_TRY(measure_inputs(spec, data, err));
    BCAT_TRY(bcat__lay_out(spec, err));
    BCAT_TRY(count_events(spec, data, err));
    BCAT_TRY(bcat__set_priors(spec, options, crude, err));
    return bcat__follow_early_trend(spec, data, err);
}
