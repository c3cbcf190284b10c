/* Times Kaplan-Meier or Aalen-Johansen on a file, from a loaded table to the table of curves. */
#include "harness.h"

#include <math.h>
#include <string.h>

enum { REPEATS = 3 };

static bcat_table *curves_of(const bcat_table *table, const bcat_roles *roles, bool competing)
{
    bcat_dataset *data;
    bcat_km *km;
    bcat_table *curves;
    MUST(bcat_dataset_new(table, roles, &data, &error));
    MUST(bcat_km_new(data, true, &km, &error));
    MUST((competing ? bcat_km_incidence : bcat_km_survival)(km, 0, nullptr, &curves, &error));
    bcat_km_free(km);
    bcat_dataset_free(data);
    return curves;
}

/* The first curve at the time that the peer reports too. */
static double value_at(const bcat_table *curves, const char *name, double time)
{
    size_t times, values, row = 0;
    MUST(bcat_table_find(curves, "time", &times, &error));
    MUST(bcat_table_find(curves, name, &values, &error));
    while (bcat_table_numbers(curves, times)[row + 1] <= time)
        row++;
    return bcat_table_numbers(curves, values)[row];
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: kaplan_meier FILE plain|entry|competing\n");
        return EXIT_FAILURE;
    }
    bool competing = strcmp(argv[2], "competing") == 0;
    bcat_table *table, *curves = nullptr;
    bcat_roles *roles;
    MUST(bcat_table_read_csv(argv[1], &table, &error));
    MUST(bcat_roles_new("time", "outcome", competing ? "1" : nullptr, &roles, &error));
    MUST(bcat_roles_set_group(roles, "group", nullptr, &error));
    if (competing)
        MUST(bcat_roles_set_censored(roles, "0", &error));
    if (strcmp(argv[2], "entry") == 0)
        MUST(bcat_roles_set_entry(roles, "entry", &error));

    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        bcat_table_free(curves);
        double start = wall_seconds();
        curves = curves_of(table, roles, competing);
        best = fmin(best, wall_seconds() - start);
    }
    print_figure("seconds", best);
    print_figure("value", value_at(curves, competing ? "incidence" : "survival", 30));
    print_figure("se", value_at(curves, "se", 30));
    bcat_table_free(curves);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return EXIT_SUCCESS;
}
