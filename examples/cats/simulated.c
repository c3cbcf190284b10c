#include "simulated.h"

#include "../common/cells.h"

#include <math.h>

enum { SIMPLE_CATS = 1000, SHELTER_CATS = 10000, FIRST_INTAKE = 16071 /* 2014-01-01 */ };

/* Every `period`-th cat is black. */
static bcat_table *coloured_cats(size_t count, size_t period, double black, double other)
{
    const char **colours = take(count, sizeof *colours);
    double *chances = take(count, sizeof *chances);
    for (size_t cat = 0; cat < count; cat++) {
        colours[cat] = cat % period == 0 ? "Black" : "Tabby";
        chances[cat] = cat % period == 0 ? black : other;
    }
    bcat_table *cats;
    must(bcat_table_new(count, &cats, &err));
    must(bcat_table_add_text(cats, "color", colours, &err));
    must(bcat_table_add_numbers(cats, "adoption", chances, &err));
    keep(cats);
    return cats;
}

static const bcat_table *simulate(const settings *run, bcat_simulator *simulator)
{
    bcat_table *cats;
    show_task("Simulating");
    must(bcat_simulator_run(simulator, run->seed, run->control, &cats, &err));
    bcat_simulator_free(simulator);
    must(bcat_table_add_column(cats, "days_to_event", cats, column_of(cats, "time"), &err));
    must(bcat_table_add_column(cats, "out_event", cats, column_of(cats, "outcome"), &err));
    return keep(cats);
}

const bcat_table *simple_cats(const settings *run, double black, double other, double limit)
{
    bcat_simulator *simulator;
    must(bcat_simulator_new(coloured_cats(SIMPLE_CATS, 2, black, other), BCAT_CLOCK_DAYS, 0,
                            nullptr, &simulator, &err));
    must(bcat_simulator_add_outcome(simulator, "Adoption", "adoption", &err));
    must(bcat_simulator_set_censoring(simulator, limit, 0, &err));
    return simulate(run, simulator);
}

const bcat_table *shelter_cats(const settings *run)
{
    bcat_table *cats = coloured_cats(SHELTER_CATS, 5, 0.02, 0.025);
    double *ages = take(SHELTER_CATS, sizeof *ages), *dates = take(SHELTER_CATS, sizeof *dates);
    double *transfers = take(SHELTER_CATS, sizeof *transfers);
    const char **intakes = take(SHELTER_CATS, sizeof *intakes);
    /* Periods with no common factor keep the columns unrelated. */
    for (size_t cat = 0; cat < SHELTER_CATS; cat++) {
        ages[cat] = ceil(pow(1.24, (double)(cat % 23)));
        intakes[cat] = cat % 3 == 0 ? "Owner Surrender" : "Stray";
        dates[cat] = FIRST_INTAKE + floor((double)cat / 7);
        transfers[cat] = 0.008;
    }
    must(bcat_table_add_numbers(cats, "intake_age", ages, &err));
    must(bcat_table_add_text(cats, "in_event", intakes, &err));
    must(bcat_table_add_dates(cats, "date_in", dates, &err));
    must(bcat_table_add_numbers(cats, "transfer", transfers, &err));

    bcat_simulator *simulator;
    must(bcat_simulator_new(cats, BCAT_CLOCK_DAYS, 2, (double[]){3, 7}, &simulator, &err));
    must(bcat_simulator_add_outcome(simulator, "Adoption", "adoption", &err));
    must(bcat_simulator_add_outcome(simulator, "Transfer", "transfer", &err));
    must(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 3,
                                   (double[]){-2, 0.7, 0}, &err));
    must(bcat_simulator_add_effect(simulator, "Transfer", nullptr, nullptr, 3,
                                   (double[]){2, 1.2, 0}, &err));
    must(bcat_simulator_add_effect(simulator, "Adoption", "intake_age", nullptr, 1,
                                   (double[]){-0.008}, &err));
    must(bcat_simulator_add_effect(simulator, "Adoption", "in_event", "Owner Surrender", 1,
                                   (double[]){0.3}, &err));
    must(bcat_simulator_set_censoring(simulator, INFINITY, 0.001, &err));
    return simulate(run, simulator);
}
