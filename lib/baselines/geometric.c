/* Odds per day that are constant within each piece of time. */
#include "baselines/weighted_basis.h"

BCAT_DEFINE_BASELINE(geometric) = {.name = "geometric",
                                   .ratio = BCAT_ODDS_RATIO,
                                   .evaluate = BCAT_OWN(bcat__evaluate_pieces),
                                   .order = 1,
                                   .collapsed = BCAT_OWN(bcat__collapsed_pieces)};
