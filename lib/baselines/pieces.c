/* A hazard that is constant within each piece of time. */
#include "baselines/weighted_basis.h"

void BCAT_OWN(bcat__evaluate_pieces)(const bcat__family *family, const bcat__lanes *lanes,
                                     bcat__span span, const bcat__hazards *out)
{
    weigh_basis(family, 1, lanes, span, out);
}

BCAT_DEFINE_BASELINE(pieces) = {.name = "pieces",
                                .ratio = BCAT_HAZARD_RATIO,
                                .evaluate = BCAT_OWN(bcat__evaluate_pieces),
                                .order = 1,
                                .collapsed = BCAT_OWN(bcat__collapsed_pieces)};
