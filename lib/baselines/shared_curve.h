/* A weighted basis whose weights all cases share, up to a factor: one polynomial in each piece of
 * time. A case then costs the same however many parameters there are. */
#ifndef BCAT_BASELINES_SHARED_CURVE_H
#define BCAT_BASELINES_SHARED_CURVE_H

#include "baselines/weighted_basis.h"

/* Sums of derivatives by a piece's members. */
typedef struct piece_sums {
    vec before, powers[BCAT_CUBIC];
} piece_sums;

typedef struct curve_piece {
    piece_sums by;
    double start, width;
    double before;             /* The cumulative hazard at its start. */
    double powers[BCAT_CUBIC]; /* The hazard, in the time since then. */
} curve_piece;

typedef struct shared_curve {
    const bcat__family *family;
    double *rates; /* Each parameter's weight over the first's. */
    curve_piece *pieces;
} shared_curve;

/* Some times, with the pieces from `first` to `last` that they lie in. */
typedef struct placed_times {
    const double *times;
    size_t count, first, last;
} placed_times;

/* The polynomial of the function `m` of those that act in a piece. */
static inline const double *basis_polynomial(const bcat__family *family, size_t piece, size_t m)
{
    static const double level[BCAT_CUBIC] = {1};
    return family->polynomials ? family->polynomials + (piece * BCAT_CUBIC + m) * BCAT_CUBIC
                               : level;
}

static inline void curve_start(const shared_curve *curve, const double *log_weights)
{
    const bcat__family *family = curve->family;
    for (size_t k = 0; k < family->parameters; k += LANES)
        vec_store(curve->rates + k,
                  exp_or_infinity(vec_load_first(log_weights + k, family->parameters - k, 0) -
                                  log_weights[0]));
    double before = 0;
    for (size_t i = 0; i < family->pieces.count; i++) {
        curve_piece *piece = &curve->pieces[i];
        double start = fmax(family->pieces.edges[i], family->onset),
               end = family->pieces.edges[i + 1];
        *piece = (curve_piece){.start = start,
                               .width = end > start && isfinite(end) ? end - start : 0,
                               .before = before};
        for (size_t m = 0, k = bcat__first_parameter(family, i); m < family->per_piece; m++, k++)
            for (size_t power = 0; power < BCAT_CUBIC; power++)
                piece->powers[power] += curve->rates[k] * basis_polynomial(family, i, m)[power];
        before += cubic_area(piece->powers, vec_fill(piece->width))[0];
    }
}

static inline placed_times curve_place(const shared_curve *curve, size_t count, const double *times)
{
    vec low = vec_load(times), high = low;
    for (size_t i = LANES; i < count; i += LANES) {
        low = vec_min(low, vec_load(times + i));
        high = vec_max(high, vec_load(times + i));
    }
    const bcat__pieces *pieces = &curve->family->pieces;
    placed_times placed = {times, count, bcat__piece_at(pieces, low[0]), 0};
    while (placed.first > 0 && vec_bits(low <= pieces->edges[placed.first]))
        placed.first--;
    placed.last = placed.first;
    while (vec_bits(high > pieces->edges[placed.last + 1]))
        placed.last++;
    return placed;
}

/* Writes the cumulative hazard from the onset and, unless it is NULL, the hazard. */
static inline void curve_at(const shared_curve *curve, placed_times at, double *cumulative,
                            double *hazard)
{
    for (size_t p = at.first; p <= at.last; p++) {
        const curve_piece *piece = &curve->pieces[p];
        const double *c = piece->powers, edge = curve->family->pieces.edges[p];
        for (size_t i = 0; i < at.count; i += LANES) {
            vec time = vec_load(at.times + i), u = vec_max(time - piece->start, (vec){});
            vec own = piece->before + cubic_area(c, u);
            vec_store(cumulative + i,
                      p == at.first ? own : vec_select(time > edge, own, vec_load(cumulative + i)));
            if (!hazard)
                continue;
            own = c[0] + u * (c[1] + u * (c[2] + u * c[3]));
            vec_store(hazard + i,
                      p == at.first ? own : vec_select(time > edge, own, vec_load(hazard + i)));
        }
    }
}

