/* A constant hazard. */
#include "baselines/weighted_basis.h"

static double time_ratio(double)
{
    return -1;
}

BCAT_DEFINE_BASELINE(exponential) = {.name = "exponential",
                                     .ratio = BCAT_HAZARD_RATIO,
                                     .evaluate = BCAT_OWN(bcat__evaluate_pieces),
                                     .time_ratio = time_ratio,
                                     .order = 1,
                                     .one_piece = true,
                                     .collapsed = BCAT_OWN(bcat__collapsed_pieces)};
