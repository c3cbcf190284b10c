/* One transition of multinomial NUTS. */
#ifndef BCAT_NUTS_TREE_H
#define BCAT_NUTS_TREE_H

#include "nuts/integrator.h"

/* Its states must fit a bcat__state_set. */
enum { BCAT_DEEPEST_TREE = 20 };

bcat_status bcat__tree_move(bcat__integrator *integrator, bcat__dynamics dynamics,
                            size_t max_depth);

#endif
