/* Nine posteriors of posteriordb (Magnusson, Torgander, Bürkner, Zhang, Carpenter and Vehtari) as
 * callbacks on the unconstrained scale, with Stan's transforms and the reference's variables. */
#ifndef TESTS_SUPPORT_POSTERIORS_H
#define TESTS_SUPPORT_POSTERIORS_H

#include <bayescat/bayescat.h>

enum { POSTERIOR_COUNT = 9, POSTERIOR_MAX_DIMENSION = 26 };

/* The data of each is posteriordb/NAME.csv in the reference data. */
extern const char *const posterior_names[POSTERIOR_COUNT];

/* Both callbacks take the posterior itself as `user`, and are thread-safe. */
typedef struct posterior {
    size_t dimension; /* Also the number of variables. */
    bcat_density_fn log_density;
    /* The variables at x, in the order of the posterior's rows in posteriordb/expected.csv. */
    void (*constrain)(const void *user, const double *x, double *variables);
} posterior;

/* Reads the data from $BAYESCAT_DATA. Release the result with posterior_free(). */
bcat_status posterior_load(const char *name, posterior **out, bcat_error *err);
void posterior_free(posterior *loaded);

#endif
