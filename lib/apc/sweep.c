#include "apc/sweep.h"

#include "apc/worker.h"
#include "core/error.h"

/* Each task has tallies of its own, added in order at the end, so that the thread count cannot
 * change a sum. Tasks are few enough for those to stay small, and long enough to fill batches. */
enum { CELLS_PER_TASK = 64, MOST_TASKS = 256, FEWEST_TASKS = 8, TALLY_BUDGET = 1 << 20 };
enum { BATCHES_PER_TASK = 2 };

typedef struct sweep_plan {
    size_t site_count, tasks, threads;
    uint32_t *sites;
    double *tallies; /* [task], or NULL. */
    bcat__apc_worker **workers;
} sweep_plan;

/* Returns how many cells they have. */
static size_t list_start_sites(const bcat__cells *cells, sweep_plan *plan)
{
    size_t cell_count = 0;
    for (size_t site = 0; site < cells->sites; site++)
        if (bcat__site(cells, site).starts) {
            plan->sites[plan->site_count++] = (uint32_t)site;
            cell_count += cells->first[site + 1] - cells->first[site];
        }
    return cell_count;
}

static bcat__apc_worker *worker_new(const bcat__pairing *pairing, const bcat__sweep *sweep,
                                    const sweep_plan *plan, bcat__arena *arena)
{
    /* Tiles call the predictor on short runs, whatever batch the user asked for. */
    bool tiled = pairing->all_ends.slots > BCAT_APC_BATCH &&
                 pairing->apc->batch == BCAT_APC_BATCH &&
                 pairing->apc->inputs[pairing->input].kind == BCAT_APC_NUMBER;
    bcat__apc_worker worker = {.pairing = pairing,
                               .sweep = sweep,
                               .caller = bcat__caller_new(pairing->apc, pairing->input, arena),
                               .partners = bcat__partners_new(pairing, arena),
                               .lists = bcat__lists_new(pairing, arena),
                               .tile = tiled ? bcat__tile_new(pairing, arena) : nullptr};
    worker.lookahead =
        bcat__lookahead_new(pairing, plan->site_count, plan->sites, plan->threads == 1, arena);
    return bcat__take_copy(arena, &worker, 1, sizeof worker);
}

static bcat_status run_task(void *context, size_t task, bcat__worker *thread)
{
    const sweep_plan *plan = context;
    bcat__apc_worker *worker = plan->workers[thread->index];
    const bcat__pairing *pairing = worker->pairing;
    worker->thread = thread;
    if (plan->tallies)
        worker->tallies = plan->tallies + task * bcat__input_doubles(pairing->apc);
    size_t from = task * plan->site_count / plan->tasks;
    size_t to = (task + 1) * plan->site_count / plan->tasks;
    for (size_t i = from; i < to; i++) {
        size_t site = plan->sites[i];
        bool alone = pairing->cells.first[site + 1] - pairing->cells.first[site] == 1;
        worker->fraction = (double)(i - from) / (double)(to - from);
        BCAT_TRY(worker->tile && alone
                     ? bcat__tile_add(worker, site)
                     : bcat__lists_add(worker, site, bcat__look_ahead(worker->lookahead, i, to)));
    }
    if (worker->tile)
        BCAT_TRY(bcat__tile_flush(worker));
    return bcat__lists_flush(worker);
}

static bcat_status run_plan(const bcat__pairing *pairing, const bcat__sweep *sweep,
                            const bcat_control *control, bcat__arena *arena, bcat_error *err)
{
    sweep_plan plan = {.sites = bcat__reserve(arena, pairing->cells.sites, sizeof(uint32_t))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    size_t cell_count = list_start_sites(&pairing->cells, &plan);
    size_t doubles = bcat__input_doubles(pairing->apc);
    size_t most = bcat__min(MOST_TASKS, bcat__max(FEWEST_TASKS, TALLY_BUDGET / doubles));
    plan.tasks = bcat__min(bcat__min(most, plan.site_count), 1 + cell_count / CELLS_PER_TASK);
    size_t predictions =
        cell_count * bcat__min(pairing->neighbours.nearest + 1, pairing->cells.values);
    if (pairing->apc->batch > BCAT_APC_BATCH)
        plan.tasks =
            bcat__min(plan.tasks, 1 + predictions / (BATCHES_PER_TASK * pairing->apc->batch));

    plan.threads = bcat__thread_count(control, plan.tasks, pairing->apc->fn != nullptr);
    plan.tallies =
        sweep->tallies ? bcat__take(arena, doubles, plan.tasks * sizeof(double)) : nullptr;
    plan.workers = bcat__take(arena, plan.threads, sizeof(bcat__apc_worker *));
    for (size_t i = 0; i < plan.threads && !arena->failed; i++)
        plan.workers[i] = worker_new(pairing, sweep, &plan, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__parallel_for(control, plan.threads, plan.tasks, run_task, &plan, err));
    for (size_t task = 0; sweep->tallies && task < plan.tasks; task++)
        for (size_t i = 0; i < doubles; i++)
            sweep->tallies[i] += plan.tallies[task * doubles + i];
    return BCAT_OK;
}

bcat_status bcat__run_sweep(const bcat__pairing *pairing, const bcat__sweep *sweep,
                            const bcat_control *control, bcat_error *err)
{
    bcat__arena arena = {};
    bcat_status status = run_plan(pairing, sweep, control, &arena, err);
    bcat__arena_release(&arena);
    return status;
}
