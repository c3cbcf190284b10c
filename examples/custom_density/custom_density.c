/* Your own model: Weibull waits, of which some are censored, with exponential priors. */
#include <bayescat/bayescat.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double days[] = {3, 5, 6, 9, 12, 14, 17, 21, 26, 30, 4, 8, 11, 15, 19, 23, 30};
static const double adopted[] = {1, 1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 0};

static bcat_status weibull(void *, const double *x, double *log_density, double *gradient)
{
    double shape = x[0], scale = x[1];
    *log_density = -shape / 2 - scale / 30;
    gradient[0] = -1.0 / 2;
    gradient[1] = -1.0 / 30;
    for (size_t i = 0; i < sizeof days / sizeof *days; i++) {
        double log_time = log(days[i] / scale), hazard = exp(shape * log_time);
        *log_density += adopted[i] * (log(shape) + shape * log_time) - hazard;
        gradient[0] += adopted[i] * (1 / shape + log_time) - hazard * log_time;
        gradient[1] += (hazard - adopted[i]) * shape / scale;
    }
    return BCAT_OK;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        puts("usage: custom_density\nSamples a Weibull model that is written as a callback.");
        return strcmp(argv[1], "--help") != 0;
    }
    bcat_density *density = nullptr;
    bcat_nuts *nuts = nullptr;
    bcat_draws *draws = nullptr;
    bcat_table *summary = nullptr;
    bcat_error err;
    bool agrees, trusted;
    bool failed =
        bcat_density_new(2, weibull, nullptr, &density, &err) ||
        bcat_density_set_names(density, 2, (const char *[]){"shape", "scale"}, &err) ||
        bcat_density_set_bounds(density, 2, (double[]){0, 0}, nullptr, &err) ||
        bcat_density_check_gradient(density, 2, nullptr, 1, nullptr, &agrees, nullptr, &err) ||
        bcat_nuts_new(density, &nuts, &err) || bcat_nuts_run(nuts, &draws, &err) ||
        bcat_draws_diagnose(draws, &trusted, nullptr, &err) ||
        bcat_draws_summary(draws, &summary, &err);
    if (failed)
        fprintf(stderr, "custom_density: %s\n", err.message);
    else
        printf("gradient %s, draws %s\n", agrees ? "right" : "WRONG",
               trusted ? "trusted" : "SUSPECT");
    for (size_t row = 0; row < bcat_table_rows(summary); row++)
        printf("%s: mean %.2f, sd %.2f\n", bcat_table_text(summary, 0, row),
               bcat_table_numbers(summary, 1)[row], bcat_table_numbers(summary, 2)[row]);
    bcat_table_free(summary);
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    return failed;
}
