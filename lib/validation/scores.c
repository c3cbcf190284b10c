#include "validation/scores.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/special.h"
#include "core/text.h"
#include "table/result.h"
#include "validation/censoring.h"
#include "validation/concordance.h"

enum { CONCORDANCE, BRIER, REFERENCE, SKILL, RATIO, MEASURES };

/* A group of the calibration should have about this many of the rarer outcome. */
enum { MOST_GROUPS = 10, FEWEST_GROUPS = 2, EVENTS_PER_GROUP = 20 };

/* The spells by ascending key, as seen at the horizon: one that reached it has ended after it. */
typedef struct at_horizon {
    const bcat_dataset *data;
    bcat__arena *arena;
    bcat__spells spells;
    double *key; /* The risk by which it is grouped. */
    double *risk, *had_event;
    double *influences, *sums; /* Scratch: by spell, and by subject. */
} at_horizon;

typedef struct spell_totals {
    double subjects, events, weight, squared_weight, risk, least, most;
} spell_totals;

/* Writes each spell's risk or, among few cases, its case's mean. Their own risks would sort alike
 * subjects by fold, and a fold with more events has lower ones. */
static bcat_status find_keys(bcat__held_out *held, double *keys, bcat_error *err)
{
    const bcat__spells *spells = &held->spells;
    bcat__kinds cases = {.count = SIZE_MAX};
    double sums[MOST_GROUPS] = {}, weights[MOST_GROUPS] = {};
    for (size_t i = 0; i < spells->rows; i++)
        keys[i] = held->risk[spells->row[i]];
    if (held->parts > 1)
        BCAT_TRY(bcat__distinct_cases(held->inputs, held->values, held->data->rows, 1,
                                      &(bcat__key){.numbers = held->data->entry}, &held->arena,
                                      &cases, err));
    if (cases.count > MOST_GROUPS)
        return BCAT_OK;
    for (size_t i = 0; i < spells->rows; i++) {
        sums[cases.of_row[spells->row[i]]] += spells->count[i] * keys[i];
        weights[cases.of_row[spells->row[i]]] += spells->count[i];
    }
    for (size_t i = 0; i < spells->rows; i++)
        keys[i] = sums[cases.of_row[spells->row[i]]] / weights[cases.of_row[spells->row[i]]];
    return BCAT_OK;
}

