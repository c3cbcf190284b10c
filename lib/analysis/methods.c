/* The methods paragraph of a paper. */
#include "analysis/topics.h"

enum { MOST_INPUTS_NAMED = 30 };

static const char *baseline_words(bcat__account *t)
{
    const bcat__spec *spec = t->a->spec;
    const bcat__baseline *baseline = spec->family.baseline;
    const char *words = bcat__words(t, "the %s baseline", baseline->name);
    if (baseline->order == BCAT_CUBIC)
        words = bcat__words(t, "a baseline hazard that is a cubic spline with %zu weights",
                            spec->family.parameters);
    else if (baseline->order && spec->family.pieces.count > 1)
        words =
            bcat__words(t, "a baseline hazard that is constant within each of %zu pieces of time",
                        spec->family.pieces.count);
    else if (baseline->order)
        words = spec->per_group && spec->strata > 1 ? "a constant hazard for each group"
                                                    : "a constant baseline hazard";
    return bcat__words(t, "%s%s%s, %s",
                       spec->coding == BCAT_CODING_AUTO
                           ? ""
                           : bcat__words(t, "the %s coding with ", bcat__model_label(spec)),
                       words, spec->family.cure ? " and a share that never has the event" : "",
                       spec->clock.step > 0 ? bcat__words(t, "on times counted in steps of %s",
                                                          bcat__figure(t, spec->clock.step))
                                            : "in continuous time");
}

static const char *input_words(bcat__account *t)
{
    static const char *const kinds[] = {"", " (smooth)", "", " (partially pooled)", " (strata)"};
    const bcat__schema *schema = t->a->schema;
    const char *words = "";
    size_t named = bcat__min(schema->input_count, MOST_INPUTS_NAMED);
    for (size_t i = 0; i < named; i++)
        words = bcat__words(t, "%s%s%s%s%s", words, i ? ", " : " Its inputs are ",
                            schema->inputs[i].column, kinds[schema->inputs[i].kind],
                            t->a->spec->effects[i].changing ? " (changing over time)" : "");
    if (named < schema->input_count)
        words = bcat__words(t, "%s and %zu more", words, schema->input_count - named);
    for (size_t i = 0; i < bcat__min(schema->interaction_count, MOST_INPUTS_NAMED); i++)
        words =
            bcat__words(t, "%s, %s:%s", words, schema->inputs[schema->interactions[i][0]].column,
                        schema->inputs[schema->interactions[i][1]].column);
    return named ? bcat__words(t, "%s.", words) : "";
}

/* Adds a prior to the list, unless it is there. */
static const char *with_prior(bcat__account *t, const char *list, const char *what, size_t slot)
{
    static const char *const names[] = {nullptr, "normal", "Student-t", "beta", "gamma"};
    const bcat__prior *prior = &t->a->spec->priors[slot];
    if (prior->distribution == BCAT_NO_PRIOR)
        return list;
    const char *words = bcat__words(
        t, prior->distribution == BCAT_STUDENT ? "%s %s(%.3g, 0, %.3g)" : "%s %s(%.3g, %.3g)", what,
        names[prior->distribution], prior->first, prior->second);
    return strstr(list, words) ? list : bcat__words(t, "%s%s%s", list, *list ? "; " : "", words);
}

static const char *prior_words(bcat__account *t)
{
    const bcat__spec *spec = t->a->spec;
    const char *list = with_prior(t, "", "the baseline's level", 0);
    if (spec->family.baseline->shape)
        list = with_prior(t, list, "its shape", BCAT_SHAPE);
    else if (spec->family.parameters > 1)
        list = bcat__words(
            t, "%s; its steps a random walk in log time, Student-t with %g df%s", list,
            spec->priors[1].first,
            spec->priors[1].centre == 0 ? "" : ", at first about the trend of the early events");
    for (size_t i = 0; i < bcat__min(spec->fixed_terms, MOST_INPUTS_NAMED); i++)
        list = with_prior(t, list, "effects", spec->terms[i].slot);
    for (size_t i = 0; i < spec->schema->input_count; i++)
        if (spec->effects[i].tau)
            list = with_prior(t, list, "the sd of pooled levels or of a curve half",
                              spec->effects[i].tau);
    if (spec->family.cure)
        list = with_prior(t, list, "the log odds of a cure", spec->schema->causes * spec->stride);
    return list;
}

void bcat__tell_methods(bcat__account *t)
{
    const bcat_analysis *a = t->a;
    const bcat_table *omitted = bcat__consult(t, BCAT_OMITTED);
    double left_out = 0;
    for (size_t row = 0; row < bcat_table_rows(omitted); row++)
        left_out += bcat__cell_number(omitted, "rows", row);
    bcat__say(t,
              "A Bayesian model was fitted to %s rows; %s left out. It has %s%s.%s%s "
              "The priors, on the model's log or logit scale and for standardised inputs, are: %s. "
              "The posterior has %zu chains of %s draws. Estimates are posterior means, or medians "
              "for ratios and quantiles, with central 90%% intervals. "
              "The software is bayescat %s, with seed %llu.",
              bcat__figure(t, (double)a->data->rows),
              left_out == 1
                  ? "1 was"
                  : bcat__words(t, "%s were", left_out > 0 ? bcat__figure(t, left_out) : "none"),
              baseline_words(t),
              a->schema->causes > 1
                  ? bcat__words(t, ", for each of %zu competing outcomes", a->schema->causes)
                  : "",
              input_words(t),
              a->data->weighted || a->data->repeated ? " Its spread follows the sandwich estimate "
                                                       "of variance, for weighted or repeated rows."
                                                     : "",
              prior_words(t), bcat_draws_chains(a->fit->draws),
              bcat__figure(t, (double)bcat_draws_length(a->fit->draws)), bcat_version(),
              (unsigned long long)a->seed);
    bcat__pass_on(t, "text", BCAT_UNIDENTIFIED, "severity", "note");
}
