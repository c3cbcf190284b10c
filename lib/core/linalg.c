#include "core/linalg.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Wilkinson's shift converges in two or three sweeps for each eigenvalue. */
enum { MOST_SWEEPS_EACH = 30 };

/* Every processor that we support has vectors of two doubles. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static double dot(size_t count, const double *a, const double *b)
{
    enum { SUMS = 4 }; /* Enough in flight to hide the latency of an addition. */
    pair sums[SUMS] = {{}};
    size_t i = 0;
    for (; i + 2 * SUMS <= count; i += 2 * SUMS)
        for (size_t k = 0; k < SUMS; k++)
            sums[k] +=
                (pair){a[i + 2 * k], a[i + 2 * k + 1]} * (pair){b[i + 2 * k], b[i + 2 * k + 1]};
    pair both = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double sum = both[0] + both[1];
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_multiple(size_t count, double factor, const double *restrict addend,
                         double *restrict sum)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * addend[i];
}

static void swap(double *a, double *b)
{
    double first = *a;
    *a = *b;
    *b = first;
}

/* Moves the least explained of the columns from k on to place k, within the lower triangle. */
static void pivot(size_t size, double *matrix, const double *floors, size_t *order, size_t k)
{
    size_t best = k;
    double most = 0;
    for (size_t i = k; i < size; i++) {
        double ratio = matrix[i * size + i] / floors[order[i]];
        if (ratio > most) {
            most = ratio;
            best = i;
        }
    }
    size_t column = order[best];
    order[best] = order[k];
    order[k] = column;
    swap(&matrix[k * size + k], &matrix[best * size + best]);
    for (size_t i = 0; i < size; i++)
        if (i != k && i != best)
            swap(&matrix[i < k ? k * size + i : i * size + k],
                 &matrix[i < best ? best * size + i : i * size + best]);
}

size_t bcat__cholesky_rank(size_t size, double *matrix, const double *floors, size_t *order)
{
    for (size_t k = 0; order && k < size; k++)
        order[k] = k;
    size_t rank = 0;
    /* A diagonal entry holds what the columns so far leave of it. */
    for (size_t k = 0; k < size; k++) {
        if (order)
            pivot(size, matrix, floors, order, k);
        double *row = matrix + k * size, least = floors ? floors[order ? order[k] : k] : 0;
        bool independent = row[k] > least && isfinite(row[k]);
        rank += independent;
        row[k] = independent ? sqrt(row[k]) : 0;
        for (size_t i = k + 1; i < size; i++) {
            double *later = matrix + i * size;
            later[k] = independent ? (later[k] - dot(k, later, row)) / row[k] : 0;
            later[i] -= later[k] * later[k];
        }
    }
    return rank;
}

void bcat__forward_solve(size_t size, const double *factor, size_t count, double *x)
{
    for (size_t i = 0; i < count; i++) {
        const double *row = factor + i * size;
        x[i] = row[i] > 0 ? (x[i] - dot(i, row, x)) / row[i] : 0;
    }
}

void bcat__backward_solve(size_t size, const double *factor, size_t count, double *x)
{
    for (size_t i = count; i-- > 0;) {
        const double *row = factor + i * size;
        x[i] = row[i] > 0 ? x[i] / row[i] : 0;
        add_multiple(i, -x[i], row, x);
    }
}

void bcat__cholesky_solve(size_t size, const double *factor, double *x)
{
    bcat__forward_solve(size, factor, size, x);
    bcat__backward_solve(size, factor, size, x);
}

/* A symmetric tridiagonal matrix T, and the rows V for which the original matrix is V' T V. */
typedef struct tridiagonal {
    size_t size;
    double *diagonal;
    double *beside; /* Entry k joins rows k - 1 and k. */
    double *basis;
} tridiagonal;

/* Clears row k short of the subdiagonal by Householder's reflection I - v v', leaves v in its
 * place, and gives the subdiagonal entry. */
static double reflect(size_t size, double *matrix, size_t k, double *work)
{
    double *v = matrix + k * size, last = v[k - 1], others = dot(k - 1, v, v);
    if (others < DBL_MIN / DBL_EPSILON) {
        memset(v, 0, k * sizeof *v);
        return last;
    }
    double image = -copysign(sqrt(others + last * last), last);
    v[k - 1] -= image;
    double unit = 1 / sqrt(-image * v[k - 1]);
    for (size_t i = 0; i < k; i++)
        v[i] *= unit;
    for (size_t i = 0; i < k; i++)
        work[i] = dot(k, matrix + i * size, v);
    add_multiple(k, -dot(k, v, work) / 2, v, work);
    for (size_t i = 0; i < k; i++) {
        add_multiple(k, -v[i], work, matrix + i * size);
        add_multiple(k, -work[i], v, matrix + i * size);
    }
    return image;
}

