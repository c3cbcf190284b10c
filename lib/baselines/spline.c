/* A hazard that is a cubic spline with positive weights, and constant after its last knot: the
 * M-spline hazard of Jackson (2023), with each function scaled so that equal weights are flat. */
#include "baselines/weighted_basis.h"

static void evaluate(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    weigh_basis(family, BCAT_CUBIC, lanes, span, out);
}

BCAT_DEFINE_BASELINE(spline) = {
    .name = "spline", .ratio = BCAT_HAZARD_RATIO, .evaluate = evaluate, .order = BCAT_CUBIC};
