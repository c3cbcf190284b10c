/* Usage: pieces FILE BREAKS MODEL. Fits the Austin cats with that many breaks over 250 days, for
 * pieces.py. MODEL is 0 for black against other cats, and 1 to add age. */
#include "harness.h"

#include <math.h>

enum { DAYS = 250 };

static double least(const bcat_table *summary, const char *name)
{
    size_t column;
    MUST(bcat_table_find(summary, name, &column, &error));
    double value = INFINITY;
    for (size_t row = 0; row < bcat_table_rows(summary); row++)
        value = fmin(value, bcat_table_numbers(summary, column)[row]);
    return value;
}

int main(int argc, char **argv)
{
    size_t count = argc == 4 ? strtoul(argv[2], nullptr, 10) : SIZE_MAX;
    if (count > DAYS)
        return EXIT_FAILURE;
    double breaks[DAYS];
    for (size_t k = 0; k < count; k++)
        breaks[k] = round((double)(k + 1) * DAYS / (double)count);
    bcat_table *table, *summary;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model_options *options;
    bcat_model *model;
    bcat_fit *fit;
    MUST(bcat_table_read_csv(argv[1], &table, &error));
    MUST(bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &error));
    MUST(bcat_roles_set_group(roles, "color", "Black", &error));
    MUST(bcat_model_options_new(&options, &error));
    MUST(bcat_model_options_set_breaks(options, count, breaks, &error));
    if (*argv[3] == '1')
        MUST(bcat_roles_add_covariate(roles, "intake_age", nullptr, &error));

    MUST(bcat_dataset_new(table, roles, &data, &error));
    double start = cpu_seconds();
    MUST(bcat_model_new(data, BCAT_CODING_AUTO, options, &model, &error));
    MUST(bcat_fit_sample(model, 1, nullptr, &fit, &error));
    print_figure("seconds", cpu_seconds() - start);
    MUST(bcat_draws_summary(bcat_fit_draws(fit), &summary, &error));
    print_figure("ess", fmin(least(summary, "ess_bulk"), least(summary, "ess_tail")));
    return EXIT_SUCCESS;
}
