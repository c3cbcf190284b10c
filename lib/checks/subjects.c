#include "checks/subjects.h"

#include "core/error.h"
#include "core/pieces.h"

/* A cumulative hazard that nobody outlasts, and that can still be subtracted. */
constexpr double CERTAIN = 40.0;

size_t bcat__group_part(const bcat__group_subjects *cohort, size_t size)
{
    return bcat__max((size_t)(cohort->share * (double)size + 0.5), 1);
}

/* The Kaplan-Meier estimate of the time to censoring: at each edge of `times`, its cumulative
 * hazard has reached the same edge of `hazards`. */
typedef struct censoring {
    bcat__pieces times, hazards;
} censoring;

static void estimate_censoring(censoring *estimate, const bcat__life_table *table)
{
    double *times = estimate->times.edges, *hazards = estimate->hazards.edges;
    size_t count = 1;
    for (size_t k = 0; k < table->steps; k++) {
        if (table->censored[k] == 0)
            continue;
        double chance = table->censored[k] / (table->at_risk[k] - table->ended[k]);
        times[count] = table->time[k];
        hazards[count] = hazards[count - 1] + fmin(-log1p(-chance), CERTAIN);
        count++;
    }
    times[count] = hazards[count] = INFINITY;
    estimate->times.count = estimate->hazards.count = count;
}

/* When a subject whose wait ended at `time` would have been censored. */
static double draw_limit(const censoring *estimate, double time, bcat__random *random)
{
    double passed = estimate->hazards.edges[bcat__piece_at(&estimate->times, time)];
    size_t piece = bcat__piece_at(&estimate->hazards, passed + bcat__exponential(random));
    return estimate->times.edges[piece + 1];
}

static void choose_subjects(bcat__group_subjects *cohort, const bcat_dataset *data,
                            const bcat__spells *all, double total, const censoring *estimate,
                            bcat__random *random)
{
    bcat__spells *chosen = &cohort->subjects;
    size_t i = 0;
    double before = 0;
    for (size_t k = 0; k < chosen->rows; k++) {
        double subject = bcat__choose(k, chosen->rows, total, random);
        while (i + 1 < all->rows && before + data->count[all->row[i]] <= subject)
            before += data->count[all->row[i++]];
        if (chosen->entry)
            chosen->entry[k] = all->entry[i];
        if (chosen->count)
            chosen->count[k] = all->count[i] / data->count[all->row[i]];
        chosen->time[k] = all->time[i];
        chosen->outcome[k] = all->outcome[i];
        chosen->row[k] = all->row[i];
        bool censored = all->outcome[i] == BCAT_CENSORED;
        cohort->limit[k] = censored ? all->time[i] : draw_limit(estimate, all->time[i], random);
    }
}

/* The subjects in the listed rows or, with NULL, in the first rows. */
static double count_in(const bcat_dataset *data, size_t count, const uint32_t *rows)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += data->count[rows ? rows[i] : i];
    return total;
}

static bcat_status fill_cohorts(bcat__subjects *cohorts, const bcat_dataset *data, size_t size,
                                bcat__random *random, bcat__arena *scratch, bcat__arena *arena,
                                bcat_error *err)
{
    const bcat__spells *groups = bcat__spells_of(data, true, scratch);
    censoring estimate = {.times.edges = bcat__doubles(scratch, data->rows + 2),
                          .hazards.edges = bcat__doubles(scratch, data->rows + 2)};
    cohorts->groups = bcat__take(arena, data->schema->grouping.levels, sizeof *cohorts->groups);
    if (scratch->failed || arena->failed)
        return bcat__out_of_memory(err);
    double total = count_in(data, data->rows, nullptr), before = 0;
    size = size ? size : (size_t)fmin(total, BCAT_USUAL_SUBJECTS);

    for (size_t group = 0; group < data->schema->grouping.levels; group++) {
        const bcat__spells *all = &groups[group];
        if (all->rows == 0)
            continue;
        bcat__group_subjects *cohort = &cohorts->groups[cohorts->count++];
        double subjects = count_in(data, all->rows, all->row);
        *cohort =
            (bcat__group_subjects){.group = group, .share = subjects / total, .before = before};
        before += cohort->share;
        cohort->subjects = bcat__spells_take(data, bcat__group_part(cohort, size), arena);
        cohort->limit = bcat__doubles(arena, cohort->subjects.rows);
        if (arena->failed)
            return bcat__out_of_memory(err);
        BCAT_TRY(bcat__life_table_init(&cohort->table, all, arena, err));
        cohort->last_time = cohort->table.time[cohort->table.steps - 1];
        estimate_censoring(&estimate, &cohort->table);
        choose_subjects(cohort, data, all, subjects, &estimate, random);
        cohorts->subjects += cohort->subjects.rows;
    }
    return BCAT_OK;
}

bcat_status bcat__choose_subjects(bcat__subjects *cohorts, const bcat_dataset *data, size_t size,
                                  uint64_t seed, bcat__arena *arena, bcat_error *err)
{
    if (size > BCAT_MAX_SUBJECTS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "size is %zu; the most is %d", size,
                          BCAT_MAX_SUBJECTS);
    *cohorts = (bcat__subjects){};
    bcat__random random = bcat__stream(seed, BCAT_STREAM_COHORT, 0);
    bcat__arena scratch = {};
    bcat_status status = fill_cohorts(cohorts, data, size, &random, &scratch, arena, err);
    bcat__arena_release(&scratch);
    return status;
}
