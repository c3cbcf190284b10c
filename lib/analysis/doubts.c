/* What an account says of its own reliability. */
#include "analysis/headline.h"
#include "analysis/topics.h"

static void tell_omitted(bcat__account *t)
{
    const bcat_table *omitted = bcat__consult(t, BCAT_OMITTED);
    for (size_t row = 0; row < bcat_table_rows(omitted); row++) {
        double rows = bcat__cell_number(omitted, "rows", row);
        bcat__caution(
            t, "%s row%s left out because \"%s\" is %s, first at %s.", bcat__figure(t, rows),
            rows == 1 ? " is" : "s are", bcat__cell_text(omitted, "column", row),
            bcat__cell_text(omitted, "reason", row), bcat__cell_text(omitted, "first", row));
    }
}

/* With delayed entry, the first few can all have the event before the others come. */
static void tell_early_zero(bcat__account *t)
{
    const bcat_table *km =
        t->a->data->delayed && !t->a->spec->recurs ? bcat__consult(t, BCAT_KM) : nullptr;
    for (size_t row = 0; row + 1 < bcat_table_rows(km); row++) {
        const char *group = bcat__cell_number(km, "survival", row) == 0
                                ? bcat__cell_text(km, "group", row)
                                : nullptr;
        if (!group || !bcat__cell_is(km, "group", row + 1, group))
            continue;
        bcat__caution(t,
                      "Kaplan-Meier's curve for %s falls to 0 at %s, when only %s at risk, and "
                      "ignores all who enter later. The model's figures also lean on that thin "
                      "start: consider a later entry for all.",
                      bcat__group_words(t, group),
                      bcat__time_words(t, bcat__cell_number(km, "time", row)),
                      bcat__cell_number(km, "at_risk", row) == 1
                          ? "1 is"
                          : bcat__words(t, "%g are", bcat__cell_number(km, "at_risk", row)));
        return;
    }
}

void bcat__tell_doubts(bcat__account *t)
{
    const bcat_table *diagnosis = bcat__consult(t, BCAT_DIAGNOSIS),
                     *verdict = bcat__consult(t, BCAT_VERDICT);
    if (bcat_table_rows(diagnosis) > 0 && !t->a->trusted)
        bcat__caution(t, "Do not trust these figures yet: %s",
                      bcat__cell_text(diagnosis, "message", 0));
    tell_omitted(t);
    tell_early_zero(t);
    bcat__pass_on(t, "caution", BCAT_UNIDENTIFIED, "severity", "problem");
    const bcat_table *shares = bcat__consult(t, BCAT_CURE);
    for (size_t row = 0; row < bcat_table_rows(shares); row++)
        if (bcat__cell_number(shares, "told", row) == 0) {
            bcat__caution(t, "Note on %s: %s.",
                          bcat__group_words(t, bcat__cell_text(shares, "group", row)),
                          bcat__cell_text(shares, "note", row));
            break;
        }
    if (t->a->spec->coding == BCAT_CODING_OBSERVED)
        bcat__caution(t, "This model ignores censored rows, so its waits are too short.");
    else if (bcat__curves_misfit(verdict))
        bcat__caution(t, "The model misfits: the data do not look like samples from it. Weigh what "
                         "it says against the figures that need no model.");
    for (size_t row = 0; row < bcat_table_rows(verdict); row++)
        if (bcat__cell_text(verdict, "input", row) &&
            bcat__cell_number(verdict, "misfit", row) == 1)
            bcat__paragraph(t, "caution", bcat__cell_text(verdict, "message", row));
}

void bcat__tell_checks(bcat__account *t)
{
    const bcat_table *verdict = bcat__consult(t, BCAT_VERDICT);
    if (!verdict) {
        bcat__say(t, "The fit was not tested: %s.",
                  t->a->times ? t->a->failures[BCAT_VERDICT].message : "there are too many groups");
        return;
    }
    size_t steady = 0, numbers = 0;
    double least = 1;
    for (size_t row = 0; row < bcat_table_rows(verdict); row++) {
        if (!bcat__cell_text(verdict, "input", row) ||
            bcat__cell_number(verdict, "misfit", row) == 1) {
            bcat__paragraph(t, "text", bcat__cell_text(verdict, "message", row));
        } else {
            steady++;
            least = fmin(least, bcat__cell_number(verdict, "p_value", row));
        }
    }
    if (steady == 1)
        bcat__say(t, "One effect shows no clear change over time (p = %.2g).", least);
    else if (steady > 1)
        bcat__say(t, "%zu effects show no clear change over time (the least p is %.2g).", steady,
                  least);
    for (size_t i = 0; i < t->a->schema->input_count; i++)
        numbers += t->a->schema->inputs[i].kind == BCAT_INPUT_NUMBER;
    bcat__say(t, "Not tested: %s%swhether censoring is unrelated to the wait.",
              numbers ? "whether each number acts in a straight line, " : "",
              t->a->schema->input_count > 1 ? "whether inputs interact, " : "");
}

