#ifndef BCAT_VALIDATION_SCORES_H
#define BCAT_VALIDATION_SCORES_H

#include "validation/held_out.h"

/* Clears the tables that are wanted, and checks the arguments that both public calls have. */
bcat_status bcat__begin_validation(double horizon, bcat_table **scores, bcat_table **calibration,
                                   bcat_error *err);

/* The tables of validation.h, once every part has been predicted. */
bcat_status bcat__score_held_out(bcat__held_out *held, bcat_table **scores,
                                 bcat_table **calibration, bcat_error *err);

#endif
