/* Chooses the clock that suits a dataset's times. */
#ifndef BCAT_MODELS_CHOOSE_CLOCK_H
#define BCAT_MODELS_CHOOSE_CLOCK_H

#include "dataset/dataset.h"
#include "spec/clock.h"

/* With a `step` of NaN, time passes in whole steps if the outcomes lie on a grid that is coarse
 * enough to matter. Otherwise the step is as given, and the outcomes must lie on it. */
bcat_status bcat__choose_clock(const bcat_dataset *data, double step, bcat__clock *clock,
                               bcat_error *err);

/* Fails unless every time suits the chapter's clock of whole days from 1. */
bcat_status bcat__check_whole_days(const bcat_dataset *data, bcat_error *err);

#endif
