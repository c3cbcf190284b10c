/* What warm-up does about several modes. */
#ifndef BCAT_NUTS_MODES_H
#define BCAT_NUTS_MODES_H

#include "nuts/window.h"

/* The chain whose log-density was highest at the end of a closed window. */
size_t bcat__highest_chain(const bcat__run *run, const bcat__window *window);

/* Whether a chain spent the window at rest in a mode with no mass beside that chain's. */
bool bcat__in_negligible_mode(const bcat__run *run, const bcat__window *window, size_t chain);

/* Places where chains have been, latest first. The run's arena owns them. */
typedef struct bcat__visit {
    const struct bcat__visit *earlier;
    size_t chain;
    bcat__probe point;
} bcat__visit;

const bcat__visit *bcat__record_visits(bcat__run *run, const bcat__visit *earlier);

/* Puts a chain back in any mode that it visited and that no chain is in now. If the chain stays,
 * R-hat reports the mode. If it comes and goes, the mode is sampled. */
bcat_status bcat__return_to_lost_modes(bcat__run *run, const bcat__visit *visits, bcat_error *err);

#endif
