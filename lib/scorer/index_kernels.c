#include "core/special.h"
#include "kernels/vec.h"
#include "scorer/index.h"

enum { ABREAST = 4 };

/* Each keeps one source of error to about a twentieth of the answer's sd. A skewness g moves an
 * outer quantile by 0.28 g, and the mean by g / 6 times the square of the curvature. */
constexpr double NEARLY_NORMAL = 0.2;
constexpr double ROUGHLY_NORMAL = 0.5;
constexpr double MOST_BIAS = 0.02;
constexpr double MOST_MISFIT = 0.05;
constexpr double TAIL_SDS = 2;
constexpr double MOST_FROM_TAILS = 0.1; /* Times the departure, in sds of the bulk. */
/* From an sd of so many nodes, straight lines between them miss by under a hundredth of it. */
constexpr double WIDE_FOR_LINES = 3;

constexpr double ROOT_OF_3 = 1.7320508075688772;
#define REACH 3 /* In sds, beyond every node that is used. */

typedef struct moments {
    double means[BCAT_BLOCK_ROWS], sds[BCAT_BLOCK_ROWS], departures[BCAT_BLOCK_ROWS];
} moments;

[[gnu::always_inline]] static inline void weigh(const bcat__feature_block *block, size_t from,
                                                size_t row, const double *const weights[2],
                                                size_t constant, vec sums[2][ABREAST])
{
#pragma GCC unroll 4
    for (size_t v = 0; v < ABREAST; v++) {
        sums[0][v] = vec_fill(weights[0][constant]);
        sums[1][v] = vec_fill(weights[1][constant]);
    }
    for (size_t i = from; i < block->count; i++) {
        const double *values = block->values[i] + row;
        double first = weights[0][block->features[i]], second = weights[1][block->features[i]];
#pragma GCC unroll 4
        for (size_t v = 0; v < ABREAST; v++) {
            vec value = vec_load(values + v * LANES);
            sums[0][v] += first * value;
            sums[1][v] += second * value;
        }
    }
}

/* A row's departure counts as 0 unless some component is `skewed`. */
[[gnu::always_inline]] static inline void find_moments(const bcat__index *index,
                                                       const bcat__feature_block *block, size_t row,
                                                       bool skewed, moments *out)
{
    vec sums[2][ABREAST], squares[ABREAST] = {}, cubes[ABREAST] = {};
    weigh(block, 0, row, (const double *const[]){index->mean, index->mean}, index->features, sums);
#pragma GCC unroll 4
    for (size_t v = 0; v < ABREAST; v++)
        vec_store(out->means + row + v * LANES, sums[0][v]);
    for (size_t k = 0, from = 0; k < index->components; k += 2) {
        const double *own = index->loadings + k * (index->features + 1);
        for (int step = 0; step < 2; step++)
            from += from < block->count && block->features[from] + 1 < k;
        weigh(block, from, row, (const double *const[]){own, own + index->features + 1},
              index->features, sums);
#pragma GCC unroll 4
        for (size_t v = 0; v < ABREAST; v++) {
            vec first = sums[0][v] * sums[0][v], second = sums[1][v] * sums[1][v];
            squares[v] += first + second;
            if (skewed)
                cubes[v] += index->departures[k] * first * vec_abs(sums[0][v]) +
                            index->departures[k + 1] * second * vec_abs(sums[1][v]);
        }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < ABREAST; v++) {
        vec sd = vec_sqrt(squares[v]);
        vec_store(out->sds + row + v * LANES, sd);
        vec_store(out->departures + row + v * LANES,
                  skewed ? cubes[v] / (squares[v] * sd) : (vec){});
    }
}

static inline double on_line(const bcat__index *index, double place)
{
    int node = (int)place;
    return index->values[node] + (place - node) * (index->values[node + 1] - index->values[node]);
}

/* Fails where the mean rests more on the tails than the draws' likeness to a normal warrants. */
static bool average_widely(const bcat__index *index, double place, double width, double departure,
                           double *mean)
{
    double middle = bcat__index_value(index, place), sum = 0, tails = 0, bulk_squares = 0;
    for (size_t node = 0; node < BCAT_NORMAL_NODES; node++) {
        double z = bcat__normal_node(node), weight = index->normal_weights[node];
        double gap = bcat__index_value(index, place + z * width) - middle;
        sum += weight * gap;
        tails += fabs(z) > TAIL_SDS ? weight * fabs(gap) : 0;
        bulk_squares += fabs(z) > TAIL_SDS ? 0 : weight * gap * gap;
    }
    *mean = middle + sum;
    return tails * (departure > 0 ? departure : index->largest_departure) <=
           MOST_FROM_TAILS * sqrt(bulk_squares);
}

/* NaN fails every test here. */
static inline bool answer_row(const bcat__index *index, double mean, double sd, double departure,
                              bool intervals, double *out)
{
    double place = (mean - index->origin) * index->per_step, width = sd * index->per_step;
    if (!(place - REACH * width >= index->first && place + REACH * width <= index->last))
        return false;
    const bcat__stretch_limits *limits = &index->limits[(unsigned)place / BCAT_NODES_PER_STRETCH];
    bool narrow = sd <= limits->widest, forgiving = narrow && !intervals;
    if (!(limits->bias <= MOST_BIAS * sd &&
          limits->misfit <= MOST_MISFIT * (forgiving ? limits->widest : sd) &&
          departure <= (forgiving ? ROUGHLY_NORMAL : NEARLY_NORMAL)) ||
        (intervals && !narrow))
        return false;
    if (!narrow)
        return average_widely(index, place, width, departure, out);
    /* Gauss and Hermite's rule of three points. */
    if (!intervals && width >= WIDE_FOR_LINES) {
        *out = (4 * on_line(index, place) + on_line(index, place - ROOT_OF_3 * width) +
                on_line(index, place + ROOT_OF_3 * width)) *
               (1.0 / 6);
        return true;
    }
    double middle = bcat__index_value(index, place);
    double below = bcat__index_value(index, place - ROOT_OF_3 * width) - middle;
    double above = bcat__index_value(index, place + ROOT_OF_3 * width) - middle;
    double shift = (below + above) * (1.0 / 6), outer = copysign(BCAT_Z_95 * width, above);
    out[0] = middle + shift;
    if (intervals) {
        out[1] = sqrt((below * below + above * above) / 6 - shift * shift);
        out[2] = bcat__index_value(index, place - outer);
        out[3] = middle;
        out[4] = bcat__index_value(index, place + outer);
    }
    return true;
}

static uint32_t answer(const bcat__index *index, const bcat__feature_block *block, uint32_t wanted,
                       bool intervals, double *out, size_t stride)
{
    moments m;
    uint32_t answered = 0;
    for (size_t row = 0; row < block->rows; row += (size_t)ABREAST * LANES) {
        if (index->largest_departure > NEARLY_NORMAL)
            find_moments(index, block, row, true, &m);
        else
            find_moments(index, block, row, false, &m);
    }
    for (size_t row = 0; row < block->rows; row++)
        if (wanted >> row & 1 && answer_row(index, m.means[row], m.sds[row], m.departures[row],
                                            intervals, out + row * stride))
            answered |= 1U << row;
    return answered;
}

BCAT_DEFINE_KERNELS(bcat__index_kernels) = {answer};
