#include "kernels/sampler_kernels.h"

#include "kernels/vec.h"

/* Vectors in a unit of padding: a loop over them keeps as many sums in flight. */
enum { GROUP = BCAT_MAX_LANES / LANES };

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

ALWAYS_INLINE void project_block(size_t count, bcat__rows rows, size_t first, const double *vector,
                                 double *out)
{
    vec sums[4][GROUP] = {{{}}};
    for (size_t i = 0; i < rows.width; i += BCAT_MAX_LANES)
        for (size_t r = 0; r < count; r++)
            for (size_t k = 0; k < GROUP; k++)
                sums[r][k] += vec_load(bcat__row(rows, first + r) + i + k * LANES) *
                              vec_load(vector + i + k * LANES);
    for (size_t r = 0; r < count; r++) {
        for (size_t k = 1; k < GROUP; k++)
            sums[r][0] += sums[r][k];
        out[first + r] = vec_sum(sums[r][0]);
    }
}

static void project(bcat__rows rows, const double *vector, double *out)
{
    size_t r = 0;
    for (; r + 4 <= rows.count; r += 4)
        project_block(4, rows, r, vector, out);
    for (; r < rows.count; r++)
        project_block(1, rows, r, vector, out);
}

/* Adds `count` weighted rows to `base`, which NULL makes 0. */
ALWAYS_INLINE void combine_block(size_t count, bcat__rows rows, size_t first, const double *weights,
                                 size_t stride, const double *base, double *out)
{
    vec factors[4];
    for (size_t r = 0; r < count; r++)
        factors[r] = vec_fill(weights[(first + r) * stride]);
    for (size_t i = 0; i < rows.width; i += LANES) {
        vec sum = base ? vec_load(base + i) : vec_fill(0);
        for (size_t r = 0; r < count; r++)
            sum += factors[r] * vec_load(bcat__row(rows, first + r) + i);
        vec_store(out + i, sum);
    }
}

ALWAYS_INLINE void combine_onto(bcat__rows rows, const double *weights, size_t stride,
                                const double *base, double *out)
{
    size_t r = 0;
    for (; r + 4 <= rows.count; r += 4, base = out)
        combine_block(4, rows, r, weights, stride, base, out);
    for (; r < rows.count; r++, base = out)
        combine_block(1, rows, r, weights, stride, base, out);
    if (rows.count == 0)
        combine_block(0, rows, 0, weights, stride, base, out);
}

static void combine(bcat__rows rows, const double *weights, size_t stride, double *out)
{
    combine_onto(rows, weights, stride, nullptr, out);
}

static void stretch(bcat__rows rows, const double *factors, const double *vector, double *out,
                    double *work)
{
    project(rows, vector, work);
    for (size_t r = 0; r < rows.count; r++)
        work[r] *= factors[r];
    combine_onto(rows, work, 1, vector, out);
}

/* Solves U y = x in place. */
static void solve_forward(const bcat__sparse *u, double *x)
{
    for (size_t k = 0, at = 0; k < u->columns; k++)
        for (double known = x[u->pivots[k]]; at < u->starts[k + 1]; at++)
            x[u->indices[at]] -= u->values[at] * known;
}

/* Solves U' y = x in place. */
static void solve_backward(const bcat__sparse *u, double *x)
{
    for (size_t k = u->columns; k-- > 0;) {
        double sum = x[u->pivots[k]];
        for (size_t at = u->starts[k + 1]; at-- > u->starts[k];)
            sum -= u->values[at] * x[u->indices[at]];
        x[u->pivots[k]] = sum;
    }
}

ALWAYS_INLINE void apply_scale(const bcat__metric *metric, const double *vector, double *out)
{
    const double *scale = metric->sparse.columns > 0 ? metric->sparse.scale : metric->scale;
    for (size_t i = 0; i < metric->rows.width; i += LANES)
        vec_store(out + i, vec_load(scale + i) * vec_load(vector + i));
}

static void force_of(const bcat__metric *metric, const double *gradient, double *out, double *work)
{
    if (metric->dense) {
        project(metric->rows, gradient, out);
        return;
    }
    if (metric->sparse.columns > 0) {
        gradient = memcpy(out, gradient, metric->rows.width * sizeof *out);
        solve_forward(&metric->sparse, out);
    }
    apply_scale(metric, gradient, out);
    if (metric->rows.count > 0)
        stretch(metric->rows, metric->stretch, out, out, work);
}

static void velocity_of(const bcat__metric *metric, const double *whitened, double *out,
                        double *work)
{
    if (metric->dense) {
        combine(metric->rows, whitened, 1, out);
        return;
    }
    if (metric->rows.count > 0) {
        stretch(metric->rows, metric->stretch, whitened, out, work);
        whitened = out;
    }
    apply_scale(metric, whitened, out);
    solve_backward(&metric->sparse, out);
}

ALWAYS_INLINE vec force_at(bool diagonal, const double *scale, bcat__state state, size_t i)
{
    return diagonal ? vec_load(scale + i) * vec_load(state.gradient + i)
                    : vec_load(state.force + i);
}

/* With a diagonal metric the drift joins this pass. */
ALWAYS_INLINE void first_kick(bool diagonal, bcat__metric metric, bcat__state from, bcat__state to,
                              bcat__leap leap)
{
    double kick = leap.kick, drift = leap.drift;
    for (size_t i = 0; i < metric.rows.width; i += LANES) {
        vec force = force_at(diagonal, metric.scale, from, i);
        vec half = vec_load(from.momentum + i) + kick * force;
        vec_store(to.momentum + i, half);
        if (diagonal)
            vec_store(to.x + i, vec_load(from.x + i) + drift * vec_load(metric.scale + i) * half);
    }
}

