#include "apc/neighbours.h"

bcat_status bcat__neighbours_build(bcat__neighbours *neighbours, bcat_error *err)
{
    const bcat__matching *matching = neighbours->matching;
    bcat__space space = {.metric = neighbours->metric};
    if (matching)
        space = (bcat__space){nullptr, neighbours->dimension, matching->ends, matching->scales};
    bcat__arena_release(&neighbours->arena);
    return bcat__tree_build(neighbours->apc->kernels, &space, neighbours->cells, &neighbours->arena,
                            &neighbours->tree, err);
}

static void set_mahalanobis_query(const bcat__neighbours *neighbours, size_t site,
                                  bcat__found *found)
{
    bool finds_itself = bcat__site(neighbours->cells, site).ends > 0;
    found->rows = (double)(neighbours->nearest + finds_itself);
    const bcat__points *points = &neighbours->tree.points;
    if (!neighbours->in_tree_order)
        bcat__locate_site(neighbours->metric, neighbours->cells, site, found->query);
    else
        for (size_t k = 0; k < neighbours->tree.width; k++)
            found->query[k] = points->columns[k * points->stride + site];
}

/* A start does not lie at its own site, whose other rows are its first partners all the same. */
static void set_matched_query(const bcat__neighbours *neighbours, size_t site, bcat__found *found)
{
    const bcat__matching *matching = neighbours->matching;
    bcat__cell own = bcat__site(neighbours->cells, site);
    bool own_count = own.ends && (matching->copies == 1 || neighbours->apc->nearest);
    found->rows = (double)neighbours->nearest - (own_count ? own.ends - 1 : 0);
    found->skipped = !own.ends                   ? BCAT_NO_POINT
                     : neighbours->in_tree_order ? (uint32_t)site
                                                 : neighbours->tree.point_of[site];
    for (size_t k = 0; k < neighbours->dimension; k++)
        found->query[k] = matching->scales[k] * matching->starts[k][own.row];
}

void bcat__find_partners(const bcat__neighbours *neighbours, size_t count, const uint32_t *sites,
                         bcat__found *found)
{
    for (size_t i = 0; i < count; i++) {
        found[i].least_distance = neighbours->least_distance;
        (neighbours->matching ? set_matched_query : set_mahalanobis_query)(neighbours, sites[i],
                                                                           &found[i]);
    }
    bcat__tree_search(&neighbours->tree, count, found);
}
