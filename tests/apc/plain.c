#include "apc/plain.h"

#include "core/linalg.h"
#include "core/memory.h"
#include "core/sort.h"

enum { MOST_TERMS = 64 };

/* Fills x[term][row], centred and of unit length, and counts the terms. */
static size_t standardise(const bcat_table *inputs, size_t input, double *x)
{
    size_t rows = bcat_table_rows(inputs), terms = 0;
    for (size_t column = 0; column < bcat_table_columns(inputs); column++) {
        size_t levels = bcat_table_levels(inputs, column);
        for (size_t level = 0; column != input && level < bcat__max(levels, 1); level++) {
            double *term = x + terms * rows, mean = 0, squares = 0;
            for (size_t i = 0; i < rows; i++) {
                double value = input_at(inputs, column, i);
                term[i] = levels ? value == (double)level : value;
                mean += term[i] / (double)rows;
            }
            for (size_t i = 0; i < rows; i++)
                squares += (term[i] - mean) * (term[i] - mean);
            for (size_t i = 0; i < rows; i++)
                term[i] = (term[i] - mean) / sqrt(squares);
            terms += squares > 1e-20;
        }
    }
    return terms;
}

double *plain_distances(const bcat_table *inputs, size_t input)
{
    size_t rows = bcat_table_rows(inputs);
    bcat__arena arena = {};
    double *x = bcat__doubles(&arena, MOST_TERMS * rows), *scores = bcat__doubles(&arena, rows);
    size_t terms = standardise(inputs, input, x);
    double *correlation = bcat__doubles(&arena, terms * terms);
    double *vectors = bcat__doubles(&arena, terms * terms);
    double values[MOST_TERMS], work[4 * MOST_TERMS];
    for (size_t ab = 0; ab < terms * terms; ab++)
        for (size_t i = 0; i < rows; i++)
            correlation[ab] += x[ab / terms * rows + i] * x[ab % terms * rows + i];
    ck_assert(bcat__symmetric_eigen(terms, correlation, values, vectors, work));

    double *distances = calloc(rows * rows, sizeof *distances);
    for (size_t k = 0; k < terms && values[k] > 1e-10; k++) {
        for (size_t i = 0; i < rows; i++) {
            scores[i] = 0;
            for (size_t t = 0; t < terms; t++)
                scores[i] += vectors[k * terms + t] * x[t * rows + i];
            scores[i] *= sqrt((double)(rows - 1) / values[k]);
        }
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < rows; j++)
                distances[i * rows + j] += (scores[i] - scores[j]) * (scores[i] - scores[j]);
    }
    bcat__arena_release(&arena);
    return distances;
}

static double furthest_partner(size_t rows, const double *distances, plain_options options)
{
    if (options.pairing == BCAT_PAIRS_EXACT)
        return 0;
    if (options.pairing == BCAT_PAIRS_ALL && !options.nearest)
        return INFINITY;
    double sorted[rows]; /* The row itself comes first. */
    memcpy(sorted, distances, sizeof sorted);
    bcat__sort(rows, sorted);
    size_t rank = options.nearest ? options.nearest : (size_t)ceil(sqrt((double)rows));
    double last = sorted[bcat__min(rank, rows - 1)];
    return (options.nearest ? last : fmax(last, 1 / (double)rows)) * (1 + 1e-10);
}

void plain_apc(const bcat_table *inputs, size_t input, const double *distances,
               plain_options options, double measures[MEASURES])
{
    size_t rows = bcat_table_rows(inputs), width = bcat_table_columns(inputs);
    bool unordered = bcat_table_levels(inputs, input) > 2;
    double with_sign = 0, absolute = 0, span = 0, weight = 0;
    for (size_t i = 0; i < rows; i++, distances += rows) {
        if (options.is_start && !options.is_start[i])
            continue;
        double limit = furthest_partner(rows, distances, options), w[rows], total = 0;
        for (size_t j = 0; j < rows; j++) {
            bool paired = distances[j] <= limit && (i != j || options.pairing == BCAT_PAIRS_EXACT);
            total += w[j] = paired / (options.constant + distances[j]);
        }
        double x[MOST_COLUMNS] = {};
        for (size_t column = 0; column < width; column++)
            x[column] = input_at(inputs, column, i);
        double own_u = x[input], own_f = wavy(width, x, options.draw);
        for (size_t j = 0; j < rows; j++) {
            if (w[j] == 0)
                continue;
            x[input] = input_at(inputs, input, j);
            double du = x[input] - own_u, df = wavy(width, x, options.draw) - own_f;
            double share = options.raw ? w[j] : w[j] / total;
            with_sign += share * df * ((du > 0) - (du < 0));
            absolute += share * (unordered ? df * df : fabs(df));
            span += share * (unordered ? du != 0 : fabs(du));
            weight += share;
        }
    }
    const double ratios[] = {with_sign / span, absolute / span, with_sign / weight,
                             absolute / weight};
    for (size_t m = 0; m < MEASURES; m++) {
        measures[m] = unordered ? sqrt(ratios[m]) : ratios[m];
        if (!(span > 0) || (unordered && strstr(measure_names[m], "signed")))
            measures[m] = NAN;
    }
}
