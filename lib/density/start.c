/* Starting points: the user's, or a search for one where the density is finite. */
#include "core/error.h"
#include "density/density.h"

#include <math.h>
#include <string.h>

enum { PLAIN_TRIES = 100, TRIES = 1000, MAX_HALVINGS = 10 };

/* No posterior's bulk is this far below an ordinary start. */
constexpr double VERY_LOW = -1e8;

bcat_status bcat_density_set_starts(bcat_density *density, size_t points, size_t variables,
                                    const double *values, bcat_error *err)
{
    BCAT_REQUIRE(density);
    double *starts = nullptr;
    if (points > 0) {
        BCAT_REQUIRE(values);
        BCAT_TRY(bcat__density_expect("variables", variables, density->shape.variables, err));
        starts = bcat__alloc(points, variables * sizeof *starts);
        if (!starts)
            return bcat__out_of_memory(err);
        memcpy(starts, values, points * variables * sizeof *starts);
    }
    free(density->starts);
    density->starts = starts;
    density->start_count = points;
    return BCAT_OK;
}

void bcat__density_guess(const bcat_density *density, double *centre, double *scale)
{
    for (size_t i = 0; i < density->shape.dimension; i++) {
        centre[i] = 0;
        scale[i] = 1;
    }
    if (density->ops->guess)
        density->ops->guess(density->self, centre, scale);
}

static size_t first_not_finite(size_t count, const double *values)
{
    size_t i = 0;
    while (i < count && isfinite(values[i]))
        i++;
    return i;
}

static bcat_status given_start(const bcat_density *density, bcat__start_search search,
                               bcat__probe *probe, bcat_error *err)
{
    size_t point = search.chain % density->start_count, dimension = density->shape.dimension;
    density->ops->unconstrain(density->self, density->starts + point * density->shape.variables,
                              probe->x, probe->scratch);
    size_t bad = first_not_finite(dimension, probe->x);
    if (bad < dimension)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "in starting point %zu, %s is outside its range",
                          point, bcat__coordinate_label(density, bad).text);
    BCAT_TRY(bcat__probe_eval(density, probe, err));
    if (!isfinite(probe->log_density))
        return bcat__fail(err, BCAT_ERR_NUMERIC, "the log-density is %g at starting point %zu",
                          probe->log_density, point);
    bad = first_not_finite(dimension, probe->gradient);
    if (search.needs_gradient && bad < dimension)
        return bcat__fail(err, BCAT_ERR_NUMERIC, "the gradient by %s is %g at starting point %zu",
                          bcat__coordinate_label(density, bad).text, probe->gradient[bad], point);
    return BCAT_OK;
}

/* The first tries lie within two scales of the centre. Later ones look nearer, farther and on the
 * positive side alone, for a density that rejects points instead of declaring bounds. */
static void propose(size_t dimension, bcat__start_search search, size_t attempt,
                    bcat__random *random, double *x)
{
    bool plain = attempt < PLAIN_TRIES;
    double radius = plain ? 2 : exp(20 * bcat__uniform(random) - 10);
    double least = plain || attempt % 2 ? -1 : 0;
    for (size_t i = 0; i < dimension; i++) {
        double offset = least + (1 - least) * bcat__uniform(random);
        offset = search.mirrored && least < 0 ? -offset : offset;
        x[i] = search.centre[i] + search.scale[i] * radius * offset;
    }
}

/* Exponentials of unscaled data can put a point so low that no chain returns from it. */
static bcat_status shrink_to_centre(const bcat_density *density, const double *centre,
                                    bcat__probe *probe, uint64_t *evaluations, bcat_error *err)
{
    size_t dimension = density->shape.dimension;
    for (size_t k = 0; k < MAX_HALVINGS && probe->log_density < VERY_LOW; k++) {
        double before = probe->log_density;
        for (size_t i = 0; i < dimension; i++)
            probe->x[i] = (probe->x[i] + centre[i]) / 2;
        ++*evaluations;
        BCAT_TRY(bcat__probe_eval(density, probe, err));
        /* A parabola gives a factor of 4, and is no trouble. */
        if (!(probe->log_density > before / 8))
            break;
    }
    return BCAT_OK;
}

bcat_status bcat__density_start(const bcat_density *density, bcat__start_search search,
                                bcat__random *random, bcat__probe *probe, uint64_t *evaluations,
                                bcat_error *err)
{
    if (density->start_count > 0) {
        ++*evaluations;
        return given_start(density, search, probe, err);
    }
    size_t dimension = density->shape.dimension, bad = dimension;
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        propose(dimension, search, attempt, random, probe->x);
        ++*evaluations;
        BCAT_TRY(bcat__probe_eval(density, probe, err));
        if (attempt < PLAIN_TRIES && isfinite(probe->log_density))
            BCAT_TRY(shrink_to_centre(density, search.centre, probe, evaluations, err));
        if (!isfinite(probe->log_density))
            continue;
        bad = first_not_finite(dimension, probe->gradient);
        if (bad == dimension || !search.needs_gradient)
            return BCAT_OK;
    }
    if (bad < dimension)
        return bcat__fail(err, BCAT_ERR_NUMERIC,
                          "the gradient by %s is not finite at any of %d starting points tried",
                          bcat__coordinate_label(density, bad).text, TRIES);
    return bcat__fail(err, BCAT_ERR_NUMERIC,
                      "the log-density is not finite at any of %d starting points tried; "
                      "set bounds or a starting point",
                      TRIES);
}
