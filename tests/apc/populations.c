#include "apc/populations.h"

#include "core/random.h"

enum { MOST_WIDTH = 64 };

double scaled_sum(size_t width, const double *v)
{
    double sum = 0;
    for (size_t k = 0; k < width; k++)
        sum += v[k];
    return sum / sqrt((double)width);
}

static double spread_at(const population *of, const double *v)
{
    return of->spread * exp(of->spread_slope * v[of->width - 1]);
}

static size_t levels_of(const population *of, size_t k)
{
    return k == 0 ? of->levels : k == 1 ? of->more_levels : 0;
}

static void add_text(bcat_table *table, const char *name, const double *levels)
{
    size_t rows = bcat_table_rows(table);
    char (*names)[8] = calloc(rows, sizeof *names);
    const char **text = calloc(rows, sizeof *text);
    for (size_t row = 0; row < rows; row++) {
        snprintf(names[row], sizeof *names, "L%05u", (unsigned)levels[row] % 100000);
        text[row] = names[row];
    }
    ASSERT_OK(bcat_table_add_text(table, name, text, &error));
    free(names);
    free(text);
}

bcat_table *draw_table(const population *of, size_t rows, uint64_t seed)
{
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double *x = calloc((1 + of->width) * rows, sizeof *x), v[MOST_WIDTH] = {};
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < of->width; k++)
            x[(1 + k) * rows + row] = v[k] =
                levels_of(of, k) ? (double)(row % levels_of(of, k)) : bcat__normal(&random);
        x[row] = of->centre(of->width, v) + spread_at(of, v) * bcat__normal(&random);
    }
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "u", x, &error));
    for (size_t k = 0; k < of->width; k++) {
        char name[24];
        snprintf(name, sizeof name, "v%zu", k);
        if (levels_of(of, k))
            add_text(table, name, x + (1 + k) * rows);
        else
            ASSERT_OK(bcat_table_add_numbers(table, name, x + (1 + k) * rows, &error));
    }
    free(x);
    return table;
}

static bcat_status predict_step(void *user, size_t, size_t rows, const double *const *x,
                                double *prediction)
{
    const population *of = user;
    double v[MOST_WIDTH] = {};
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < of->width; k++)
            v[k] = x[1 + k][row];
        prediction[row] = (x[0][row] > of->centre(of->width, v)) * spread_at(of, v);
    }
    return BCAT_OK;
}

bcat_apc *step_apc(const population *of, bcat_table *inputs)
{
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_step, (void *)of, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"u"}, &error));
    bcat_table_free(inputs);
    return apc;
}
