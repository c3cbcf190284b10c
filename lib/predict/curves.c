#include "predict/curves.h"

/* A typical integral evaluates the family at this many times. */
#define QUADRATURE_POINTS 60

static const bcat__curve_engine *engine_for(const bcat__spec *spec)
{
    bool constant = spec->family.baseline->collapsed && !spec->family.cure;
    return constant ? &bcat__closed_form : bcat__curve_engine_for(spec->isa);
}

size_t bcat__curves_size(const bcat__spec *spec, size_t capacity)
{
    return engine_for(spec)->arrays(spec) * bcat__padded(capacity);
}

bcat__curves bcat__curves_in(const bcat__spec *spec, size_t capacity, double *memory)
{
    return (bcat__curves){.spec = spec,
                          .engine = engine_for(spec),
                          .capacity = bcat__padded(capacity),
                          .memory = memory};
}

double bcat__curves_cost(const bcat__spec *spec, double horizon)
{
    double pieces = (double)bcat__piece_at(&spec->family.pieces, horizon) + 1;
    return (double)spec->schema->causes *
           (engine_for(spec) == &bcat__closed_form ? pieces : QUADRATURE_POINTS + 8 * pieces);
}

void bcat__curves_set(bcat__curves *curves, const bcat__lane_source *source, double start,
                      double horizon)
{
    const bcat__family *family = &curves->spec->family;
    curves->lanes = source->cases.count * source->draws.count;
    curves->start = start;
    curves->onset = fmax(start, family->onset);
    curves->first = bcat__piece_after(&family->pieces, curves->onset);
    curves->end = bcat__max(bcat__piece_at(&family->pieces, horizon), curves->first) + 1;
    curves->engine->set(curves, source);
}

void bcat__curves_area(bcat__curves *curves, double time, double *out)
{
    curves->engine->area(curves, fmax(time, curves->onset), out);
    double level = fmin(time, curves->onset) - curves->start;
    for (size_t lane = 0; level > 0 && lane < curves->lanes; lane++)
        out[lane] += level;
}

void bcat__curves_hazard(bcat__curves *curves, size_t cause, double time, double *out)
{
    if (curves->onset > curves->start && time <= curves->onset)
        memset(out, 0, curves->lanes * sizeof *out);
    else if (curves->spec->family.daily)
        curves->engine->hazard(curves, cause, fmax(ceil(time), curves->onset + 1), out);
    else
        curves->engine->hazard(curves, cause, time, out);
}

void bcat__curves_invert(bcat__curves *curves, const bcat__mixtures *mixtures, double *values)
{
    curves->engine->invert(curves, mixtures, values);
    for (size_t i = 0; curves->spec->family.daily && i < mixtures->count; i++)
        values[i] = curves->onset + fmax(ceil((values[i] - curves->onset) * (1 - 1e-9)), 1);
}
