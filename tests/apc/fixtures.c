#include "apc/fixtures.h"

#include "core/random.h"
#include "table/table.h"

const char *const measure_names[MEASURES] = {"per_unit_signed", "per_unit_absolute",
                                             "impact_signed", "impact_absolute"};

static double value_of_kind(char kind, double z, double before)
{
    switch (kind) {
    case 'r':
        return round(10 * z) / 10;
    case 'w':
        return round(z);
    case 'b':
        return z > 0.3;
    case 't':
        return fmin(floor(2 * fabs(z)), 4);
    case 'm':
        return fmin(floor(8 * fabs(z)), 25);
    case 'k':
        return 0.1;
    case 'c':
        return 3 * before;
    default:
        return z;
    }
}

bcat_table *random_inputs(const char *kinds, size_t rows, uint64_t seed)
{
    static const char alphabet[] = "a\0b\0c\0d\0e\0f\0g\0h\0i\0j\0k\0l\0m\0"
                                   "n\0o\0p\0q\0r\0s\0t\0u\0v\0w\0x\0y\0z";
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    double *values = calloc(rows, sizeof *values);
    const char **levels = calloc(rows, sizeof *levels);
    for (size_t column = 0; kinds[column]; column++) {
        bcat__random shared = bcat__stream(seed, BCAT_STREAM_TEST, 0);
        bcat__random own = bcat__stream(seed, BCAT_STREAM_TEST, 1 + column);
        bool is_text = strchr("btm", kinds[column]);
        for (size_t row = 0; row < rows; row++) {
            double z = 0.6 * bcat__normal(&shared) + 0.8 * bcat__normal(&own);
            values[row] = value_of_kind(kinds[column], z, values[row]);
            levels[row] = is_text ? alphabet + 2 * (size_t)values[row] : nullptr;
        }
        const char *name = alphabet + 2 * column;
        ASSERT_OK(is_text ? bcat_table_add_text(table, name, levels, &error)
                          : bcat_table_add_numbers(table, name, values, &error));
    }
    free(values);
    free(levels);
    return table;
}

bcat_table *table_of_uv(size_t rows, const double *u, const double *v)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "u", u, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "v", v, &error));
    return table;
}

double input_at(const bcat_table *table, size_t column, size_t row)
{
    const double *numbers = bcat_table_numbers(table, column);
    return numbers ? numbers[row] : bcat__table_codes(table, column)[row];
}

double wavy(size_t width, const double *x, size_t draw)
{
    double sum = x[0] * x[width - 1];
    for (size_t column = 0; column < width; column++)
        sum += x[column] * (1 + (double)draw - 0.3 * x[column]);
    return sum;
}

static bcat_status predict_wavy(void *user, size_t draw, size_t rows, const double *const *inputs,
                                double *prediction)
{
    size_t width = *(const size_t *)user;
    for (size_t row = 0; row < rows; row++) {
        double x[MOST_COLUMNS] = {};
        for (size_t column = 0; column < width; column++)
            x[column] = inputs[column][row];
        prediction[row] = wavy(width, x, draw);
    }
    return BCAT_OK;
}

bcat_apc *wavy_apc(const bcat_table *inputs, bcat_pairing pairing)
{
    static size_t widths[MOST_COLUMNS + 1] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    bcat_apc *apc = nullptr;
    ASSERT_OK(
        bcat_apc_new(inputs, predict_wavy, &widths[bcat_table_columns(inputs)], &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, pairing, &error));
    return apc;
}

bcat_status predict_product(void *, size_t, size_t rows, const double *const *inputs,
                            double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = inputs[0][row] * inputs[1][row];
    return BCAT_OK;
}

void use_threads(bcat_apc *apc, size_t threads)
{
    bcat_control *control = nullptr;
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_threads(control, threads, &error));
    ASSERT_OK(bcat_apc_set_control(apc, control, &error));
    bcat_control_free(control);
}

static bcat_table *results[1024];
static size_t result_count;

[[gnu::destructor]] static void free_results(void)
{
    while (result_count > 0)
        bcat_table_free(results[--result_count]);
}

const bcat_table *run(const bcat_apc *apc)
{
    ck_assert_uint_lt(result_count, COUNT(results));
    ASSERT_OK(bcat_apc_run(apc, &results[result_count], &error));
    return results[result_count++];
}

double measure_at(const bcat_table *result, size_t row, size_t measure, const char *ending)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", measure_names[measure], ending);
    return numbers_of(result, name)[row];
}

void assert_same_numbers(const bcat_table *actual, const bcat_table *expected, double tolerance)
{
    ck_assert_uint_eq(bcat_table_rows(actual), bcat_table_rows(expected));
    for (size_t column = 0; column < bcat_table_columns(expected); column++) {
        const double *a = bcat_table_numbers(actual, column);
        const double *b = bcat_table_numbers(expected, column);
        for (size_t row = 0; b && row < bcat_table_rows(expected); row++)
            if (!isnan(a[row]) || !isnan(b[row]))
                ASSERT_NEAR(a[row], b[row], tolerance * fmax(1, fabs(b[row])));
    }
}
