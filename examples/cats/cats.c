/* Do black cats wait longer to be adopted? Walks through chapter 22 of Bayesian Workflow, and then
 * asks again with a model of how a shelter really works. */
#include "../common/folder.h"
#include "../common/plots.h"
#include "../common/results.h"
#include "../common/sections.h"
#include "chapter.h"
#include "simulated.h"

#include <math.h>
#include <string.h>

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

/* Sets `words` to the covariates that the file has, or to NULL. */
static bcat_analysis *fit_realistic(const settings *run, const bcat_table *cats, const char **words)
{
    static const char *const covariates[][2] = {{"intake_age", "age"}, {"in_event", "intake type"}};
    bcat_roles *roles = cat_roles();
    let_outcomes_compete(roles, cats);
    *words = nullptr;
    for (size_t i = 0; i < COUNT(covariates); i++)
        if (has_column(cats, covariates[i][0])) {
            must(bcat_roles_add_covariate(roles, covariates[i][0], nullptr, &err));
            *words = *words ? format("%s and %s", *words, covariates[i][1]) : covariates[i][1];
        }
    bcat_model_options *options;
    must(bcat_model_options_new(&options, &err));
    must(bcat_model_options_choose_breaks(options, &err));
    must(bcat_model_options_add_changing(options, "color", &err));
    return analyse_cats(run, cats, roles, BCAT_CODING_GEOMETRIC, options);
}

/* Black minus other at the horizon, adjusted if the model can, with its 90% interval. */
typedef struct gap {
    double mean, low, high;
} gap;

static gap black_gap(bcat_analysis *a, const char *quantity)
{
    const char *table = result(a, "contrast") ? "contrast" : "waits";
    const bcat_table *row = answer(a, table, 0, quantity, HORIZON, true);
    if (row)
        return (gap){number(row, "mean", 0), number(row, "q5", 0), number(row, "q95", 0)};
    row = answer(a, table, 1, quantity, HORIZON, true);
    return (gap){-number(row, "mean", 0), -number(row, "q95", 0), -number(row, "q5", 0)};
}

/* 1 if black cats clearly have more, -1 if clearly less, else 0. */
static int direction(gap g)
{
    return (g.low > 0) - (g.high < 0);
}

static const char *gap_words(gap g, double scale, const char *more, const char *less)
{
    g = g.mean < 0 ? (gap){g.mean, -g.high, -g.low} : g;
    return format("%.1f %s (90%% interval %.1f to %.1f)", scale * fabs(g.mean),
                  g.mean < 0 ? less : more, scale * g.low, scale * g.high);
}

static double adopted(bcat_analysis *a, size_t group)
{
    return 100 * number(answer(a, "waits", group, "incidence", HORIZON, false), "mean", 0);
}

static void tell_what_survives(report *r, bcat_analysis *chapter, bcat_analysis *realistic)
{
    heading(r, "8. Which of the chapter's conclusions survive?");
    static const char *const claims[] = {"Black cats are adopted later",
                                         "Colour makes no clear difference",
                                         "Black cats are adopted sooner"};
    gap before = black_gap(chapter, "incidence"), after = black_gap(realistic, "incidence");
    say(r, "%s: this %s. In the realistic model their chance of adoption by day %d is %s.",
        claims[direction(before) + 1],
        direction(before) == direction(after) ? "survives" : "does not survive", HORIZON,
        gap_words(after, 100, "points higher", "points lower"));
    const bcat_table *verdict = result(chapter, "verdict");
    if (verdict)
        say(r, "The chance of adoption is the same every day: this %s its predictive check.",
            bcat_table_rows(where_number(verdict, "misfit", 1)) ? "does not survive" : "survives");
    if (result(realistic, "km_incidence"))
        say(r,
            "The chapter's curve is no share of cats adopted. It reaches %.1f%% for black cats by "
            "day "
            "%d, in a shelter that no cat leaves in another way. With the other outcomes, %.1f%% "
            "are "
            "adopted.",
            adopted(chapter, 0), HORIZON, adopted(realistic, 0));
}

static void tell_the_answer(report *r, bcat_analysis *a, const char *covariates)
{
    static const char *const verdicts[] = {"No", "Not clearly", "Yes"};
    gap stay = black_gap(a, "mean");
    announce(
        r,
        "%s. %s black cat stays %s than another over its first %d days. By then %.1f%% of black "
        "cats are adopted, and %.1f%% of the others.",
        verdicts[direction(stay) + 1], covariates ? format("At the same %s, a", covariates) : "A",
        gap_words(stay, 1, "days longer", "days less"), HORIZON, adopted(a, 0), adopted(a, 1));
    if (!r->run->file)
        caution(r, "These cats are simulated.");
    tell(r, a, "doubts", nullptr);
}

int main(int count, char **arguments)
{
    settings run =
        parse_arguments(count, arguments, USAGE, (struct option[]){{}}, nullptr, nullptr);
    report r;
    open_folder(run.folder, run.file);
    report_open(&r, &run);
    expect_results("");
    expect_results("chapter/");
    const bcat_table *cats = run.file ? read_input(&run) : shelter_cats(&run);
    r.part = BACKGROUND;
    r.printing = true;
    bcat_analysis *chapter = walk_the_chapter(&r, cats);

    const char *covariates;
    bcat_analysis *realistic = fit_realistic(&run, cats, &covariates);
    write_results(&run, realistic, "");
    heading(&r, "7. A realistic model");
    say(&r,
        "The chance of each outcome changes with the days waited%s, as does the effect of colour, "
        "and the other outcomes compete with adoption. A wait is now the stay in the shelter, "
        "however it ends.",
        covariates ? format(" and with the cat's %s", covariates) : "");
    static const char *const topics[] = {"waits", "comparisons", "sampler", "checks"};
    for (size_t i = 0; i < COUNT(topics); i++)
        tell(&r, realistic, topics[i], nullptr);
    tell_what_survives(&r, chapter, realistic);

    /* The terminal ends with the answer, and the page opens with it. */
    printf("\nDo black cats wait longer?\n");
    r.part = OPENING;
    tell_the_answer(&r, realistic, covariates);
    r.printing = false;
    plot_answer(&r, realistic);
    say(&r,
        "This comes from a model with competing outcomes and changing chances. The numbered steps "
        "further down lead to it from the simplest model, as in chapter 22 of Bayesian Workflow.");
    tell_findings(&r, realistic);
    report_close(&r, "Do black cats wait longer?",
                 run.file ? format("The cats of %s.", file_name(run.file)) : "Simulated cats.");
    bcat_analysis_free(chapter);
    bcat_analysis_free(realistic);
    return finish(&run);
}
