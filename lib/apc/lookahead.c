#include "apc/lookahead.h"

#include "core/parallel.h"

/* A round is long enough to repay starting its threads, and its lists take a few megabytes. */
enum { PARTNERS_PER_ROUND = 1 << 17, PARTNERS_PER_THREAD = 1 << 13, GROUP = 16 };

/* A shorter list costs less to find than to pass between cores. */
enum { FEWEST_PARTNERS = 28 };

struct bcat__lookahead {
    const bcat__pairing *pairing;
    size_t count, threads;
    const uint32_t *sites;
    size_t round;    /* Sites in a round. */
    size_t from, to; /* The round that was made last. */
    bcat__found *lists;
};

bcat__lookahead *bcat__lookahead_new(const bcat__pairing *pairing, size_t count,
                                     const uint32_t *sites, bool alone, bcat__arena *arena)
{
    if (pairing->source != BCAT_FROM_TREE)
        return nullptr;
    size_t partners = bcat__min(pairing->neighbours.nearest, pairing->neighbours.tree.count);
    size_t nearest = partners + BCAT_LEAF_POINTS;
    size_t round = bcat__min(count, PARTNERS_PER_ROUND / nearest);
    bool pays = alone && partners >= FEWEST_PARTNERS;
    size_t useful = pays ? bcat__min(round / GROUP, round * nearest / PARTNERS_PER_THREAD) : 1;
    size_t threads = bcat__thread_count(&pairing->apc->control, useful, false);
    if (threads == 1 && (!pairing->neighbours.tree.flat || round < GROUP))
        return nullptr;
    bcat__lookahead ahead = {pairing, count, threads, sites, .round = threads > 1 ? round : GROUP};
    ahead.lists = bcat__found_new(&pairing->neighbours.tree, ahead.round, 3 * nearest, arena);
    return bcat__take_copy(arena, &ahead, 1, sizeof ahead);
}

static bcat_status search_group(void *context, size_t group, bcat__worker *)
{
    const bcat__lookahead *ahead = context;
    size_t first = ahead->from + group * GROUP;
    bcat__find_partners(&ahead->pairing->neighbours, bcat__min(GROUP, ahead->to - first),
                        ahead->sites + first, ahead->lists + group * GROUP);
    return BCAT_OK;
}

const bcat__found *bcat__look_ahead(bcat__lookahead *ahead, size_t index, size_t end)
{
    if (!ahead)
        return nullptr;
    if (index < ahead->from || index >= ahead->to) {
        ahead->from = index;
        ahead->to = bcat__min(index + ahead->round, ahead->threads > 1 ? ahead->count : end);
        size_t groups = (ahead->to - index + GROUP - 1) / GROUP;
        /* Nothing here can fail or be cancelled. */
        bcat__parallel_for(nullptr, ahead->threads, groups, search_group, ahead, nullptr);
    }
    const bcat__found *list = &ahead->lists[index - ahead->from];
    return list->count == SIZE_MAX ? nullptr : list;
}
