/* Usage: fit FILE CODING. From the Austin file to a summary of black and other cats, as a user's
 * program would do it, for fit.py to time from outside. */
#include "harness.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    bcat_table *table, *summary;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model *model;
    bcat_fit *fit;
    MUST(bcat_table_read_csv(argv[1], &table, &error));
    MUST(bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &error));
    MUST(bcat_roles_set_group(roles, "color", "Black", &error));
    MUST(bcat_dataset_new(table, roles, &data, &error));
    MUST(bcat_model_new(data, (bcat_coding)strtol(argv[2], nullptr, 10), nullptr, &model, &error));
    MUST(bcat_fit_sample(model, 1, nullptr, &fit, &error));
    MUST(bcat_draws_summary(bcat_fit_draws(fit), &summary, &error));
    print_figure("cpu", cpu_seconds());
    print_figure("megabytes", peak_megabytes());
    return EXIT_SUCCESS;
}
