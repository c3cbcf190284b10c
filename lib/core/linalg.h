/* Small dense symmetric matrices, stored by rows. Nothing here allocates or can abort. */
#ifndef BCAT_CORE_LINALG_H
#define BCAT_CORE_LINALG_H

#include <stdbool.h>
#include <stddef.h>

/* Eigenvalues in descending order, with eigenvector k in column k of `vectors`. Destroys `matrix`;
 * `work` holds 4 * size doubles. False if an entry is not finite. */
bool bcat__symmetric_eigen(size_t size, double *matrix, double *values, double *vectors,
                           double *work);

#endif
