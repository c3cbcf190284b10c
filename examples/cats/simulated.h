/* Cats whose truth is known. */
#ifndef EXAMPLES_CATS_SIMULATED_H
#define EXAMPLES_CATS_SIMULATED_H

#include "../common/program.h"

/* Both tables have the columns of the Austin file that the analysis uses. */

/* The chapter's 1,000 cats, half of them black, with a constant chance of adoption a day. They
 * are watched for `limit` days. */
const bcat_table *simple_cats(const settings *run, double black, double other, double limit);

/* A shelter with ages, kinds of intake, transfers, and a hold on adoptions for three days. */
const bcat_table *shelter_cats(const settings *run);

#endif
