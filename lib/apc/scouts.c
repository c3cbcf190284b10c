#include "apc/scouts.h"

#include "core/parallel.h"

/* A trip is long enough to repay starting its threads, and its lists take a few megabytes. */
enum { PARTNERS_PER_TRIP = 1 << 17, PARTNERS_PER_THREAD = 1 << 13, GROUP = 16 };

struct bcat__scouts {
    const bcat__pairing *pairing;
    size_t count, threads;
    const uint32_t *sites;
    size_t trip;     /* Sites in a trip. */
    size_t from, to; /* The trip that was made last. */
    bcat__found *lists;
};

bcat__scouts *bcat__scouts_new(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                               bool alone, bcat__arena *arena)
{
    if (pairing->source != BCAT_FROM_TREE)
        return NULL;
    size_t nearest = bcat__min(pairing->nearest, pairing->tree.count) + BCAT_LEAF_POINTS;
    size_t trip = bcat__min(count, PARTNERS_PER_TRIP / nearest);
    size_t useful = alone ? bcat__min(trip / GROUP, trip * nearest / PARTNERS_PER_THREAD) : 1;
    size_t threads = bcat__thread_count(&pairing->apc->control, useful, false);
    if (threads == 1 && (!pairing->tree.flat || trip < GROUP))
        return NULL;
    bcat__scouts team = {pairing, count, threads, sites, .trip = threads > 1 ? trip : GROUP};
    team.lists = bcat__found_new(&pairing->tree, team.trip, 3 * nearest, arena);
    return bcat__take_copy(arena, &team, 1, sizeof team);
}

static bcat_status search_group(void *context, size_t group, bcat__worker *thread)
{
    (void)thread;
    const bcat__scouts *team = context;
    size_t first = team->from + group * GROUP;
    bcat__find_partners(team->pairing, bcat__min(GROUP, team->to - first), team->sites + first,
                        team->lists + group * GROUP);
    return BCAT_OK;
}

const bcat__found *bcat__scouted(bcat__scouts *scouts, size_t index, size_t end)
{
    if (!scouts)
        return NULL;
    if (index < scouts->from || index >= scouts->to) {
        scouts->from = index;
        scouts->to = bcat__min(index + scouts->trip, scouts->threads > 1 ? scouts->count : end);
        size_t groups = (scouts->to - index + GROUP - 1) / GROUP;
        /* Nothing here can fail or be cancelled. */
        bcat__parallel_for(NULL, scouts->threads, groups, search_group, scouts, NULL);
    }
    const bcat__found *list = &scouts->lists[index - scouts->from];
    return list->count == SIZE_MAX ? NULL : list;
}
