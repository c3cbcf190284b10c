/* The regressions behind matching, against scalar loops and the hat matrix. */
#include "apc/plain.h"

#include "apc/pairing.h"
#include "core/random.h"

enum { LENGTH = 136, COLUMNS = 9 };

static double columns[COLUMNS][LENGTH];
static const double *pointers[COLUMNS];

static void fill_columns(void)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t k = 0; k < COLUMNS; k++) {
        pointers[k] = columns[k];
        for (size_t i = 0; i < LENGTH; i++)
            columns[k][i] = bcat__normal(&random);
    }
}

static void check_products(const bcat__column_kernels *kernels, size_t length, size_t a, size_t b)
{
    double products[COLUMNS * COLUMNS], out[LENGTH];
    kernels->dots(length, a, pointers, b, pointers + COLUMNS - b, products);
    for (size_t k = 0; k < a * b; k++) {
        double sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += columns[k / b][i] * columns[COLUMNS - b + k % b][i];
        ASSERT_NEAR(products[k], sum, 1e-12);
    }
    memcpy(out, columns[8], sizeof out);
    kernels->combine(length, a, pointers, columns[7], (double)b, out);
    for (size_t i = 0; i < length; i++) {
        double sum = (double)b * columns[8][i];
        for (size_t k = 0; k < a; k++)
            sum += columns[7][k] * columns[k][i];
        ASSERT_NEAR(out[i], sum, 1e-13);
    }
}

static void check_functions(const bcat__column_kernels *kernels)
{
    double t = columns[1][5], out[LENGTH], press = 0;
    for (bcat__function function = 0; function <= BCAT_EQUAL; function++) {
        kernels->multiply(LENGTH, columns[0], function, t, columns[1], out);
        for (size_t i = 0; i < LENGTH; i++) {
            double x = columns[1][i];
            const double values[] = {x,          x * x,          x > t,
                                     x <= t,     fmax(x - t, 0), fmax(t - x, 0),
                                     cos(t * x), sin(t * x),     x == t};
            ASSERT_NEAR(out[i], columns[0][i] * values[function], 1e-13);
        }
    }
    for (size_t i = 0; i < LENGTH; i++)
        press += pow(columns[0][i] / (1 - fmin(columns[1][i], 0.5)), 2);
    ASSERT_NEAR(kernels->press(LENGTH, columns[0], columns[1], 0.5), press, 1e-11);
}

/* The sum over the rows of a weighted column times one function of the bin. */
static double binned_sum(size_t column, const uint8_t *bins, const double *functions, size_t k)
{
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        sum += columns[column][i] * columns[8][i] *
               (k == BCAT_BINS ? 1
                : functions    ? functions[k * BCAT_BINS + bins[i]]
                               : bins[i] == k);
    return sum;
}

static void check_screening(const bcat__column_kernels *kernels, const double *functions)
{
    uint8_t bins[3][LENGTH];
    for (size_t i = 0; i < COUNT(bins) * LENGTH; i++)
        bins[i / LENGTH][i % LENGTH] = (uint8_t)(i * i % 67 % BCAT_BINS);
    bcat__score_terms terms;
    for (size_t k = 0; k < BCAT_BINS; k++) {
        terms.mean[k] = columns[0][k];
        terms.slope[k] = columns[1][k];
        terms.scale[k] = fabs(columns[2][k]);
    }
    const double scales[BCAT_SCREENED] = {1, 2, 3, 4, 5, 6, 7, 8};
    double interleaved[LENGTH * BCAT_SCREENED], best[BCAT_SCREENED];
    bcat__screened sums[3], scores;
    kernels->interleave(LENGTH, pointers, columns[8], interleaved);
    kernels->bin(LENGTH, interleaved, 3, (const uint8_t *[]){bins[0], bins[1], bins[2]}, sums);
    kernels->score(*sums[2], functions, &terms, scales, *scores, best);
    for (size_t c = 0; c < BCAT_SCREENED; c++) {
        double most = 0;
        for (size_t k = 0; k < BCAT_BINS; k++) {
            double sum = binned_sum(c, bins[2], functions, k) -
                         terms.mean[k] * binned_sum(c, bins[2], functions, BCAT_BINS) -
                         terms.slope[k] * binned_sum(c, bins[2], functions, 0);
            ASSERT_NEAR(scores[k][c], sum * sum * terms.scale[k] * scales[c],
                        1e-9 * (1 + sum * sum));
            most = fmax(most, scores[k][c]);
        }
        ASSERT_NEAR(best[c], most, 0);
    }
}

