/* Do black cats wait longer to be adopted? Walks through chapter 22 of Bayesian Workflow, and then
 * asks again with a model of how a shelter really works. */
#include "../common/folder.h"
#include "../common/plots.h"
#include "chapter.h"
#include "simulated.h"

#include <math.h>
#include <string.h>

enum { HORIZON = 90 };

static const char USAGE[] =
    "Usage: cats [FILE] [FLAG...]\n"
    "Asks whether black cats wait longer to be adopted. FILE is the Austin Animal Center's\n"
    "austin_cats.csv, or one with its columns days_to_event, out_event and color, and if\n"
    "possible intake_age, in_event and date_in. Without a file, the cats are simulated.\n";

/* Every outcome competes with adoption, except that a cat marked Censored is still waiting. */
static void let_outcomes_compete(bcat_roles *roles, const bcat_table *cats)
{
    size_t column = column_of(cats, "out_event"), levels = bcat_table_levels(cats, column);
    for (size_t level = 0; level < levels; level++)
        if (strcasecmp(bcat_table_level(cats, column, level), "Censored") == 0) {
            must(bcat_roles_set_censored(roles, "Censored", &err));
            return;
        }
    for (size_t level = 0; level < levels; level++)
        if (strcasecmp(bcat_table_level(cats, column, level), "Adoption") != 0)
            must(bcat_roles_add_cause(roles, bcat_table_level(cats, column, level), &err));
}

/* Returns the covariates that the file has, in words. */
static const char *fit_realistic(analysis *a, const bcat_table *cats)
{
    static const char *const covariates[][2] = {{"intake_age", "age"}, {"in_event", "intake type"}};
    const char *words = NULL;
    bcat_roles *roles = cat_roles();
    let_outcomes_compete(roles, cats);
    for (size_t i = 0; i < COUNT(covariates); i++)
        if (has_column(cats, covariates[i][0])) {
            must(bcat_roles_add_covariate(roles, covariates[i][0], NULL, &err));
            words = words ? format("%s and %s", words, covariates[i][1]) : covariates[i][1];
        }
    a->has_covariates = words != NULL;
    bcat_model_options *options;
    must(bcat_model_options_new(&options, &err));
    must(bcat_model_options_choose_breaks(options, &err));
    must(bcat_model_options_add_changing(options, "color", &err));
    fit_model(a, cats, roles, BCAT_CODING_GEOMETRIC, options);
    bcat_model_options_free(options);
    bcat_roles_free(roles);
    return words;
}

static const char *black_name(const analysis *a)
{
    return text(a->tables[GROUPS], "group", 0);
}

/* Black minus other, whichever of them the library took as the reference. */
static const bcat_table *black_gap(const analysis *a, result which, const char *quantity,
                                   double *sign)
{
    const bcat_table *gap = answer(a, a->tables[which], black_name(a), quantity, HORIZON, true);
    *sign = gap ? 1 : -1;
    return gap ? gap
               : answer(a, a->tables[which], text(a->tables[GROUPS], "group", 1), quantity, HORIZON,
                        true);
}

/* 1 if black cats clearly have more of the quantity, -1 if clearly less, else 0. */
static int direction(const analysis *a, result which, const char *quantity)
{
    double sign;
    const bcat_table *gap = black_gap(a, which, quantity, &sign);
    return is_clear(gap) ? (int)copysign(1, sign * number(gap, "mean", 0)) : 0;
}

static const char *gap_in(const analysis *a, result which, const char *quantity, double scale,
                          const char *unit, const char *more, const char *less)
{
    double sign;
    const bcat_table *gap = black_gap(a, which, quantity, &sign);
    return change_of(gap, sign * scale, unit, more, less);
}

static double adopted(const analysis *a, size_t group)
{
    const char *name = text(a->tables[GROUPS], "group", group);
    return number(answer(a, a->tables[WAITS], name, "incidence", HORIZON, false), "mean", 0);
}

static result fairest(const analysis *a)
{
    return a->tables[CONTRAST] ? CONTRAST : WAITS;
}

