#include "models/smooth.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/sort.h"

enum { KNOTS = 10, FUNCTIONS = KNOTS - 2, PIECES = KNOTS + 1, MOST_POINTS = 4096 };

typedef double spline[PIECES][BCAT_CUBIC];

/* Evenly spaced order statistics stand for the rows. */
typedef struct points {
    size_t count;
    double *values;
} points;

/* Ties count by the root of their size, so that knots go where rows are and where values are. */
static size_t place_knots(const points *p, double knots[KNOTS])
{
    double total = 0, passed = 0;
    size_t count = 0, distinct = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0, end; i < p->count; i = end) {
            for (end = i; end < p->count && p->values[end] == p->values[i];)
                end++;
            *(pass ? &passed : &total) += sqrt((double)(end - i));
            distinct += !pass;
            double wanted = total * (0.01 + 0.98 * (double)count / (KNOTS - 1));
            if (pass && count < KNOTS && (distinct <= KNOTS || passed >= wanted))
                knots[count++] = p->values[i];
        }
    }
    return count;
}

/* Integrates, twice, a second derivative that peaks at one inner knot. */
static void bend_at(const bcat__pieces *knots, size_t edge, spline f)
{
    const double *edges = knots->edges;
    double spacing = (edges[edge + 1] - edges[edge - 1]) / 2, peak = 1 / (spacing * spacing);
    for (size_t piece = edge - 1; piece + 1 < knots->count; piece++) {
        double *c = f[piece], w = edges[piece + 1] - edges[piece];
        c[2] = piece == edge ? peak / 2 : 0;
        c[3] = piece > edge ? 0 : (piece == edge ? -peak : peak) / (6 * w);
        f[piece + 1][0] = c[0] + w * (c[1] + w * (c[2] + w * c[3]));
        f[piece + 1][1] = c[1] + w * (2 * c[2] + 3 * w * c[3]);
    }
}

/* Takes out the least-squares line, and writes what is left at the points. */
static void remove_line(const bcat__pieces *knots, const points *p, spline f, double *left)
{
    const bcat__smooth alone = {1, *knots, &f[0][0]};
    const bcat__part part = {.smooth = &alone};
    double centre = 0, level = 0, squares = 0, products = 0;
    for (size_t i = 0; i < p->count; i++) {
        left[i] = bcat__part_value(&part, (const double *const *)&p->values, i);
        centre += p->values[i] / (double)p->count;
        level += left[i] / (double)p->count;
    }
    for (size_t i = 0; i < p->count; i++) {
        squares += (p->values[i] - centre) * (p->values[i] - centre);
        products += (p->values[i] - centre) * left[i];
    }
    double slope = products / squares;
    for (size_t i = 0; i < p->count; i++)
        left[i] -= level + slope * (p->values[i] - centre);
    for (size_t piece = 0; piece < knots->count; piece++) {
        f[piece][0] -= level + slope * (knots->edges[piece] - centre);
        f[piece][1] -= slope;
    }
}

/* A rotation keeps the coefficients' prior as it is. */
static bool rotate(const points *p, double *left, bcat__smooth *smooth)
{
    size_t count = smooth->functions, cells = smooth->knots.count * BCAT_CUBIC;
    spline bends[FUNCTIONS] = {{{}}};
    double products[FUNCTIONS * FUNCTIONS] = {}, vectors[FUNCTIONS * FUNCTIONS], trace = 0;
    double values[FUNCTIONS], work[2 * FUNCTIONS];
    for (size_t j = 0; j < count; j++) {
        bend_at(&smooth->knots, j + 2, bends[j]);
        remove_line(&smooth->knots, p, bends[j], left + j * p->count);
    }
    for (size_t cell = 0; cell < count * count; cell++)
        for (size_t i = 0; i < p->count; i++)
            products[cell] += left[cell / count * p->count + i] * left[cell % count * p->count + i];
    for (size_t j = 0; j < count; j++)
        trace += products[j * count + j] / (double)p->count;
    if (!(trace > 0) || !bcat__symmetric_eigen(count, products, values, vectors, work))
        return false;
    for (size_t cell = 0; cell < count * cells; cell++)
        for (size_t j = 0; j < count; j++)
            smooth->polynomials[cell] += vectors[cell / cells * count + j] / sqrt(trace) *
                                         bends[j][cell % cells / BCAT_CUBIC][cell % BCAT_CUBIC];
    return true;
}

static bcat_status choose(const bcat_dataset *data, size_t input, bcat__arena *scratch,
                          bcat__arena *arena, bcat__smooth *smooth, bcat_error *err)
{
    const char *column = data->schema->inputs[input].column;
    points p = {bcat__min(data->rows, MOST_POINTS),
                bcat__take_copy(scratch, data->values[input], data->rows, sizeof(double))};
    double *left = bcat__doubles(scratch, FUNCTIONS * p.count), knots[KNOTS];
    if (scratch->failed)
        return bcat__out_of_memory(err);
    bcat__sort(data->rows, p.values);
    for (size_t i = 0; i < p.count; i++)
        p.values[i] = p.values[(2 * i + 1) * data->rows / (2 * p.count)];
    size_t count = place_knots(&p, knots);
    if (count < 3)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "column \"%s\" has too few values for a curve; make it a covariate",
                          column);
    smooth->functions = count - 2;
    smooth->polynomials = bcat__doubles(arena, smooth->functions * (count + 1) * BCAT_CUBIC);
    BCAT_TRY(bcat__pieces_from_breaks(count, knots, arena, &smooth->knots, err));
    if (!smooth->polynomials)
        return bcat__out_of_memory(err);
    smooth->knots.edges[0] = knots[0];
    return rotate(&p, left, smooth)
               ? BCAT_OK
               : bcat__fail(err, BCAT_ERR_DATA, "the values of %s are too extreme; rescale them",
                            column);
}

bcat_status bcat__choose_smooth(const bcat_dataset *data, size_t input, bcat__arena *arena,
                                bcat__smooth *smooth, bcat_error *err)
{
    bcat__arena scratch = {};
    bcat_status status = choose(data, input, &scratch, arena, smooth, err);
    bcat__arena_release(&scratch);
    return status;
}
