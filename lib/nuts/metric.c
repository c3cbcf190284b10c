#include "nuts/metric.h"

#include <string.h>

bcat__rows bcat__rows_take(size_t count, size_t length, bcat__arena *arena)
{
    size_t width = bcat__padded(length);
    return (bcat__rows){bcat__take(arena, count, width * sizeof(double)), count, width};
}

bcat__metric bcat__metric_take(size_t dimension, bcat__arena *arena)
{
    size_t width = bcat__padded(dimension);
    return (bcat__metric){.scale = bcat__doubles(arena, width),
                          .stretch = bcat__doubles(arena, width),
                          .rows = {.width = width}};
}

void bcat__metric_fix(bcat__metric *metric, size_t dimension, const double *values, bool dense,
                      bcat__arena *arena)
{
    if (!dense) {
        memcpy(metric->scale, values, dimension * sizeof *values);
        return;
    }
    metric->dense = true;
    metric->rows = bcat__rows_take(dimension, dimension, arena);
    for (size_t i = 0; i < dimension && !arena->failed; i++)
        for (size_t j = 0; j <= i; j++)
            bcat__row(metric->rows, j)[i] = values[i * dimension + j];
}

const char *bcat__metric_name(const bcat__metric *metric)
{
    if (metric->rows.count == 0)
        return "diagonal";
    return metric->dense ? "dense" : "low-rank";
}