void bcat__tell_prediction(bcat__account *t)
{
    const bcat_table *loo = bcat__consult(t, BCAT_LOO);
    size_t count = bcat_table_rows(loo);
    if (count > 0)
        BCAT_HEADER(t, "model", "elpd_loo", "se", "p_loo", "worst k",
                    count > 1 ? "behind the best" : nullptr);
    for (size_t row = 0; row < count; row++)
        BCAT_LINE(t, bcat__cell_text(loo, "model", row),
                  bcat__figure(t, bcat__cell_number(loo, "elpd_loo", row)),
                  bcat__figure(t, bcat__cell_number(loo, "se", row)),
                  bcat__figure(t, bcat__cell_number(loo, "p_loo", row)),
                  isnan(bcat__cell_number(loo, "max_pareto_k", row))
                      ? "-"
                      : bcat__words(t, "%.2f", bcat__cell_number(loo, "max_pareto_k", row)),
                  row ? bcat__words(t, "%s \u00B1 %s",
                                    bcat__figure(t, -bcat__cell_number(loo, "elpd_diff", row)),
                                    bcat__figure(t, bcat__cell_number(loo, "se_diff", row)))
                      : nullptr);
    if (count > 1) {
        double behind = -bcat__cell_number(loo, "elpd_diff", 1);
        bcat__say(t, "The answers come from %s, which predicts best%s.",
                  bcat__cell_text(loo, "model", 0),
                  behind < 4 || behind < 2 * bcat__cell_number(loo, "se_diff", 1)
                      ? bcat__words(t,
                                    ", though the data cannot tell it from %s; beyond the data "
                                    "they may differ widely",
                                    bcat__cell_text(loo, "model", 1))
                      : "");
    }
    for (size_t row = 0; row < count; row++)
        if (bcat__cell_number(loo, "unreliable", row) > 0 && bcat__cell_text(loo, "note", row))
            bcat__caution(t, "%s: %s", bcat__cell_text(loo, "model", row),
                          bcat__cell_text(loo, "note", row));
}

void bcat__tell_validation(bcat__account *t)
{
    static const char *const measures[][2] = {{"concordance", "concordance (0.5 is chance)"},
                                              {"brier", "Brier score"},
                                              {"brier_reference", "the same without covariates"},
                                              {"observed_over_expected", "observed over expected"}};
    const bcat_table *held_out = bcat__consult(t, BCAT_VALIDATION),
                     *own = bcat__consult(t, BCAT_VALIDATION_IN_SAMPLE);
    if (!held_out)
        return;
    BCAT_HEADER(t,
                bcat__words(t, "risk within %s",
                            bcat__time_words(t, bcat__cell_number(held_out, "horizon", 0))),
                "cross-validated", "se", "on its own rows");
    const char *note = nullptr;
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++) {
        size_t row = bcat__row_with(held_out, "measure", measures[i][0]);
        if (isnan(bcat__cell_number(held_out, "value", row)))
            note = note ? note : bcat__cell_text(held_out, "note", row);
        else
            BCAT_LINE(t, measures[i][1], bcat__figure(t, bcat__cell_number(held_out, "value", row)),
                      bcat__words(t, "%.2g", bcat__cell_number(held_out, "se", row)),
                      bcat__figure(t, bcat__cell_number(own, "value", row)));
    }
    if (note)
        bcat__say(t, "A score is left out: %s.", note);
}

void bcat__tell_sampler(bcat__account *t)
{
    const bcat_table *summary = bcat__consult(t, BCAT_SUMMARY);
    double rhat = NAN, ess = NAN;
    for (size_t row = 0; row < bcat_table_rows(summary); row++) {
        rhat = fmax(rhat, bcat__cell_number(summary, "rhat", row));
        ess = fmin(ess, bcat__cell_number(summary, "ess_bulk", row));
    }
    if (bcat__consult(t, BCAT_DIAGNOSIS))
        bcat__say(
            t, "The draws %s be trusted: R-hat is at most %.3f, with at least %s effective draws.",
            t->a->trusted ? "can" : "cannot", rhat, bcat__figure(t, round(ess)));
    bcat__pass_on(t, t->a->trusted ? "text" : "caution", BCAT_DIAGNOSIS, nullptr, nullptr);
    const bcat__approximation *approximation = &t->a->fit->approximation;
    if (approximation->sampled < approximation->rows)
        bcat__say(t,
                  "Each gradient used %s of the %s rows and a summary of the rest. At %s draws, "
                  "that erred in the log-density by at most %.2g.",
                  bcat__figure(t, approximation->sampled), bcat__figure(t, approximation->rows),
                  bcat__figure(t, approximation->checked), approximation->largest_error);
}
