#include "apc/scouts.h"

#include "core/parallel.h"

#include <string.h>

/* A trip is long enough to repay starting its threads, and its lists take a few megabytes. */
enum { PARTNERS_PER_TRIP = 1 << 17, PARTNERS_PER_THREAD = 1 << 13, SITES_PER_TASK = 8 };

typedef struct scout {
    bcat__found found;
    double *query;
} scout;

struct bcat__scouts {
    const bcat__pairing *pairing;
    size_t count, threads;
    const uint32_t *sites;
    scout *scouts;
    size_t trip, room; /* Sites in a trip, and partners in a list. */
    size_t from, to;   /* The trip that was made last. */
    bcat__found *lists;
};

bcat__scouts *bcat__scouts_new(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                               bcat__arena *arena)
{
    if (pairing->source != BCAT_FROM_TREE)
        return NULL;
    size_t nearest = bcat__min(pairing->nearest, pairing->tree.count) + BCAT_LEAF_POINTS;
    bcat__scouts team = {.pairing = pairing, .count = count, .sites = sites, .room = 2 * nearest};
    team.trip = bcat__min(count, PARTNERS_PER_TRIP / nearest);
    team.threads = bcat__thread_count(
        &pairing->apc->control,
        bcat__min(team.trip / SITES_PER_TASK, team.trip * nearest / PARTNERS_PER_THREAD), false);
    if (team.threads == 1)
        return NULL;

    team.scouts = bcat__take(arena, team.threads, sizeof(scout));
    team.lists = bcat__take(arena, team.trip, sizeof(bcat__found));
    uint32_t *found_sites = bcat__reserve(arena, team.trip * team.room, sizeof(uint32_t));
    double *distances = bcat__reserve(arena, team.trip * team.room, sizeof(double));
    for (size_t i = 0; i < team.trip && !arena->failed; i++)
        team.lists[i] = (bcat__found){.sites = found_sites + i * team.room,
                                      .distances = distances + i * team.room};
    for (size_t i = 0; i < team.threads && !arena->failed; i++)
        team.scouts[i] = (scout){bcat__found_new(pairing->tree.count, arena),
                                 bcat__doubles(arena, pairing->tree.width)};
    return bcat__take_copy(arena, &team, 1, sizeof team);
}

static bcat_status search_sites(void *context, size_t task, bcat__worker *thread)
{
    const bcat__scouts *team = context;
    scout self = team->scouts[thread->index];
    size_t first = team->from + task * SITES_PER_TASK;
    for (size_t i = first; i < bcat__min(first + SITES_PER_TASK, team->to); i++) {
        bcat__find_partners(team->pairing, team->sites[i], self.query, &self.found);
        bcat__found *list = &team->lists[i - team->from];
        list->count = self.found.count;
        if (list->count > team->room)
            continue;
        memcpy(list->sites, self.found.sites, list->count * sizeof *list->sites);
        memcpy(list->distances, self.found.distances, list->count * sizeof *list->distances);
    }
    return BCAT_OK;
}

const bcat__found *bcat__scouted(bcat__scouts *scouts, size_t index)
{
    if (!scouts)
        return NULL;
    if (index >= scouts->to) {
        scouts->from = index;
        scouts->to = bcat__min(index + scouts->trip, scouts->count);
        size_t tasks = (scouts->to - index + SITES_PER_TASK - 1) / SITES_PER_TASK;
        /* Nothing here can fail or be cancelled. */
        bcat__parallel_for(NULL, scouts->threads, tasks, search_sites, scouts, NULL);
    }
    const bcat__found *list = &scouts->lists[index - scouts->from];
    return list->count <= scouts->room ? list : NULL;
}
