#include "baselines/family.h"

#include "baselines/likelihood.h"
#include "core/error.h"

#include <bayescat/families.h>
#include <strings.h>

const bcat__baseline *bcat__baseline_named(const char *name)
{
    const bcat__baseline *const *known = bcat__likelihood_kernels_for(bcat__best_isa())->baselines;
    while (*known && strcasecmp((*known)->name, name) != 0)
        known++;
    return *known;
}

const char *bcat_baseline_name(size_t index)
{
    const bcat__baseline *const *known = bcat__likelihood_kernels_for(BCAT_ISA_BASELINE)->baselines;
    for (; *known; known++) /* Odds per day belong to the chapter's codings. */
        if ((*known)->ratio != BCAT_ODDS_RATIO && index-- == 0)
            return (*known)->name;
    return nullptr;
}

/* The knots are the finite edges, with the first and the last taken four times. */
static double knot(const bcat__family *family, size_t index)
{
    size_t edge = index < BCAT_CUBIC ? 0 : index - (BCAT_CUBIC - 1);
    return family->pieces.edges[bcat__min(edge, family->pieces.count - 1)];
}

/* The recursion of Cox and de Boor, on polynomials in the time into the piece. */
static void expand_splines(const bcat__family *family, size_t piece,
                           double splines[BCAT_CUBIC][BCAT_CUBIC])
{
    double start = family->pieces.edges[piece];
    splines[BCAT_CUBIC - 1][0] = 1;
    for (size_t order = 2; order <= BCAT_CUBIC; order++) {
        /* Each spline of the order below is shared between two of this one. */
        for (size_t m = BCAT_CUBIC + 1 - order; m < BCAT_CUBIC; m++) {
            double low = knot(family, piece + m), width = knot(family, piece + m + order - 1) - low;
            for (size_t power = BCAT_CUBIC; power-- > 0;) {
                double rising =
                    ((start - low) * splines[m][power] + (power ? splines[m][power - 1] : 0)) /
                    width;
                splines[m - 1][power] += splines[m][power] - rising;
                splines[m][power] = rising;
            }
        }
    }
}

bcat_status bcat__family_init(bcat__family *family, bcat__arena *arena, bcat_error *err)
{
    size_t order = family->baseline->order, pieces = family->pieces.count;
    family->per_piece = order ? order : 2;
    family->parameters = order == 1 ? pieces : order ? pieces + order - 2 : 2;
    if (order != BCAT_CUBIC)
        return BCAT_OK;
    double (*polynomials)[BCAT_CUBIC][BCAT_CUBIC] = bcat__take(arena, pieces, sizeof *polynomials);
    if (!polynomials)
        return bcat__out_of_memory(err);
    for (size_t piece = 0; piece + 1 < pieces; piece++)
        expand_splines(family, piece, polynomials[piece]);
    polynomials[pieces - 1][BCAT_CUBIC - 1][0] = 1;
    family->polynomials = (const double *)polynomials;
    return BCAT_OK;
}

double bcat__centre_of(const bcat__family *family, size_t parameter)
{
    const double *edges = family->pieces.edges;
    if (family->baseline->order == 1) {
        double start = fmax(edges[parameter], family->onset), end = edges[parameter + 1];
        return isfinite(end) ? (start + end) / 2 : start + (start - family->onset) / 2;
    }
    double sum = 0;
    for (size_t i = 0; i <= BCAT_CUBIC; i++)
        sum += knot(family, parameter + i);
    return sum / (BCAT_CUBIC + 1);
}
