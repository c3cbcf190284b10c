#include "core/linalg.h"
#include "core/random.h"
#include "support/support.h"

enum { MOST = 37 };

static double matrix[MOST * MOST], original[MOST * MOST], vectors[MOST * MOST];

/* The cross-products of `size` random columns of `rank` rows, times `scale`. */
static void make_products(size_t size, size_t rank, double scale)
{
    bcat__random random = bcat__stream(size, BCAT_STREAM_TEST, rank);
    memset(original, 0, sizeof original);
    for (size_t r = 0; r < rank; r++) {
        double row[MOST];
        for (size_t i = 0; i < size; i++)
            row[i] = bcat__normal(&random);
        for (size_t i = 0; i < size * size; i++)
            original[i] += row[i / size] * row[i % size] * scale;
    }
    memcpy(matrix, original, sizeof matrix);
}

static void assert_factor(size_t size, const size_t *order)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = 0; k <= j; k++)
                sum += matrix[i * size + k] * matrix[j * size + k];
            ASSERT_NEAR(sum, order ? original[order[i] * size + order[j]] : original[i * size + j],
                        1e-9);
        }
}

START_TEST(a_factor_multiplies_back_and_solves)
{
    size_t size = (size_t[]){1, 2, 9, MOST}[_i];
    make_products(size, 2 * size, 1);
    for (size_t i = 0; i < size * size; i++)
        matrix[i] = i % size > i / size ? NAN : matrix[i];
    ck_assert(bcat__cholesky(size, matrix));
    assert_factor(size, nullptr);
    double x[MOST] = {};
    for (size_t i = 0; i < size * size; i++)
        x[i / size] += original[i] * (double)(i % size);
    bcat__cholesky_solve(size, matrix, x);
    for (size_t i = 0; i < size; i++)
        ASSERT_NEAR(x[i], i, 1e-10);
}
END_TEST

START_TEST(only_positive_definite_matrices_pass)
{
    double cases[][4] = {
        {1, 2, 2, 1}, {1, 1, 1, 1}, {0, 0, 0, 1}, {1, 0, NAN, 1}, {INFINITY, 0, 0, 1}};
    for (size_t k = 0; k < COUNT(cases); k++)
        ck_assert(!bcat__cholesky(2, cases[k]));
    ck_assert(bcat__cholesky(0, nullptr));
}
END_TEST

/* The columns are a, b, 2a - b and c, for orthogonal a, b and c of lengths 1, 2 and 3. */
START_TEST(a_dependent_column_is_dropped_and_explained)
{
    double products[] = {1, 0, 2, 0, 0, 4, -4, 0, 2, -4, 8 + 1e-9, 0, 0, 0, 0, 9};
    ck_assert_uint_eq(bcat__cholesky_rank(4, products, (double[]){0, 0, 1e-8, 0}, nullptr), 3);
    ck_assert(products[10] == 0 && products[14] == 0 && products[15] == 3);
    double weights[] = {products[8], products[9]}, x[] = {1, 4, -2, 18};
    bcat__backward_solve(4, products, 2, weights);
    ck_assert(weights[0] == 2 && weights[1] == -1);
    bcat__cholesky_solve(4, products, x);
    ck_assert(x[0] == 1 && x[1] == 1 && x[2] == 0 && x[3] == 2);
}
END_TEST

START_TEST(pivoting_reveals_the_rank)
{
    size_t rank = (size_t[]){0, 1, 12, MOST}[_i], order[MOST];
    double floors[MOST], previous = INFINITY;
    make_products(MOST, rank, 1);
    for (size_t i = 0; i < MOST; i++)
        floors[i] = 1e-10 * (double)(1 + i % 5);
    ck_assert_uint_eq(bcat__cholesky_rank(MOST, matrix, floors, order), rank);
    assert_factor(MOST, order);
    for (size_t k = 0; k < MOST; k++) {
        double ratio = pow(matrix[k * MOST + k], 2) / floors[order[k]];
        ck_assert(ratio <= previous && (ratio > 0) == (k < rank));
        previous = ratio;
    }
}
END_TEST

static void assert_eigen(size_t size, double scale, double *values)
{
    double work[2 * MOST];
    ck_assert(bcat__symmetric_eigen(size, matrix, values, vectors, work));
    for (size_t i = 0; i < size; i++) {
        ck_assert(i == 0 || values[i] <= values[i - 1]);
        for (size_t j = 0; j < size; j++) {
            double entry = 0, product = 0;
            for (size_t k = 0; k < size; k++) {
                entry += vectors[k * size + i] * values[k] * vectors[k * size + j];
                product += vectors[i * size + k] * vectors[j * size + k];
            }
            ASSERT_NEAR(entry / scale, original[i * size + j] / scale, 1e-12);
            ASSERT_NEAR(product, i == j, 1e-14);
        }
    }
}

START_TEST(eigenvectors_rebuild_the_matrix)
{
    double scale = (double[]){1, 1e-200, -1e200}[_i], values[MOST];
    for (size_t size = 0; size <= MOST; size += 1 + size / 4)
        for (size_t rank = 0; rank <= 2 * size; rank += 1 + rank) {
            make_products(size, rank, scale);
            assert_eigen(size, scale, values);
        }
}
END_TEST

/* A ring's adjacency matrix has a zero diagonal, and the eigenvalues 2 cos(2 pi k / size) twice. */
START_TEST(eigenvalues_match_a_closed_form)
{
    double values[MOST];
    memset(original, 0, sizeof original);
    for (size_t i = 0; i < MOST; i++)
        original[i * MOST + (i + 1) % MOST] = original[(i + 1) % MOST * MOST + i] = 1;
    memcpy(matrix, original, sizeof matrix);
    assert_eigen(MOST, 1, values);
    for (size_t k = 0; k < MOST; k++)
        ASSERT_NEAR(values[k], 2 * cos(2 * M_PI * ceil(k / 2.0) / MOST), 1e-14);
    ck_assert(!bcat__symmetric_eigen(1, (double[]){NAN}, values, vectors, matrix));
}
END_TEST

RUN_TESTS({a_factor_multiplies_back_and_solves, nullptr, 4}, {only_positive_definite_matrices_pass},
          {a_dependent_column_is_dropped_and_explained}, {pivoting_reveals_the_rank, nullptr, 4},
          {eigenvectors_rebuild_the_matrix, nullptr, 3}, {eigenvalues_match_a_closed_form})