START_TEST(column_kernels_match_scalar_loops)
{
    fill_columns();
    bcat_table *inputs = random_inputs("nn", 10, 1);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_MATCHED);
    bcat__apc_shared shared;
    ASSERT_OK(bcat__apc_shared_open(apc, nullptr, &shared, &error));
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++) {
        const bcat__column_kernels *kernels = bcat__column_kernels_for(isa);
        for (size_t count = 0; count < COLUMNS; count++)
            check_products(kernels, 8 * (2 * count + 1), count, COLUMNS - 1 - count);
        check_functions(kernels);
        check_screening(kernels, nullptr);
        check_screening(kernels, shared.features.dictionary);
    }
    bcat__arena_release(&shared.arena);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Doubly centred, the squared Mahalanobis distances give the hat matrix of least squares. */
static double *hat_matrix(const bcat_table *inputs, size_t input)
{
    size_t rows = bcat_table_rows(inputs);
    double *hat = plain_distances(inputs, input), means[rows], mean = 0, n = (double)rows;
    for (size_t i = 0; i < rows; i++) {
        means[i] = 0;
        for (size_t j = 0; j < rows; j++)
            means[i] += hat[i * rows + j] / n;
        mean += means[i] / n;
    }
    for (size_t k = 0; k < rows * rows; k++)
        hat[k] = 1 / n - (hat[k] - means[k / rows] - means[k % rows] + mean) / (2 * (n - 1));
    return hat;
}

/* Numbers; alike rows; text, of which one is absorbed; and copies and constants. */
static const char *const shapes[] = {"nnnn", "wwb", "ntbt", "nckrt"};

START_TEST(one_factorisation_gives_each_input_its_least_squares)
{
    enum { ROWS = 250 };
    bcat_table *inputs = random_inputs(shapes[_i], ROWS, 3);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_MATCHED);
    bcat__apc_shared shared;
    uint32_t row_of[ROWS] = {};
    ASSERT_OK(bcat__apc_shared_open(apc, row_of, &shared, &error));
    const double *roots = shared.features.roots;
    for (size_t input = 0; input < bcat_table_columns(inputs); input++) {
        double y[ROWS + 8] = {}, residuals[ROWS + 8], *hat = hat_matrix(inputs, input);
        for (size_t row = 0; row < shared.apc->rows; row++)
            y[row] = roots[row] * sin((double)row);
        bcat__linear linear;
        ASSERT_OK(bcat__linear_without(&shared.linear, input, &shared.arena, &linear, &error));
        bcat__targets targets = {1, {y}, .residuals = {residuals}};
        bcat__regress(bcat__regression_new(&linear, input, 1, &shared.arena), &targets);
        double left_out = 0;
        for (size_t i = 0; i < ROWS; i++) {
            double residual = sin(row_of[i]);
            for (size_t j = 0; j < ROWS; j++)
                residual -= hat[i * ROWS + j] * sin(row_of[j]);
            ASSERT_NEAR(residuals[row_of[i]] / roots[row_of[i]], residual, 1e-9);
            ASSERT_NEAR(linear.leverage[row_of[i]], hat[i * ROWS + i], 1e-9);
            left_out += pow(residual / (1 - fmin(hat[i * ROWS + i], BCAT_LEVERAGE_CAP)), 2) / ROWS;
        }
        ASSERT_NEAR(targets.error[0], left_out, 1e-9);
        free(hat);
    }
    bcat__arena_release(&shared.arena);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

RUN_TESTS({column_kernels_match_scalar_loops},
          {one_factorisation_gives_each_input_its_least_squares, .cases = COUNT(shapes)})