/* Takes in derivatives by the cumulative hazard and the hazard at `u` into the piece. */
static inline void add_derivatives(piece_sums *sums, vec u, vec area, vec height)
{
    sums->before += area;
    area *= u;
    sums->powers[0] += height + area;
    sums->powers[1] += u * (height + area * (1.0 / 2));
    sums->powers[2] += u * u * (height + area * (1.0 / 3));
    sums->powers[3] += u * u * u * (height + area * (1.0 / 4));
}

/* Takes in derivatives by what curve_at wrote. */
static inline void curve_add(const shared_curve *curve, placed_times at, const vec *by_cumulative,
                             const vec *by_hazard)
{
    const double *edges = curve->family->pieces.edges;
    for (size_t p = at.first; p <= at.last; p++) {
        curve_piece *piece = &curve->pieces[p];
        piece_sums sums = piece->by;
        for (size_t i = 0; i < at.count; i += LANES) {
            vec time = vec_load(at.times + i), u = vec_max(time - piece->start, (vec){});
            vec_mask here = (time > (p ? edges[p] : -1)) & (time <= edges[p + 1]);
            vec area = vec_select(here, by_cumulative[i / LANES], (vec){});
            vec height = by_hazard ? vec_select(here, by_hazard[i / LANES], (vec){}) : (vec){};
            add_derivatives(&sums, u, area, height);
        }
        piece->by = sums;
    }
}

/* The whole likelihood of plain rows, in one pass. They come in the order of their pieces. */
[[gnu::always_inline]] static inline vec
curve_plain(const shared_curve *curve, const bcat__block *block, bool ended, vec *etas)
{
    const double *edges = curve->family->pieces.edges,
                 *times = block->values + BCAT_LOWERS * block->width;
    size_t count = block->width / LANES;
    vec total = {}, risks[BCAT_BLOCK_WIDTH / LANES];
    for (size_t v = 0; v < count; v++) {
        vec weight = vec_load(block->values + BCAT_WEIGHTS * block->width + v * LANES);
        risks[v] = weight * vec_min(exp_or_infinity(etas[v]), vec_fill(HUGE_RATE));
        total += ended ? weight * etas[v] : (vec){};
        etas[v] = ended ? -weight : (vec){};
    }
    for (size_t p = bcat__piece_at(&curve->family->pieces, times[0]), v = 0; v < count; p++) {
        const curve_piece piece = curve->pieces[p];
        const double *c = piece.powers;
        piece_sums sums = piece.by;
        for (; v < count; v++) {
            vec time = vec_load(times + v * LANES), u = vec_max(time - piece.start, (vec){}),
                height = {};
            vec_mask later = time > edges[p + 1], here = (time > (p ? edges[p] : -1)) & ~later;
            vec risk = vec_select(here, risks[v], (vec){}),
                own = risk * (piece.before + cubic_area(c, u));
            total -= own;
            etas[v] += own;
            if (ended) {
                vec weight = vec_select(
                    here, vec_load(block->values + BCAT_WEIGHTS * block->width + v * LANES),
                    (vec){});
                vec hazard = vec_abs(c[0] + u * (c[1] + u * (c[2] + u * c[3]))) + TINY;
                total += weight * log_of_positive(hazard);
                height = -weight / hazard;
            }
            add_derivatives(&sums, u, risk, height);
            if (vec_bits(later))
                break;
        }
        curve->pieces[p].by = sums;
    }
    return total;
}

/* Subtracts what they come to by each log weight. */
static inline void curve_finish(const shared_curve *curve, double *gradient)
{
    const bcat__family *family = curve->family;
    vec later = {};
    for (size_t i = family->pieces.count; i-- > 0;) {
        const curve_piece *piece = &curve->pieces[i];
        double by_powers[BCAT_CUBIC], reach = piece->width;
        for (size_t power = 0; power < BCAT_CUBIC; power++, reach *= piece->width)
            by_powers[power] =
                vec_sum(piece->by.powers[power] + later * (reach / (double)(power + 1)));
        for (size_t m = 0, k = bcat__first_parameter(family, i); m < family->per_piece; m++, k++) {
            const double *c = basis_polynomial(family, i, m);
            gradient[k] -= curve->rates[k] * (c[0] * by_powers[0] + c[1] * by_powers[1] +
                                              c[2] * by_powers[2] + c[3] * by_powers[3]);
        }
        later += piece->by.before;
    }
}

#endif
