#include "chapter.h"

#include "../common/folder.h"
#include "../common/plots.h"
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

static analysis fit_coding(const settings *run, const bcat_table *cats, const char *name,
                           bcat_coding coding, double horizon)
{
    analysis a = {.run = run,
                  .name = name,
                  .prefix = "chapter/",
                  .unit = "days",
                  .by = "color",
                  .horizon = horizon};
    bcat_roles *roles = cat_roles();
    bcat_model_options *options;
    must(bcat_model_options_new(&options, &err));
    if (coding != BCAT_CODING_BETA_GEOMETRIC)
        must(bcat_model_options_set_prior(options, BCAT_PRIOR_RATE, NULL, PRIOR_EVENTS, PRIOR_DAYS,
                                          &err));
    fit_model(&a, cats, roles, coding, options);
    bcat_model_options_free(options);
    bcat_roles_free(roles);
    return a;
}

/* Fits simulated cats, and adds a row per group. */
static void add_recovery(grid *g, const settings *run, const bcat_table *cats, const char *label,
                         bcat_coding coding, const double truth[2])
{
    analysis a = fit_coding(run, cats, label, coding, 0);
    find_waits(&a);
    for (size_t group = 0; group < 2; group++) {
        const char *name = text(a.tables[GROUPS], "group", group);
        const bcat_table *wait = answer(&a, a.tables[WAITS], name, "mean", INFINITY, false);
        ADD_ROW(g, format("%s%s", label, name), format("%.2f", truth[group]),
                with_interval(a.tables[SUMMARY], group, 1), figure_of(1 / truth[group]),
                estimate_of(wait, 0, 1));
    }
    release_analysis(&a);
}

static void recover_the_truth(report *r)
{
    const double truth[] = {0.10, 0.15};
    heading(r, "1. Does the model recover a known truth?");
    say(r, "1,000 simulated cats each have a chance p of adoption every day, and all are adopted. "
           "In brackets are 90%% intervals.");
    grid g = {0};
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
    grid g = {0};
    ADD_ROW(&g, "cats", "true p", "estimated p", "true wait", "estimated wait");
    add_recovery(&g, r->run, cats, "adopted only, ", BCAT_CODING_OBSERVED, truth);
    add_recovery(&g, r->run, cats, "all, ", BCAT_CODING_GEOMETRIC, truth);
    show_grid(r, &g);
}

/* The mean of the conjugate posterior: a beta for a chance, a gamma for a rate. */
static double closed_form(const analysis *a, bcat_coding coding, size_t group)
{
    const bcat_table *groups = a->tables[GROUPS];
    double days =
        number(groups, coding == BCAT_CODING_OBSERVED ? "event_exposure" : "exposure", group);
    return (PRIOR_EVENTS + number(groups, "events", group)) /
           (PRIOR_DAYS + days + (coding == BCAT_CODING_POISSON ? 0 : PRIOR_EVENTS));
}

static void add_coding(grid *g, const analysis *a, bcat_coding coding, const analysis *geometric)
{
    bool agree = false;
    if (a != geometric)
        must(bcat_agreement_check(bcat_fit_draws(geometric->fit), bcat_fit_draws(a->fit),
                                  a->run->control, &agree, NULL, &err));
    const char *cells[GRID_COLUMNS] = {a->name, [5] = agree ? "yes" : "no"};
    for (size_t group = 0; group < 2; group++) {
        cells[1 + 2 * group] = format("%.5f", number(a->tables[SUMMARY], "mean", group));
        cells[2 + 2 * group] = format("%.5f", closed_form(a, coding, group));
    }
    if (a == geometric)
        cells[5] = NULL;
    add_row(g, cells);
}

static void compare_codings(report *r, const bcat_table *cats, const analysis *geometric)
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
    grid g = {0};
    ADD_ROW(&g, "coding", "Black", "exact", "other", "exact", "agrees with geometric");
    add_coding(&g, geometric, BCAT_CODING_GEOMETRIC, geometric);
    for (size_t i = 0; i < COUNT(others); i++) {
        settings run = *r->run;
        run.seed += i + 1; /* Agreement is judged between independent draws. */
        analysis a = fit_coding(&run, cats, others[i].name, others[i].coding, geometric->horizon);
        add_coding(&g, &a, others[i].coding, geometric);
        release_analysis(&a);
    }
    show_grid(r, &g);
}

static void split_by_date(report *r, const analysis *geometric)
{
    bcat_split *split;
    bcat_table *scores;
    show_task("Splitting by date");
    if (extra("split by date", bcat_split_new(geometric->fit, "date_in", 2, r->run->seed,
                                              r->run->control, &split, &err))) {
        must(bcat_split_scores(split, &scores, &err));
        write_table("chapter/split", keep(scores));
        say(r,
            "Fitting the earlier and the later half of the intakes apart changes elpd_loo by %s "
            "\u00B1 %s.",
            figure_of(number(scores, "separate_diff", 2)),
            figure_of(number(scores, "separate_se", 2)));
    }
    bcat_split_free(split);
}

static void check_the_model(report *r, const bcat_table *cats, const analysis *geometric)
{
    heading(r, "6. Does a constant chance fit?");
    tell_verdict(r, geometric);
    plot_curves(r, geometric, false);
    plot_hazard(r, geometric, false);
    plot_predictive(r, geometric, PREDICTIVE_1000, "Samples of 1,000 cats");
    plot_predictive(r, geometric, PREDICTIVE_100, "Samples of 100 cats");

    analysis varied = fit_coding(r->run, cats, "each cat its own chance",
                                 BCAT_CODING_BETA_GEOMETRIC, geometric->horizon);
    score_model(&varied);
    bcat_table *scores;
    if (geometric->loo && varied.loo &&
        extra("comparison",
              bcat_loo_compare(2, (const char *[]){geometric->name, varied.name},
                               (const bcat_loo *[]){geometric->loo, varied.loo}, &scores, &err))) {
        write_table("chapter/loo", keep(scores));
        tell_loo(r, scores);
    }
    release_analysis(&varied);
    if (has_column(cats, "date_in"))
        split_by_date(r, geometric);
}

analysis walk_the_chapter(report *r, const bcat_table *cats, double horizon)
{
    /* First, so that a bad file is refused before anything is said. */
    analysis geometric = fit_coding(r->run, cats, "geometric", BCAT_CODING_GEOMETRIC, horizon);
    if (bcat_table_rows(geometric.tables[GROUPS]) < 2)
        die("every cat is black, so there are none to compare them with");
    complete_analysis(&geometric);

    recover_the_truth(r);
    ignore_censoring(r);

    heading(r,
            r->run->file ? "3. The real cats" : "3. A simulated shelter, since no file was given");
    say(r, "The chapter takes adoption as the event, and every other outcome as censoring.");
    tell_data(r, &geometric);
    tell_sampler(r, &geometric);

    compare_codings(r, cats, &geometric);

    heading(r, "5. The waits, by the chapter's model");
    say(r, "Days until adoption, in a shelter where no cat ever leaves in another way.");
    tell_waits(r, &geometric, WAITS);

    check_the_model(r, cats, &geometric);
    return geometric;
}