static void tridiagonalise(double *matrix, tridiagonal t, double *work)
{
    size_t size = t.size;
    for (size_t k = size; k-- > 1;)
        t.beside[k] = reflect(size, matrix, k, work);
    memset(t.basis, 0, size * size * sizeof *t.basis);
    for (size_t k = 0; k < size; k++) {
        const double *v = matrix + k * size;
        t.diagonal[k] = v[k];
        t.basis[k * size + k] = 1;
        for (double *row = t.basis; row < t.basis + k * size; row += size)
            add_multiple(k, -dot(k, row, v), v, row);
    }
}

static void rotate(size_t count, double cosine, double sine, double *restrict a, double *restrict b)
{
    for (size_t i = 0; i < count; i++) {
        double first = a[i];
        a[i] = cosine * first + sine * b[i];
        b[i] = cosine * b[i] - sine * first;
    }
}

/* One implicit QR step with Wilkinson's shift, on the rows from `first` to `last`. */
static void sweep(tridiagonal t, size_t first, size_t last)
{
    double *d = t.diagonal, *e = t.beside, gap = (d[last - 1] - d[last]) / 2;
    double shift = d[last] - e[last] * e[last] / (gap + copysign(hypot(gap, e[last]), gap));
    double lead = d[first] - shift, bulge = e[first + 1];
    for (size_t k = first; k < last; k++) {
        double length = sqrt(lead * lead + bulge * bulge);
        double cosine = length > 0 ? lead / length : 1, sine = length > 0 ? bulge / length : 0;
        if (k > first)
            e[k] = length;
        double mixed = sine * (d[k + 1] - d[k]) + 2 * cosine * e[k + 1];
        d[k] += sine * mixed;
        d[k + 1] -= sine * mixed;
        lead = e[k + 1] = cosine * mixed - e[k + 1];
        if (k + 1 < last) {
            bulge = sine * e[k + 2];
            e[k + 2] *= cosine;
        }
        rotate(t.size, cosine, sine, t.basis + k * t.size, t.basis + (k + 1) * t.size);
    }
}

/* The greatest entry was scaled to about 1. */
static bool splits_at(tridiagonal t, size_t k)
{
    double neighbours = fabs(t.diagonal[k - 1]) + fabs(t.diagonal[k]);
    return fabs(t.beside[k]) <= DBL_EPSILON * (neighbours + DBL_EPSILON);
}

static bool diagonalise(tridiagonal t)
{
    size_t sweeps = 0;
    for (size_t last = t.size; last-- > 1;) {
        while (!splits_at(t, last)) {
            if (++sweeps > MOST_SWEEPS_EACH * t.size)
                return false;
            size_t first = last - 1;
            while (first > 0 && !splits_at(t, first))
                first--;
            sweep(t, first, last);
        }
    }
    return true;
}

static void sort_descending(tridiagonal t)
{
    for (size_t k = 0; k < t.size; k++) {
        size_t best = k;
        for (size_t i = k + 1; i < t.size; i++)
            best = t.diagonal[i] > t.diagonal[best] ? i : best;
        swap(&t.diagonal[k], &t.diagonal[best]);
        for (size_t i = 0; i < t.size; i++)
            swap(&t.basis[k * t.size + i], &t.basis[best * t.size + i]);
    }
}

bool bcat__symmetric_eigen(size_t size, double *matrix, double *values, double *vectors,
                           double *work)
{
    double greatest = DBL_MIN;
    for (size_t i = 0; i < size * size; i++) {
        if (!isfinite(matrix[i]))
            return false;
        greatest = fabs(matrix[i]) > greatest ? fabs(matrix[i]) : greatest;
    }
    /* A power of two keeps squares in range, and costs no digit. */
    double scale = ldexp(1, -ilogb(greatest));
    for (size_t i = 0; i < size * size; i++)
        matrix[i] *= scale;

    tridiagonal t = {size, values, work, vectors};
    tridiagonalise(matrix, t, work + size);
    if (!diagonalise(t))
        return false;
    sort_descending(t);
    for (size_t k = 0; k < size; k++)
        values[k] /= scale;
    return true;
}
