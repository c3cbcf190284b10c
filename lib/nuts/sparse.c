#include "nuts/sparse.h"

#include <math.h>

/* A partial correlation below this is dropped. It is well above the error of a Hessian from
 * differences, and a thousand of them still leave the metric a good one. */
constexpr double NEGLIGIBLE = 1e-4;

typedef struct elimination {
    bcat__rows matrix;
    size_t size, most;
    double *floors; /* An entry matters if it exceeds the product of its row's and its column's. */
    size_t
        *degrees; /* The entries off the diagonal in each row, or SIZE_MAX once it is eliminated. */
    bcat__sparse factor;
} elimination;

/* False if the diagonal is not positive, or too many entries stay. */
static bool drop_negligible(const elimination *e)
{
    for (size_t i = 0; i < e->size; i++) {
        e->floors[i] = sqrt(NEGLIGIBLE * bcat__row(e->matrix, i)[i]);
        if (!isnormal(e->floors[i]))
            return false;
    }
    size_t entries = 0;
    for (size_t i = 0; i < e->size && entries <= 2 * e->most; entries += e->degrees[i++]) {
        double *row = bcat__row(e->matrix, i);
        for (size_t j = 0; j < e->size; j++) {
            row[j] = fabs(row[j]) < e->floors[i] * e->floors[j] ? 0 : row[j];
            e->degrees[i] += row[j] != 0 && j != i;
        }
    }
    return entries <= 2 * e->most;
}

/* Makes the next column from the row with the fewest entries, which keeps the rest sparse. */
static bool eliminate(elimination *e)
{
    size_t pivot = 0;
    for (size_t i = 1; i < e->size; i++)
        pivot = e->degrees[i] < e->degrees[pivot] ? i : pivot;
    bcat__sparse *u = &e->factor;
    const double *row = bcat__row(e->matrix, pivot);
    size_t first = u->starts[u->columns], end = first;
    if (!(row[pivot] > 0) || first + e->degrees[pivot] > e->most)
        return false;
    e->degrees[pivot] = SIZE_MAX;
    for (size_t j = 0; j < e->size; j++) {
        if (row[j] == 0 || e->degrees[j] == SIZE_MAX)
            continue;
        e->degrees[j]--;
        if (fabs(row[j]) < e->floors[pivot] * e->floors[j])
            continue;
        u->indices[end] = (uint32_t)j;
        u->values[end++] = row[j] / row[pivot];
    }
    for (size_t a = first; a < end; a++)
        for (size_t b = first; b < end; b++) {
            double *entry = &bcat__row(e->matrix, u->indices[a])[u->indices[b]];
            e->degrees[u->indices[a]] -= *entry != 0 && a != b;
            *entry -= u->values[a] * u->values[b] * row[pivot];
            e->degrees[u->indices[a]] += *entry != 0 && a != b;
        }
    u->scale[pivot] = 1 / sqrt(row[pivot]);
    u->pivots[u->columns] = (uint32_t)pivot;
    u->starts[++u->columns] = (uint32_t)end;
    return true;
}

bcat__sparse bcat__sparse_factor(bcat__rows matrix, size_t size, size_t most, bcat__arena *arena)
{
    elimination e = {.matrix = matrix,
                     .size = size,
                     .most = most,
                     .floors = bcat__doubles(arena, size),
                     .degrees = bcat__take(arena, size, sizeof *e.degrees),
                     .factor = {.pivots = bcat__take(arena, size, sizeof(uint32_t)),
                                .starts = bcat__take(arena, size + 1, sizeof(uint32_t)),
                                .indices = bcat__reserve(arena, most, sizeof(uint32_t)),
                                .values = bcat__reserve(arena, most, sizeof(double)),
                                .scale = bcat__doubles(arena, matrix.width)}};
    bool sound = !arena->failed && drop_negligible(&e);
    while (sound && e.factor.columns < size)
        sound = eliminate(&e);
    return sound ? e.factor : (bcat__sparse){};
}

void bcat__sparse_whiten(const bcat__sparse *factor, double *x)
{
    for (size_t k = 0; k < factor->columns; k++) {
        double sum = x[factor->pivots[k]];
        for (size_t at = factor->starts[k]; at < factor->starts[k + 1]; at++)
            sum += factor->values[at] * x[factor->indices[at]];
        x[factor->pivots[k]] = sum / factor->scale[factor->pivots[k]];
    }
}
