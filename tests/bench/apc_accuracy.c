/* The error of each pairing against a truth that is simulated by drawing u twice for one v. */
#include "harness.h"

#include "core/random.h"
#include "core/special.h"

enum { MOST_DIMENSIONS = 8, TRUTH_DRAWS = 2000000, REPLICATES = 20 };

/* v is standard normal, and m is its sum scaled to a variance of 1. */
typedef struct problem {
    enum { FOLLOWING, BINARY, INDEPENDENT } kind;
    size_t dimension;
    double noise;
} problem;

static double draw_u(const problem *of, double m, bcat__random *random)
{
    if (of->kind == BINARY)
        return bcat__uniform(random) < bcat__logistic(2 * m);
    return (of->kind == FOLLOWING ? m : 0) + of->noise * bcat__normal(random);
}

static double f(const problem *of, double u, double m)
{
    if (of->kind == BINARY)
        return u * m * m;
    return bcat__logistic(of->kind == FOLLOWING ? 4 * (u - m) : u + m);
}

static bcat_status predict(void *user, size_t draw, size_t rows, const double *const *x,
                           double *prediction)
{
    (void)draw;
    const problem *of = user;
    for (size_t r = 0; r < rows; r++) {
        double sum = 0;
        for (size_t k = 1; k <= of->dimension; k++)
            sum += x[k][r];
        prediction[r] = f(of, x[0][r], sum / sqrt((double)of->dimension));
    }
    return BCAT_OK;
}

static double truth(const problem *of, bcat__random *random)
{
    double change = 0, span = 0;
    for (size_t i = 0; i < TRUTH_DRAWS; i++) {
        double m = bcat__normal(random), a = draw_u(of, m, random), b = draw_u(of, m, random);
        change += f(of, fmax(a, b), m) - f(of, fmin(a, b), m);
        span += fabs(a - b);
    }
    return change / span;
}

static double estimate(problem *of, size_t rows, bcat_pairing pairing, bcat__random *random)
{
    static const char *const names[] = {"u", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8"};
    double *x = calloc(rows * (1 + MOST_DIMENSIONS), sizeof *x);
    for (size_t r = 0; r < rows; r++) {
        double sum = 0;
        for (size_t k = 1; k <= of->dimension; k++)
            sum += x[k * rows + r] = bcat__normal(random);
        x[r] = draw_u(of, sum / sqrt((double)of->dimension), random);
    }
    bcat_table *inputs = NULL, *result = NULL;
    bcat_apc *apc = NULL;
    MUST(bcat_table_new(rows, &inputs, &error));
    for (size_t k = 0; k <= of->dimension; k++)
        MUST(bcat_table_add_numbers(inputs, names[k], x + k * rows, &error));
    MUST(bcat_apc_new(inputs, predict, of, &apc, &error));
    MUST(bcat_apc_set_inputs(apc, 1, names, &error));
    MUST(bcat_apc_set_pairing(apc, pairing, &error));
    MUST(bcat_apc_run(apc, &result, &error));
    double per_unit_signed = bcat_table_numbers(result, 1)[0];
    bcat_table_free(result);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    free(x);
    return per_unit_signed;
}

static void print_error(problem *of, double exact, size_t rows, bcat_pairing pairing,
                        bcat__random *random)
{
    double squares = 0;
    for (size_t i = 0; i < REPLICATES; i++)
        squares += pow(estimate(of, rows, pairing, random) / exact - 1, 2);
    printf(" %.0f%% |", 100 * sqrt(squares / REPLICATES));
}

int main(void)
{
    problem problems[] = {{FOLLOWING, 1, 0.25},
                          {FOLLOWING, 3, 0.5},
                          {FOLLOWING, 8, 0.5},
                          {BINARY, 4, 0},
                          {INDEPENDENT, 3, 1}};
    static const char *const kinds[] = {"following", "binary", "independent"};
    puts("| u | dimension | all, 200 | all, 2,000 | local, 200 | local, 2,000 | local, 20,000 |");
    for (size_t p = 0; p < sizeof problems / sizeof *problems; p++) {
        bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, p);
        double exact = truth(&problems[p], &random);
        printf("| %s | %zu |", kinds[problems[p].kind], problems[p].dimension);
        for (size_t rows = 200; rows <= 2000; rows *= 10)
            print_error(&problems[p], exact, rows, BCAT_PAIRS_ALL, &random);
        for (size_t rows = 200; rows <= 20000; rows *= 10)
            print_error(&problems[p], exact, rows, BCAT_PAIRS_LOCAL, &random);
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
