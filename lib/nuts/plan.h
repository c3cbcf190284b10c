/* How the kept draws are made: the kind of step, and how far a transition goes. */
#ifndef BCAT_NUTS_PLAN_H
#define BCAT_NUTS_PLAN_H

#include "nuts/metric.h"

/* The steps of this size, or of the user's. */
bcat__dynamics bcat__dynamics_for(const bcat__run *run, double step_size);

/* The greatest step worth tuning to. */
double bcat__largest_step(const bcat__run *run);

/* Sets the run's dynamics, Langevin plan and interval between trees. Under the final metric, whose
 * fit was `fit`, trees lasted `tree_time` on average: 0 if there were too few to say. */
void bcat__plan_transitions(bcat__run *run, const bcat__metric_fit *fit, double step_size,
                            double tree_time);

#endif