static void depart(const bcat__metric *metric, const bcat__state *from, bcat__state *to,
                   bcat__leap leap, double *work)
{
    if (bcat__is_diagonal(metric)) {
        first_kick(true, *metric, *from, *to, leap);
        return;
    }
    first_kick(false, *metric, *from, *to, leap);
    size_t width = metric->rows.width;
    velocity_of(metric, to->momentum, work, work + width);
    for (size_t i = 0; i < width; i += LANES)
        vec_store(to->x + i, vec_load(from->x + i) + leap.drift * vec_load(work + i));
}

ALWAYS_INLINE double second_kick(bool diagonal, bcat__metric metric, bcat__state to,
                                 bcat__leap leap)
{
    double kick = leap.kick;
    vec square = {};
    for (size_t i = 0; i < metric.rows.width; i += LANES) {
        vec force = force_at(diagonal, metric.scale, to, i), half = vec_load(to.momentum + i);
        vec momentum = half + kick * force;
        square += momentum * momentum;
        vec_store(to.momentum + i, momentum);
    }
    return vec_sum(square) / 2;
}

static double arrive(const bcat__metric *metric, bcat__state *to, bcat__leap leap, double *work)
{
    if (bcat__is_diagonal(metric))
        return second_kick(true, *metric, *to, leap);
    force_of(metric, to->gradient, to->force, work);
    return second_kick(false, *metric, *to, leap);
}

static double refresh(size_t count, double kept, double added, const double *normals,
                      double *momentum)
{
    vec square = {};
    for (size_t i = 0; i < count; i += LANES) {
        vec normal =
            i + LANES <= count ? vec_load(normals + i) : vec_load_first(normals + i, count - i, 0);
        vec mixed = kept * vec_load(momentum + i) + added * normal;
        square += mixed * mixed;
        vec_store(momentum + i, mixed);
    }
    return vec_sum(square) / 2;
}

/* For two single points the first test is enough. */
ALWAYS_INLINE bool join_parts(bool points, size_t width, bcat__ends early, bcat__ends late,
                              double *sum)
{
    vec dots[8] = {{}};
    for (size_t i = 0; i < width; i += LANES) {
        vec early_sum = vec_load(early.sum + i), late_sum = vec_load(late.sum + i);
        vec first = points ? early_sum : vec_load(early.first + i);
        vec last = points ? late_sum : vec_load(late.last + i);
        vec whole = early_sum + late_sum;
        dots[0] += whole * first;
        dots[1] += whole * last;
        if (!points) {
            vec before = vec_load(early.last + i), after = vec_load(late.first + i);
            dots[2] += (early_sum + after) * first;
            dots[3] += (early_sum + after) * after;
            dots[4] += (late_sum + before) * before;
            dots[5] += (late_sum + before) * last;
            dots[6] += (whole + early_sum) * late_sum; /* |whole|^2 - |early|^2 */
            dots[7] += (whole + late_sum) * early_sum;
        }
        vec_store(sum + i, whole);
    }
    bool onward = true;
    for (size_t k = 0; k < (points ? 2 : 8); k++)
        onward &= vec_sum(dots[k]) > 0;
    return !onward;
}

static bool join(size_t width, bcat__ends early, bcat__ends late, double *sum)
{
    return late.first == late.last ? join_parts(true, width, early, late, sum)
                                   : join_parts(false, width, early, late, sum);
}

typedef uint64_t vec_words __attribute__((vector_size(sizeof(vec))));

static inline vec_words rotate(vec_words bits, int left)
{
    return bits << left | bits >> (64 - left);
}

/* Strictly between 0 and 1. */
static inline vec next_uniform(vec_words s[4])
{
    vec_words bits = rotate(s[0] + s[3], 23) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate(s[3], 45);
    return (vec)(bits >> 12 | (vec_words)vec_fill(1)) - (1 - 0x1p-53);
}

/* By Box and Muller's transform, which has no branch. */
static void normals(bcat__generators *generators, size_t count, double *out)
{
    for (size_t lane = 0; lane < BCAT_MAX_LANES; lane += LANES) {
        vec_words state[4];
        for (size_t k = 0; k < 4; k++)
            memcpy(&state[k], &generators->words[k][lane], sizeof *state);
        for (size_t i = lane; i < count; i += 2 * BCAT_MAX_LANES) {
            vec_store(out + i, next_uniform(state));
            vec_store(out + i + BCAT_MAX_LANES, next_uniform(state));
        }
        for (size_t k = 0; k < 4; k++)
            memcpy(&generators->words[k][lane], &state[k], sizeof *state);
    }
    for (size_t lane = 0; lane < BCAT_MAX_LANES; lane += LANES) {
        for (size_t i = lane; i < count; i += 2 * BCAT_MAX_LANES) {
            vec radius = vec_sqrt(-2 * vec_log(vec_load(out + i))), cosine;
            vec sine = vec_sincospi(2 * vec_load(out + i + BCAT_MAX_LANES), &cosine);
            vec_store(out + i, radius * sine);
            vec_store(out + i + BCAT_MAX_LANES, radius * cosine);
        }
    }
}

BCAT_DEFINE_KERNELS(bcat__sampler_kernels) = {.project = project,
                                              .combine = combine,
                                              .stretch = stretch,
                                              .force = force_of,
                                              .velocity = velocity_of,
                                              .depart = depart,
                                              .arrive = arrive,
                                              .refresh = refresh,
                                              .join = join,
                                              .normals = normals};
