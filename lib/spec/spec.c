#include "spec/spec.h"

#include "core/error.h"

bcat_status bcat__spec_new(const bcat__schema *schema, bcat__spec **out, bcat_error *err)
{
    bcat__spec *spec = *out = bcat__alloc(1, sizeof *spec);
    if (!spec)
        return bcat__out_of_memory(err);
    spec->isa = bcat__best_isa();
    spec->math = bcat__math_kernels_for(spec->isa);
    spec->lanes = bcat__curve_kernels_for(spec->isa);
    spec->kernels = bcat__likelihood_kernels_for(spec->isa);
    spec->schema = bcat__schema_retain(schema);
    spec->pivot_hazards = bcat__doubles(&spec->arena, schema->causes);
    spec->effects = bcat__take(&spec->arena, schema->input_count, sizeof *spec->effects);
    for (size_t i = 0; i < schema->input_count && !spec->arena.failed; i++)
        spec->effects[i] = (bcat__effect){
            .centres = bcat__doubles(&spec->arena, bcat__max(schema->inputs[i].levels, 1)),
            .scale = 1};
    return spec->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

const bcat__spec *bcat__spec_retain(const bcat__spec *spec)
{
    bcat__retain(&spec->references);
    return spec;
}

void bcat__spec_release(const bcat__spec *spec)
{
    bcat__spec *owned = (bcat__spec *)spec;
    if (!owned || !bcat__release(&owned->references))
        return;
    bcat__schema_release(owned->schema);
    bcat__arena_release(&owned->arena);
    free(owned);
}
