/* A fit's effects, as ratios. */
#include "baselines/family.h"
#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "fit/fit.h"
#include "table/result.h"

#include <bayescat/effects.h>

enum { CURVE_POINTS = 60 };

static const char *const MEASURES[] = {"hazard_ratio", "odds_ratio", "time_ratio"};

typedef struct ratio_table {
    const bcat__posterior *posterior;
    bcat__arena arena;
    bcat__result *result;
    double *logs; /* Of one ratio, by draw. */
} ratio_table;

static ratio_table ratio_table_of(const bcat_fit *fit, const char *columns)
{
    ratio_table t = {.posterior = &fit->posterior, .result = bcat__result_new(columns)};
    t.logs = bcat__doubles(&t.arena, fit->posterior.draws);
    return t;
}

static bcat_status finish(ratio_table *t, bcat_table **out, bcat_error *err)
{
    bcat_status status = t->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
    bcat__arena_release(&t->arena);
    return bcat__result_end(status, t->result, out, err);
}

/* Adds the columns from q5 to log_sd. */
static void add_ratio(const ratio_table *t)
{
    static const double shares[] = {0.025, 0.05, 0.5, 0.95, 0.975};
    double q[5], cells[BCAT_INTERVAL_CELLS];
    bcat__interval(t->posterior->draws, t->logs, cells);
    bcat__quantiles(t->posterior->draws, t->logs, 5, shares, q);
    bcat__result_numbers(
        t->result, 7,
        (double[]){exp(q[1]), exp(q[2]), exp(q[3]), exp(q[0]), exp(q[4]), cells[0], cells[1]});
}

/* `parameter` is the one that a changing effect acts on, or BCAT_NO_INDEX. */
static void add_effect(ratio_table *t, size_t predictor, const bcat__term *term, size_t parameter,
                       const char *name, bcat__ratio measure)
{
    const bcat__spec *spec = t->posterior->spec;
    const bcat__family *family = &spec->family;
    const double *const *own = t->posterior->coefficients + predictor * spec->stride;
    bool cure = bcat__is_cure(spec, predictor), whole = parameter == BCAT_NO_INDEX;
    const double *values = own[term->slot + (whole ? 0 : 1 + parameter)];
    bool converts = !cure && measure != family->baseline->ratio;
    for (size_t draw = 0; draw < t->posterior->draws; draw++)
        t->logs[draw] =
            values[draw] *
            (converts
                 ? family->baseline->time_ratio(family->baseline->shape ? own[BCAT_SHAPE][draw] : 0)
                 : 1);
    double span[2] = {NAN, NAN};
    for (size_t i = 0; i < 2 && !whole; i++)
        span[i] = bcat__user_time(&spec->clock, family->baseline->order == 1
                                                    ? family->pieces.edges[parameter + i]
                                                    : bcat__centre_of(family, parameter));
    const bcat__input *input = &spec->schema->inputs[term->parts[0].input];
    bcat__result_text(t->result, name);
    bcat__result_text(t->result, MEASURES[measure]);
    add_ratio(t);
    bcat__result_text(t->result, cure ? "cure" : spec->schema->cause_names[predictor]);
    bcat__result_text(t->result, term->part_count == 1 ? input->column : nullptr);
    bcat__result_text(t->result, term->part_count == 1 && input->levels
                                     ? input->names[input->reference]
                                     : nullptr);
    bcat__result_numbers(t->result, 2, span);
    bcat__result_text(t->result,
                      cure                      ? "on the odds of a cure"
                      : whole && term->changing ? "the mean of an effect that changes over time"
                      : input->kind == BCAT_INPUT_SMOOTH ? "only the straight part of a curve"
                                                         : nullptr);
}

/* What a variable's name holds between its brackets. */
static const char *index_of(ratio_table *t, const bcat__term *term, const bcat__variable *variable,
                            size_t predictor)
{
    const bcat__spec *spec = t->posterior->spec;
    if (bcat__is_cure(spec, predictor))
        return bcat__arena_format(&t->arena, "cure:%s", term->name);
    if (variable->slot % spec->stride == term->slot)
        return term->name;
    const char *label = strrchr(variable->name, '@');
    return bcat__arena_format(&t->arena, "%s%.*s", term->name, (int)strlen(label) - 1, label);
}

