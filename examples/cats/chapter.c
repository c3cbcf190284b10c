#include "chapter.h"

#include "../common/folder.h"
#include "../common/plots.h"
#include "../common/results.h"
#include "../common/sections.h"
#include "simulated.h"

#include <math.h>

/* The chapter's priors, p ~ Beta(1, 10) and lambda ~ Exponential(10), are both worth this. */
enum { PRIOR_EVENTS = 1, PRIOR_DAYS = 10 };

bcat_roles *cat_roles(void)
{
    bcat_roles *roles;
    must(bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &err));
    must(bcat_roles_set_group(roles, "color", "Black", &err));
    return roles;
}

bcat_analysis *analyse_cats(const settings *run, const bcat_table *cats, bcat_roles *roles,
                            bcat_coding coding, bcat_model_options *options)
{
    bcat_dataset *data;
    bcat_analysis *a;
    must(bcat_dataset_new(cats, roles, &data, &err));
    bcat_fit *fit = fit_model(run, data, coding, options);
    must(bcat_analysis_new(fit, run->seed, run->control, &a, &err));
    must(bcat_analysis_set_horizon(a, HORIZON, &err));
    bcat_fit_free(fit);
    bcat_dataset_free(data);
    bcat_model_options_free(options);
    bcat_roles_free(roles);
    return a;
}

const char *group_name(bcat_analysis *a, size_t group)
{
    return text(result(a, "groups"), "group", group);
}

const bcat_table *answer(bcat_analysis *a, const char *table, size_t group, const char *quantity,
                         double at, bool difference)
{
    return rows_of(a, where_number(where(result(a, table), "quantity", quantity), "at", at),
                   group_name(a, group), difference);
}

static bcat_analysis *fit_coding(const settings *run, const bcat_table *cats, bcat_coding coding)
{
    bcat_model_options *options;
    must(bcat_model_options_new(&options, &err));
    if (coding != BCAT_CODING_BETA_GEOMETRIC)
        must(bcat_model_options_set_prior(options, BCAT_PRIOR_RATE, nullptr, PRIOR_EVENTS,
                                          PRIOR_DAYS, &err));
    return analyse_cats(run, cats, cat_roles(), coding, options);
}

/* Fits simulated cats, and adds a row per group. */
static void add_recovery(grid *g, const settings *run, const bcat_table *cats, const char *label,
                         bcat_coding coding, const double truth[2])
{
    bcat_analysis *a = fit_coding(run, cats, coding);
    const bcat_table *p = result(a, "summary");
    for (size_t group = 0; group < 2; group++)
        ADD_ROW(
            g, format("%s%s", label, group_name(a, group)), format("%.2f", truth[group]),
            format("%.4f (%.4f to %.4f)", number(p, "mean", group), number(p, "q5", group),
                   number(p, "q95", group)),
            format("%.1f", 1 / truth[group]),
            format("%.1f", number(answer(a, "waits", group, "mean", INFINITY, false), "mean", 0)));
    bcat_analysis_free(a);
}

static void recover_the_truth(report *r)
{
    const double truth[] = {0.10, 0.15};
    heading(r, "1. Does the model recover a known truth?");
    say(r, "1,000 simulated cats each have a chance p of adoption every day, and all are adopted. "
           "In brackets are 90%% intervals.");
    grid g = {};
    ADD_ROW(&g, "cats", "true p", "estimated p", "true wait", "estimated wait");
    add_recovery(&g, r->run, simple_cats(r->run, truth[0], truth[1], INFINITY), "",
                 BCAT_CODING_GEOMETRIC, truth);
    show_grid(r, &g);
}

static void ignore_censoring(report *r)
{
    const double truth[] = {0.01, 0.02};
    heading(r, "2. What does ignoring censoring cost?");
    say(r, "Now observation ends after 50 days. Leaving out the cats that are still waiting makes "
           "the waits look far shorter than they are.");
    const bcat_table *cats = simple_cats(r->run, truth[0], truth[1], 50);
    grid g = {};
    ADD_ROW(&g, "cats", "true p", "estimated p", "true wait", "estimated wait");
    add_recovery(&g, r->run, cats, "adopted only, ", BCAT_CODING_OBSERVED, truth);
    add_recovery(&g, r->run, cats, "all, ", BCAT_CODING_GEOMETRIC, truth);
    show_grid(r, &g);
}

/* The mean of the conjugate posterior: a beta for a chance, a gamma for a rate. */
static double closed_form(bcat_analysis *a, bcat_coding coding, size_t group)
{
    const bcat_table *groups = result(a, "groups");
    double days =
        number(groups, coding == BCAT_CODING_OBSERVED ? "event_exposure" : "exposure", group);
    return (PRIOR_EVENTS + number(groups, "events", group)) /
           (PRIOR_DAYS + days + (coding == BCAT_CODING_POISSON ? 0 : PRIOR_EVENTS));
}