static bcat_status look_at_horizon(bcat__held_out *held, at_horizon *h, bcat_error *err)
{
    const bcat__spells *all = &held->spells;
    bcat__arena *arena = &held->arena;
    size_t count = all->rows;
    *h = (at_horizon){.data = held->data,
                      .arena = arena,
                      .spells = {.rows = count,
                                 .causes = 1,
                                 .time = bcat__doubles(arena, count),
                                 .count = bcat__doubles(arena, count),
                                 .outcome = bcat__take(arena, count, sizeof(uint8_t)),
                                 .row = bcat__take(arena, count, sizeof(uint32_t))},
                      .key = bcat__doubles(arena, count),
                      .risk = bcat__doubles(arena, count),
                      .had_event = bcat__doubles(arena, count),
                      .influences = bcat__doubles(arena, count),
                      .sums = bcat__doubles(arena, held->data->subjects)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    double *keys = h->influences;
    BCAT_TRY(find_keys(held, keys, err));
    BCAT_TRY(bcat__order(count, keys, h->spells.row, err));
    for (size_t i = 0; i < count; i++) {
        size_t spell = h->spells.row[i];
        double time = all->time[spell];
        bool ended = all->outcome[spell] != BCAT_CENSORED;
        bool reached = ended ? time > BCAT_TIED * held->horizon : BCAT_TIED * time >= held->horizon;
        h->spells.time[i] = reached ? 2 * held->horizon + 1 : time;
        h->spells.count[i] = all->count[spell];
        h->spells.outcome[i] = ended || reached;
        h->spells.row[i] = all->row[spell];
        h->key[i] = keys[spell];
        h->risk[i] = held->risk[all->row[spell]];
        h->had_event[i] = !reached && all->outcome[spell] == BCAT_EVENT;
    }
    return BCAT_OK;
}

static spell_totals total_of(const at_horizon *h, size_t first, size_t end)
{
    spell_totals total = {.least = 1};
    for (size_t i = first; i < end; i++) {
        double count = h->data->count[h->spells.row[i]], weight = h->spells.count[i];
        total.subjects += count;
        total.events += count * h->had_event[i];
        total.weight += weight;
        total.squared_weight += weight * weight / count;
        total.risk += weight * h->risk[i];
        total.least = fmin(total.least, h->risk[i]);
        total.most = fmax(total.most, h->risk[i]);
    }
    total.risk /= total.weight;
    return total;
}

/* The share with the event among some consecutive spells. Leaves their influences on it. */
static bcat_status observe(const at_horizon *h, const bcat__spells *spells,
                           bcat__censoring *censoring, bcat__measure *share, bcat_error *err)
{
    BCAT_TRY(bcat__censoring_init(censoring, spells, h->arena, err));
    memcpy(h->influences, h->had_event + (spells->row - h->spells.row),
           spells->rows * sizeof(double));
    share->value = bcat__censored_mean(censoring, h->influences);
    share->se = bcat__jackknife(h->data, spells->rows, spells->row, h->influences, h->sums);
    return BCAT_OK;
}

/* The errors of the ratios follow by the delta method. */
static bcat_status score_risks(const at_horizon *h, bcat__measure *measures, bcat_error *err)
{
    const bcat__spells *spells = &h->spells;
    size_t count = spells->rows;
    bcat__censoring censoring;
    bcat__measure share;
    double *errors = bcat__doubles(h->arena, count), *on_share = h->influences;
    BCAT_TRY(observe(h, spells, &censoring, &share, err));
    for (size_t i = 0; i < count; i++)
        errors[i] = (h->had_event[i] - h->risk[i]) * (h->had_event[i] - h->risk[i]);
    double brier = bcat__censored_mean(&censoring, errors), slope = 1 - 2 * share.value;
    measures[BRIER] =
        (bcat__measure){brier, bcat__jackknife(h->data, count, spells->row, errors, h->sums)};
    double reference = share.value * (1 - share.value);
    measures[REFERENCE] = (bcat__measure){reference, fabs(slope) * share.se};
    double ratio = reference > BCAT_TIED - 1 ? brier / reference : NAN;
    for (size_t i = 0; i < count; i++)
        errors[i] = (errors[i] - ratio * slope * on_share[i]) / reference;
    measures[SKILL] =
        (bcat__measure){1 - ratio, bcat__jackknife(h->data, count, spells->row, errors, h->sums)};
    spell_totals total = total_of(h, 0, count);
    ratio = share.value / total.risk;
    for (size_t i = 0; i < count; i++) {
        double on_risk = spells->count[i] * (h->risk[i] - total.risk) / total.weight;
        errors[i] = (on_share[i] - ratio * on_risk) / total.risk;
    }
    measures[RATIO] =
        (bcat__measure){ratio, bcat__jackknife(h->data, count, spells->row, errors, h->sums)};
    return BCAT_OK;
}

/* With Wilson's interval, for as many uncensored subjects as would give the same error. */
static bcat_status add_group(const at_horizon *h, size_t number, size_t first, size_t end,
                             bcat__result *result, bcat_error *err)
{
    bcat__spells group = {.rows = end - first,
                          .causes = 1,
                          .time = h->spells.time + first,
                          .count = h->spells.count + first,
                          .outcome = h->spells.outcome + first,
                          .row = h->spells.row + first};
    bcat__censoring censoring;
    bcat__measure share;
    BCAT_TRY(observe(h, &group, &censoring, &share, err));
    spell_totals total = total_of(h, first, end);
    double seen = 0;
    for (size_t i = 0; i < group.rows; i++)
        seen += group.outcome[i] ? group.count[i] : 0;
    double p = share.value > 1 ? 1 : share.value, spread = p * (1 - p);
    double size = spread > BCAT_TIED - 1 ? spread / (share.se * share.se)
                                         : seen * total.weight / total.squared_weight;
    double pull = BCAT_Z_975 * BCAT_Z_975 / size, centre = (p + pull / 2) / (1 + pull);
    double half = sqrt(pull * (spread + pull / 4)) / (1 + pull);
    bcat__result_numbers(result, 10,
                         (double[]){(double)number, total.least, total.most, total.subjects,
                                    total.events, total.risk, p, share.se,
                                    p == 0 ? 0 : centre - half, p == 1 ? 1 : centre + half});
    return BCAT_OK;
}

/* Groups are of about equal weight, but equal risks stay together. */
static bcat_status add_groups(const at_horizon *h, bcat__result *result, bcat_error *err)
{
    size_t count = h->spells.rows, number = 0;
    spell_totals total = total_of(h, 0, count);
    double rarer = fmin(total.events, total.subjects - total.events);
    double groups = fmin(fmax(floor(rarer / EVENTS_PER_GROUP), FEWEST_GROUPS), MOST_GROUPS);
    double before = 0, current = 0;
    size_t first = 0;
    for (size_t i = 0, end; i < count; i = end) {
        double weight = 0;
        for (end = i; end < count && h->key[end] == h->key[i]; end++)
            weight += h->spells.count[end];
        double group = floor(groups * (before + weight / 2) / total.weight);
        if (i > 0 && group > current) {
            BCAT_TRY(add_group(h, ++number, first, i, result, err));
            first = i;
        }
        current = group;
        before += weight;
    }
    return add_group(h, ++number, first, count, result, err);
}

static const char *note_on(const bcat__held_out *held, size_t measure, const bcat__measure *all)
{
    if (measure == CONCORDANCE)
        return isnan(all[measure].value) ? "no event has a row to be compared with" : nullptr;
    if (held->data->upper)
        return "events are known only within intervals, so who had one by the horizon is unknown";
    if (isnan(all[BRIER].value))
        return "nobody was followed to the horizon";
    if (isnan(all[measure].value))
        return "all or none had the event within the horizon";
    if (held->cut_short)
        return "each subject counts from its entry until its covariates first change";
    if (bcat__recurs(held->data))
        return "of each subject's first event";
    return held->data->delayed ? "the horizon counts from entry" : nullptr;
}

static void add_measures(const bcat__held_out *held, const bcat__measure *measures,
                         spell_totals total, bcat__result *result)
{
    static const char *const names[] = {"concordance", "brier", "brier_reference", "brier_skill",
                                        "observed_over_expected"};
    const bcat_dataset *data = held->data;
    double events = 0;
    for (size_t row = 0; row < data->rows; row++)
        events += data->outcome[row] == BCAT_EVENT ? data->count[row] : 0;
    for (size_t i = 0; i < MEASURES; i++) {
        const char *own = note_on(held, i, measures), *shared = held->note;
        char note[512];
        bcat__format(note, sizeof note, "%s%s%s", own ? own : "", own && shared ? "; " : "",
                     shared ? shared : "");
        bcat__result_text(result, names[i]);
        bcat__result_numbers(result, 6,
                             (double[]){measures[i].value, measures[i].se, held->horizon,
                                        total.subjects, i == CONCORDANCE ? events : total.events,
                                        (double)held->folds});
        bcat__result_text(result, *note ? note : nullptr);
    }
}

static bcat_status score(bcat__held_out *held, bcat__result *scores, bcat__result *calibration,
                         bcat_error *err)
{
    bcat__measure measures[MEASURES];
    at_horizon h;
    for (size_t i = 0; i < MEASURES; i++)
        measures[i] = (bcat__measure){NAN, NAN};
    BCAT_TRY(bcat__concordance(held, &measures[CONCORDANCE], err));
    BCAT_TRY(look_at_horizon(held, &h, err));
    if (!held->data->upper)
        BCAT_TRY(score_risks(&h, measures, err));
    add_measures(held, measures, total_of(&h, 0, h.spells.rows), scores);
    return isnan(measures[BRIER].value) ? BCAT_OK : add_groups(&h, calibration, err);
}

bcat_status bcat__score_held_out(bcat__held_out *held, bcat_table **scores,
                                 bcat_table **calibration, bcat_error *err)
{
    bcat__result *first = bcat__result_new("$measure,value,se,horizon,subjects,events,folds,$note");
    bcat__result *second =
        bcat__result_new("group,from,to,subjects,events,predicted,observed,se,lower,upper");
    return bcat__results_end(score(held, first, second, err), first, scores, second, calibration,
                             err);
}

bcat_status bcat__begin_validation(double horizon, bcat_table **scores, bcat_table **calibration,
                                   bcat_error *err)
{
    if (scores)
        *scores = nullptr;
    if (calibration)
        *calibration = nullptr;
    return horizon >= 0 && isfinite(horizon)
               ? BCAT_OK
               : bcat__fail(err, BCAT_ERR_ARGUMENT,
                            "horizon is %g; it must be finite and positive, or 0 to choose one",
                            horizon);
}
