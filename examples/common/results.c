#include "results.h"

#include "folder.h"

#include <string.h>

/* Unless all are asked for, the draws that are written hold at most this many values. */
enum { MOST_VALUES = 1200000, FEWEST_DRAWS = 100 };

bcat_fit *fit_model(const settings *run, const bcat_dataset *data, bcat_coding coding,
                    bcat_model_options *options)
{
    bcat_model *model;
    bcat_fit *fit;
    show_task("Fitting");
    if (run->draws)
        must(bcat_model_options_set_length(options, run->draws, &err));
    must(bcat_model_new(data, coding, options, &model, &err));
    must(bcat_fit_sample(model, run->seed, run->control, &fit, &err));
    bcat_model_free(model);
    return fit;
}

const bcat_table *result(bcat_analysis *a, const char *name)
{
    const bcat_table *table;
    return bcat_analysis_table(a, name, &table, nullptr) == BCAT_OK ? table : nullptr;
}

const char *asked(bcat_analysis *a, const char *column)
{
    const bcat_table *question;
    must(bcat_analysis_table(a, "question", &question, &err));
    return text(question, column, 0);
}

const bcat_fit *fit_of(bcat_analysis *a)
{
    const bcat_fit *fit;
    must(bcat_analysis_fit(a, &fit, &err));
    return fit;
}

const bcat_draws *draws_of(bcat_analysis *a)
{
    return bcat_fit_draws(fit_of(a));
}

const bcat_table *rows_of(bcat_analysis *a, const bcat_table *table, const char *group,
                          bool difference)
{
    const bcat_table *rows = where(table, "group", group);
    if (has_column(rows, "versus")) {
        const char *versus = nullptr;
        for (size_t row = 0; difference && !versus && row < bcat_table_rows(rows); row++)
            versus = text(rows, "versus", row);
        rows = difference && !versus ? nullptr : where(rows, "versus", versus);
    }
    const bcat_table *of_event =
        has_column(rows, "cause") ? where(rows, "cause", asked(a, "event")) : nullptr;
    return bcat_table_rows(of_event) > 0 ? of_event : rows;
}

static const char *draws_name(const char *prefix, size_t chain, const char *ending)
{
    return format("%sdraws_%zu%s", prefix, chain + 1, ending);
}

void expect_results(const char *prefix)
{
    for (size_t i = 0; bcat_analysis_table_name(i); i++)
        expect_output(format("%s%s.csv", prefix, bcat_analysis_table_name(i)));
    expect_output(draws_name(prefix, 0, ".csv"));
    expect_output(format("%slabels.csv", prefix));
    expect_output(format("%sfit.bcat", prefix));
}

static void write_fit(const settings *run, const bcat_fit *whole, const char *prefix)
{
    const bcat_draws *draws = bcat_fit_draws(whole);
    size_t all = bcat_draws_chains(draws) * bcat_draws_length(draws);
    size_t most = MOST_VALUES / bcat_draws_variables(draws);
    most = most < FEWEST_DRAWS ? FEWEST_DRAWS : most;
    bcat_fit *thinned = nullptr;
    if (!run->all_draws && most < all) {
        must(bcat_fit_thin(whole, most, &thinned, &err));
        draws = bcat_fit_draws(thinned);
        warning("the model is large, so its files hold %zu of the %zu draws; --all-draws writes "
                "them all",
                bcat_draws_chains(draws) * bcat_draws_length(draws), all);
    }
    must(bcat_fit_save(thinned ? thinned : whole, output_path(format("%sfit.bcat", prefix)), &err));
    for (size_t chain = 0; chain < bcat_draws_chains(draws); chain++) {
        const char *csv = draws_name(prefix, chain, ".csv");
        must(bcat_draws_write_stan_csv(draws, chain, output_path(csv), &err));
        must(bcat_draws_write_stan_config(
            draws, chain, csv, output_path(draws_name(prefix, chain, "_config.json")), &err));
    }
    bcat_table *labels;
    must(bcat_draws_stan_labels(draws, &labels, &err));
    must(bcat_table_write_csv(labels, output_path(format("%slabels.csv", prefix)), &err));
    bcat_table_free(labels);
    bcat_fit_free(thinned);
}

void write_results(const settings *run, bcat_analysis *a, const char *prefix)
{
    show_task("Comparing");
    const bcat_fit *fit = fit_of(a);
    for (size_t i = 0; bcat_analysis_table_name(i); i++) {
        const char *name = bcat_analysis_table_name(i);
        const bcat_table *table;
        if (!run->refits && (strstr(name, "validation") || strcmp(name, "calibration") == 0 ||
                             strcmp(name, "effects_over_time") == 0))
            continue;
        show_task(format("Making %s.csv", name));
        if (extra(format("%s%s.csv", prefix, name), bcat_analysis_table(a, name, &table, &err)))
            write_table(format("%s%s", prefix, name), table);
    }
    show_task("Writing the fit");
    write_fit(run, fit, prefix);
}