static void tell_what_survives(report *r, const analysis *chapter, const analysis *realistic)
{
    heading(r, "8. Which of the chapter's conclusions survive?");
    static const char *const claims[] = {"Black cats are adopted sooner",
                                         "Colour makes no clear difference",
                                         "Black cats are adopted later"};
    int before = -direction(chapter, WAITS, "incidence");
    int after = -direction(realistic, fairest(realistic), "incidence");
    say(r, "%s: this %s. In the realistic model their chance of adoption by day %d is %s.",
        claims[before + 1], before == after ? "survives" : "does not survive", HORIZON,
        gap_in(realistic, fairest(realistic), "incidence", 100, "points", "higher", "lower"));
    if (chapter->tables[VERDICT])
        say(r, "The chance of adoption is the same every day: this %s its predictive check.",
            chapter->fits ? "survives" : "does not survive");
    if (realistic->competing)
        say(r,
            "The chapter's curve is no share of cats adopted. It reaches %s for black cats by day "
            "%d, in a shelter that no cat leaves in another way. With the other outcomes, %s are "
            "adopted.",
            percent_of(adopted(chapter, 0)), HORIZON, percent_of(adopted(realistic, 0)));
}

static void tell_the_answer(report *r, const analysis *a, const char *covariates)
{
    static const char *const verdicts[] = {"No", "Not clearly", "Yes"};
    result which = fairest(a);
    announce(r,
             "%s. %s black cat stays %s than another over its first %d days. By then %s of black "
             "cats are adopted, and %s of the others.",
             verdicts[direction(a, which, "mean") + 1],
             which == CONTRAST ? format("At the same %s, a", covariates) : "A",
             gap_in(a, which, "mean", 1, "days", "longer", "less"), HORIZON,
             percent_of(adopted(a, 0)), percent_of(adopted(a, 1)));
    if (!r->run->file)
        caution(r, "These cats are simulated.");
    tell_doubts(r, a);
}

int main(int count, char **arguments)
{
    settings run = parse_arguments(count, arguments, USAGE, (struct option[]){{0}}, NULL, NULL);
    report r;
    open_folder(run.folder, run.file);
    report_open(&r, &run);
    expect_results("");
    expect_results("chapter/");
    const bcat_table *cats = run.file ? read_input(&run) : shelter_cats(&run);
    r.part = BACKGROUND;
    r.printing = true;
    analysis chapter = walk_the_chapter(&r, cats, HORIZON);

    analysis realistic = {.run = &run,
                          .name = "realistic",
                          .prefix = "",
                          .unit = "days",
                          .by = "color",
                          .horizon = HORIZON};
    const char *covariates = fit_realistic(&realistic, cats);
    complete_analysis(&realistic);
    heading(&r, "7. A realistic model");
    say(&r,
        "The chance of each outcome changes with the days waited%s, as does the effect of colour, "
        "and the other outcomes compete "
        "with adoption. A wait is now the stay in the shelter, however it ends.",
        covariates ? format(" and with the cat's %s", covariates) : "");
    tell_waits(&r, &realistic, WAITS);
    if (realistic.tables[APC_WAIT]) {
        say(&r, "What each input changes, with the others as they are:");
        tell_apc(&r, &realistic);
    }
    tell_sampler(&r, &realistic);
    tell_verdict(&r, &realistic);
    tell_what_survives(&r, &chapter, &realistic);

    /* The terminal ends with the answer, and the page opens with it. */
    printf("\nDo black cats wait longer?\n");
    r.part = OPENING;
    tell_the_answer(&r, &realistic, covariates);
    r.printing = false;
    plot_curves(&r, &realistic, true);
    say(&r,
        "This comes from a model with competing outcomes and changing chances. The numbered steps "
        "further down lead to it from the simplest model, as in chapter 22 of Bayesian Workflow.");
    tell_findings(&r, &realistic);
    report_close(&r, "Do black cats wait longer?",
                 run.file ? format("The cats of %s.", basename(run.file)) : "Simulated cats.");
    release_analysis(&chapter);
    release_analysis(&realistic);
    return finish(&run);
}
