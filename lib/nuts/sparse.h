/* A precision with few entries that matter, as that of a random walk or a hierarchy has. Its factor
 * whitens in time that grows with those entries, where a dense one takes the dimension squared. */
#ifndef BCAT_NUTS_SPARSE_H
#define BCAT_NUTS_SPARSE_H

#include "nuts/matrix.h"

/* Factors a whole symmetric matrix as U diag(scale)^-2 U', and destroys it. Gives no columns if it
 * is not positive definite, or if U would need over `most` entries. */
bcat__sparse bcat__sparse_factor(bcat__rows matrix, size_t size, size_t most, bcat__arena *arena);

/* Replaces `x` by diag(scale)^-1 U' x. */
void bcat__sparse_whiten(const bcat__sparse *factor, double *x);

#endif
