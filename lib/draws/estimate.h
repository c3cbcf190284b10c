/* What the draws say about each variable, and how well. */
#ifndef BCAT_DRAWS_ESTIMATE_H
#define BCAT_DRAWS_ESTIMATE_H

#include "core/memory.h"
#include "draws/draws.h"

/* Why diagnostics are undefined or need a remark. */
typedef enum bcat__remark {
    BCAT_REMARK_NONE,
    BCAT_REMARK_NAN,
    BCAT_REMARK_INFINITE,
    BCAT_REMARK_TOO_FEW,
    BCAT_REMARK_CONSTANT,
    BCAT_REMARK_ALTERNATING,
    BCAT_REMARK_CAPPED,
    BCAT_REMARK_TIED_TAIL
} bcat__remark;

/* The shortest chain that has an effective sample size. */
enum { BCAT_MIN_LENGTH = 6 };

typedef struct bcat__chain_summary {
    double mean, sd, q5, q50, q95, mcse_mean, ess_bulk, ess_tail, rhat;
    bcat__remark remark;
} bcat__chain_summary;

/* One estimate per variable, which the arena owns. */
bcat_status bcat__estimate_all(const bcat_draws *draws, bcat__arena *arena,
                               const bcat__chain_summary **out, bcat_error *err);

#endif
