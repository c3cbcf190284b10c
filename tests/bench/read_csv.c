/* Usage: read_csv FILE REPEATS. Times reading a CSV file on one thread. */
#include "harness.h"

#include <math.h>

int main(int count, char **arguments)
{
    if (count != 3)
        return EXIT_FAILURE;
    bcat_control *control;
    bcat_csv *csv;
    MUST(bcat_control_new(&control, &error));
    MUST(bcat_control_set_threads(control, 1, &error));
    MUST(bcat_csv_new(&csv, &error));
    MUST(bcat_csv_set_control(csv, control, &error));

    double best = INFINITY;
    for (long repeats = strtol(arguments[2], nullptr, 10); repeats > 0; repeats--) {
        bcat_table *table;
        double start = cpu_seconds();
        MUST(bcat_csv_read(csv, arguments[1], &table, &error));
        best = fmin(best, cpu_seconds() - start);
        bcat_table_free(table);
    }
    print_figure("seconds", best);
    print_figure("megabytes", peak_megabytes());
    bcat_csv_free(csv);
    bcat_control_free(control);
    return EXIT_SUCCESS;
}