static void add_coding(grid *g, const char *name, bcat_analysis *a, bcat_coding coding,
                       const char *agreement)
{
    const char *cells[GRID_COLUMNS] = {name, [5] = agreement};
    for (size_t group = 0; group < 2; group++) {
        cells[1 + 2 * group] = format("%.5f", number(result(a, "summary"), "mean", group));
        cells[2 + 2 * group] = format("%.5f", closed_form(a, coding, group));
    }
    add_row(g, cells);
}

static void compare_codings(report *r, const bcat_table *cats, bcat_analysis *geometric)
{
    static const struct {
        const char *name;
        bcat_coding coding;
    } others[] = {{"imputation", BCAT_CODING_IMPUTATION},
                  {"imputation, pinned", BCAT_CODING_IMPUTATION_PINNED},
                  {"Poisson", BCAT_CODING_POISSON},
                  {"adopted only (wrong)", BCAT_CODING_OBSERVED}};
    heading(r, "4. Do the codings of censoring agree?");
    say(r, "The chance of adoption a day: each posterior mean beside its closed form.");
    grid g = {};
    ADD_ROW(&g, "coding", "Black", "exact", "other", "exact", "agrees with geometric");
    add_coding(&g, "geometric", geometric, BCAT_CODING_GEOMETRIC, nullptr);
    for (size_t i = 0; i < COUNT(others); i++) {
        settings run = *r->run;
        run.seed += i + 1; /* Agreement is judged between independent draws. */
        bcat_analysis *a = fit_coding(&run, cats, others[i].coding);
        bool agree;
        must(bcat_agreement_check(draws_of(geometric), draws_of(a), run.control, &agree, nullptr,
                                  &err));
        add_coding(&g, others[i].name, a, others[i].coding, agree ? "yes" : "no");
        bcat_analysis_free(a);
    }
    show_grid(r, &g);
}

static void split_by_date(report *r, bcat_analysis *geometric)
{
    bcat_split *split;
    bcat_table *scores;
    show_task("Splitting by date");
    if (extra("split by date", bcat_split_new(fit_of(geometric), "date_in", 2, r->run->seed,
                                              r->run->control, &split, &err))) {
        must(bcat_split_scores(split, &scores, &err));
        write_table("chapter/split", keep(scores));
        say(r,
            "Fitting the earlier and the later half of the intakes apart changes elpd_loo by %.0f "
            "\u00B1 %.0f.",
            number(scores, "separate_diff", 2), number(scores, "separate_se", 2));
    }
    bcat_split_free(split);
}

static void check_the_model(report *r, const bcat_table *cats, bcat_analysis *geometric)
{
    heading(r, "6. Does a constant chance fit?");
    tell(r, geometric, "checks", nullptr);
    plot_curves(r, geometric, false);
    plot_hazard(r, geometric);
    plot_predictive(r, geometric, "predictive_1000", "Samples of 1,000 cats");
    plot_predictive(r, geometric, "predictive_100", "Samples of 100 cats");

    bcat_analysis *varied = fit_coding(r->run, cats, BCAT_CODING_BETA_GEOMETRIC);
    must(bcat_analysis_add_fit(varied, fit_of(geometric), &err));
    const bcat_table *scores;
    if (extra("comparison", bcat_analysis_table(varied, "loo", &scores, &err))) {
        say(r, "In the beta-geometric model, each cat has a chance of its own:");
        write_table("chapter/loo", scores);
        tell(r, varied, "prediction", nullptr);
    }
    bcat_analysis_free(varied);
    if (has_column(cats, "date_in"))
        split_by_date(r, geometric);
}

bcat_analysis *walk_the_chapter(report *r, const bcat_table *cats)
{
    /* First, so that a bad file is refused before anything is said. */
    bcat_analysis *geometric = fit_coding(r->run, cats, BCAT_CODING_GEOMETRIC);
    if (!group_name(geometric, 1))
        die("every cat is black, so there are none to compare them with");
    write_results(r->run, geometric, "chapter/");

    recover_the_truth(r);
    ignore_censoring(r);

    heading(r,
            r->run->file ? "3. The real cats" : "3. A simulated shelter, since no file was given");
    say(r, "The chapter takes adoption as the event, and every other outcome as censoring.");
    tell(r, geometric, "data", nullptr);
    tell(r, geometric, "sampler", nullptr);

    compare_codings(r, cats, geometric);

    heading(r, "5. The waits, by the chapter's model");
    say(r, "Days until adoption, in a shelter where no cat ever leaves in another way.");
    tell(r, geometric, "waits", nullptr);

    r->prefix = "chapter/";
    check_the_model(r, cats, geometric);
    r->prefix = "";
    return geometric;
}
