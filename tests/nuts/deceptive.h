/* Targets with known moments, on which a short run can look converged and be wrong. */
#ifndef TESTS_NUTS_DECEPTIVE_H
#define TESTS_NUTS_DECEPTIVE_H

#include <bayescat/draws.h>

enum { DECEPTIVE_KINDS = 8, DECEPTIVE_FORMS = 5, DECEPTIVE_MOST_DIMENSIONS = 30 };

/* A standard normal with a second part, or a funnel. Both depart from a normal along one
 * direction, z. */
typedef struct deceptive_kind {
    const char *name;
    size_t dimension;
    double share, shift, width, other_widths; /* Of the second part: along z, then across it. */
    double unit, origin;                      /* Of x, where z is 0. */
    double funnel_sd;                         /* If not 0, z is the log variance of the rest. */
} deceptive_kind;

typedef struct deceptive {
    deceptive_kind kind;
    const char *form; /* How it is turned and scaled. */
    size_t dimension;
    double direction[DECEPTIVE_MOST_DIMENSIONS], inverse_units[DECEPTIVE_MOST_DIMENSIONS];
} deceptive;

/* Form 0 lies along the first axis, in the kind's own dimensions and units. */
void deceptive_make(size_t kind, size_t form, deceptive *out);
bcat_status deceptive_density(void *user, const double *x, double *log_density, double *gradient);

/* Whether the mean of z or of its square is over 4 Monte Carlo errors from the truth. */
bool deceptive_wrong(const deceptive *self, const bcat_draws *draws);

#endif