/* Adds the whole effects, or else those of changing effects in each piece. */
static void add_effects(ratio_table *t, bool whole)
{
    const bcat__spec *spec = t->posterior->spec;
    const bcat__baseline *baseline = spec->family.baseline;
    bool has_time_ratio = baseline->time_ratio && (spec->strata == 1 || !baseline->shape);
    for (size_t i = 0, index = 0; i < spec->variable_count && spec->fixed_terms; i++) {
        const bcat__variable *variable = &spec->variables[i];
        size_t predictor = variable->slot / spec->stride, slot = variable->slot % spec->stride;
        index = slot < spec->terms[index].slot ? 0 : index;
        while (index + 1 < spec->fixed_terms && spec->terms[index + 1].slot <= slot)
            index++;
        const bcat__term *term = &spec->terms[index];
        if (whole ? slot != term->slot
                  : !term->changing || slot <= term->slot ||
                        slot > term->slot + spec->family.parameters)
            continue;
        const char *name = index_of(t, term, variable, predictor);
        size_t parameter = whole ? BCAT_NO_INDEX : slot - term->slot - 1;
        bool cure = bcat__is_cure(spec, predictor);
        add_effect(t, predictor, term, parameter, name, cure ? BCAT_ODDS_RATIO : baseline->ratio);
        if (has_time_ratio && !cure)
            add_effect(t, predictor, term, parameter, name, BCAT_TIME_RATIO);
    }
}

bcat_status bcat_fit_effects(const bcat_fit *fit, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    ratio_table t = ratio_table_of(
        fit,
        "$term,$measure,q5,q50,q95,q2.5,q97.5,log_mean,log_sd,$cause,$input,$versus,from,to,$note");
    for (size_t pass = 0; pass < 2 && t.logs; pass++)
        add_effects(&t, pass == 0);
    return finish(&t, out, err);
}

static void add_curve(ratio_table *t, size_t cause, size_t input)
{
    const bcat__spec *spec = t->posterior->spec;
    const bcat__effect *effect = &spec->effects[input];
    const bcat__pieces *knots = &effect->smooth.knots;
    const double *const *own = t->posterior->coefficients + cause * spec->stride;
    double low = knots->edges[0], high = knots->edges[knots->count - 1];
    for (size_t point = 0; point < CURVE_POINTS; point++) {
        const double ends[] = {low + (high - low) * (double)point / (CURVE_POINTS - 1),
                               effect->centres[0]};
        const double *values = ends;
        memset(t->logs, 0, t->posterior->draws * sizeof *t->logs);
        spec->lanes->add_scaled(t->posterior->draws, ends[0] - ends[1], own[effect->slots[0]],
                                t->logs);
        for (size_t j = 0; j < effect->smooth.functions; j++) {
            const bcat__part part = {.level = j, .smooth = &effect->smooth};
            spec->lanes->add_scaled(t->posterior->draws,
                                    bcat__part_value(&part, &values, 0) -
                                        bcat__part_value(&part, &values, 1),
                                    own[effect->tau + 1 + j], t->logs);
        }
        bcat__result_text(t->result, spec->schema->inputs[input].column);
        bcat__result_number(t->result, ends[0]);
        bcat__result_text(t->result, MEASURES[spec->family.baseline->ratio]);
        add_ratio(t);
        bcat__result_text(t->result, spec->schema->cause_names[cause]);
        bcat__result_number(t->result, ends[1]);
    }
}

bcat_status bcat_fit_smooths(const bcat_fit *fit, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    const bcat__schema *schema = fit->spec->schema;
    ratio_table t = ratio_table_of(
        fit, "$input,value,$measure,q5,q50,q95,q2.5,q97.5,log_mean,log_sd,$cause,versus");
    for (size_t cause = 0; cause < schema->causes && t.logs; cause++)
        for (size_t input = 0; input < schema->input_count; input++)
            if (fit->spec->effects[input].smooth.functions)
                add_curve(&t, cause, input);
    return finish(&t, out, err);
}
