/* The loop over lanes of a hazard that is a weighted sum of B-splines, of any order. */
#ifndef BCAT_BASELINES_WEIGHTED_BASIS_H
#define BCAT_BASELINES_WEIGHTED_BASIS_H

#include "baselines/baseline.h"
#include "kernels/links.h"

/* For pieces in which the hazard is constant. */
void BCAT_OWN(bcat__evaluate_pieces)(const bcat__family *family, const bcat__lanes *lanes,
                                     bcat__span span, const bcat__hazards *out);
double BCAT_OWN(bcat__collapsed_pieces)(const bcat__family *family, const bcat__design *design,
                                        size_t cause, bcat__predictor_slots slots, double *scratch);

static inline vec cubic_area(const double *c, vec u)
{
    return u * (c[0] + u * (c[1] * 0.5 + u * (c[2] * (1.0 / 3) + u * (c[3] * 0.25))));
}

/* Writes each function's area over a span, and its height at the end. */
[[gnu::always_inline]] static inline void basis_over(const bcat__family *family, size_t order,
                                                     const bcat__lanes *lanes, vec from, vec to,
                                                     vec *areas, vec *heights)
{
    const double *edges = family->pieces.edges;
    size_t end = bcat__end_parameter(family, lanes->end);
    for (size_t k = bcat__first_parameter(family, lanes->first); order > 1 && k < end; k++)
        areas[k] = heights[k] = (vec){};
    for (size_t piece = lanes->first; piece < lanes->end; piece++) {
        vec low = vec_fill(edges[piece]), high = vec_fill(edges[piece + 1]);
        vec start = vec_min(vec_max(from, low), high) - low;
        vec stop = vec_min(vec_max(to, low), high) - low;
        vec_mask ends_here = (to <= high) & (to > (piece ? low : vec_fill(-1)));
        if (order == 1) {
            areas[piece] = stop - start;
            heights[piece] = vec_select(ends_here, vec_fill(1), (vec){});
            continue;
        }
        const double *c = family->polynomials + piece * order * order;
        bool late = vec_bits(start > 0), any_ends = vec_bits(ends_here);
        for (size_t m = 0, k = bcat__first_parameter(family, piece); m < order; m++, k++) {
            areas[k] += late ? cubic_area(c, stop) - cubic_area(c, start) : cubic_area(c, stop);
            if (any_ends)
                heights[k] += vec_select(
                    ends_here, c[0] + stop * (c[1] + stop * (c[2] + stop * c[3])), (vec){});
            c += order;
        }
    }
}

[[gnu::always_inline]] static inline void weigh_basis(const bcat__family *family, size_t order,
                                                      const bcat__lanes *lanes, bcat__span span,
                                                      const bcat__hazards *wanted)
{
    const bcat__hazards out = *wanted;
    const double *rates = lanes->parameters;
    size_t first = bcat__first_parameter(family, lanes->first), stride = lanes->stride;
    size_t end = bcat__end_parameter(family, lanes->end);
    vec areas[BCAT_MAX_PARAMETERS], heights[BCAT_MAX_PARAMETERS];
    for (size_t i = 0; i < lanes->count; i += LANES) {
        if (i == 0 || span.step)
            basis_over(family, order, lanes, span.from ? vec_load(span.from + i) : (vec){},
                       vec_load(span.to + i), areas, heights);
        vec cumulative = {}, hazard = vec_fill(TINY);
        for (size_t k = first; k < end; k++) {
            vec rate = vec_load(rates + k * stride + i);
            cumulative += rate * areas[k];
            hazard += rate * heights[k];
        }
        vec_store(out.cumulative + i, cumulative);
        for (size_t k = first; out.cumulative_slopes && k < end; k++)
            vec_store(out.cumulative_slopes + k * stride + i, areas[k]);
        if (!out.log_hazard)
            continue;
        vec_store(out.log_hazard + i, vec_log(hazard));
        vec share = 1 / hazard;
        for (size_t k = first; out.hazard_slopes && k < end; k++)
            vec_store(out.hazard_slopes + k * stride + i, heights[k] * share);
    }
}

#endif
