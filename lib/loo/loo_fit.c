/* The log-likelihoods of a built-in model, as a source for LOO. */
#include "core/error.h"
#include "fit/fit.h"
#include "loo/loo.h"
#include "loo/observations.h"
#include "models/observe.h"

#include <string.h>

/* Very many units are scored from fewer draws. Leaving out one of so many hardly moves them. */
enum { UNITS_TIMES_DRAWS = 1 << 25, FEWEST_DRAWS = 1000, SCREENING_DRAWS = 64 };

/* Below this variance of its log-likelihood, two moments score a unit to within 1e-5. */
constexpr double SLIGHT_VARIANCE = 1e-3;

typedef struct scoring {
    const bcat_fit *fit;
    const bcat_dataset *data;
    bcat__arena arena;
    bcat__observations observations;
    bcat__kinds units;
    bcat__posterior posterior, few;
} scoring;

static void sum_rows(const scoring *s, const bcat__posterior *posterior, size_t unit, double *sums)
{
    const uint32_t *start = s->observations.start + s->units.first_row[unit];
    size_t size = bcat__padded(posterior->draws);
    memset(sums, 0, size * sizeof *sums);
    for (size_t k = start[0]; k < start[1]; k++)
        bcat__add_row_log_likelihood(posterior, s->data, s->observations.rows[k], sums,
                                     sums + size);
}

static bcat_status fill_unit(const void *context, size_t unit, double *log_likelihoods,
                             bcat_error *)
{
    sum_rows(context, &((const scoring *)context)->posterior, unit, log_likelihoods);
    return BCAT_OK;
}

static bool screen_unit(const void *context, size_t unit, double *values, bcat__score *score)
{
    const scoring *s = context;
    double count = (double)s->few.draws, sum = 0;
    sum_rows(s, &s->few, unit, values);
    double first = values[0];
    for (size_t draw = 0; draw < s->few.draws; draw++)
        sum += values[draw] -= first;
    double variance =
        (s->few.spec->math->dot(s->few.draws, values, values) - sum * sum / count) / (count - 1);
    double mean = first + sum / count;
    *score = (bcat__score){mean - variance / 2, mean + variance / 2, NAN, NAN, BCAT_TAIL_SLIGHT};
    return variance < SLIGHT_VARIANCE;
}

static bcat_status describe_observations(const scoring *s, bcat_loo *loo, bcat_error *err)
{
    const bcat_dataset *data = s->data;
    size_t count = loo->observations = s->observations.count;
    loo->step = s->fit->spec->clock.step;
    loo->unit_of = bcat__take_copy(&loo->arena, s->units.of_row, count, sizeof *loo->unit_of);
    loo->source_row = bcat__take(&loo->arena, count, sizeof *loo->source_row);
    loo->counts = bcat__doubles(&loo->arena, count);
    loo->outcomes = bcat__doubles(&loo->arena, count);
    loo->endings = bcat__take(&loo->arena, count, sizeof *loo->endings);
    if (loo->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        size_t first = bcat__first_row(&s->observations, i);
        loo->source_row[i] = data->source_row[first];
        loo->counts[i] = data->weight[first];
        for (size_t k = s->observations.start[i]; k < s->observations.start[i + 1]; k++) {
            size_t row = s->observations.rows[k];
            loo->outcomes[i] = fmax(loo->outcomes[i], data->time[row]);
            loo->endings[i].exposure += data->time[row] - data->entry[row];
            loo->endings[i].outcome += data->outcome[row];
        }
    }
    return BCAT_OK;
}

static bcat_status score(scoring *s, bool unseen, const bcat_control *control, bcat_loo **out,
                         bcat_error *err)
{
    const bcat_dataset *data = s->data;
    BCAT_TRY(bcat__find_observations(data, s->fit->spec->coding, &s->arena, &s->observations, err));
    BCAT_TRY(bcat__alike_observations(data, &s->observations, &s->arena, &s->units, err));
    uint32_t *labels = bcat__take(&s->arena, s->units.count, sizeof *labels);
    if (!labels)
        return bcat__out_of_memory(err);
    for (size_t unit = 0; unit < s->units.count; unit++)
        labels[unit] =
            data->source_row[bcat__first_row(&s->observations, s->units.first_row[unit])];
    size_t chains = bcat_draws_chains(s->fit->draws);
    size_t affordable = UNITS_TIMES_DRAWS / bcat__max(s->units.count, 1);
    size_t length = (bcat__max(affordable, FEWEST_DRAWS) - 1) / chains + 1;
    BCAT_TRY(
        bcat__posterior_thin(&s->fit->posterior, chains * length, &s->arena, &s->posterior, err));
    BCAT_TRY(bcat__posterior_thin(&s->posterior, SCREENING_DRAWS, &s->arena, &s->few, err));
    bcat__loo_source source = {.chains = chains,
                               .length = s->posterior.draws / chains,
                               .units = s->units.count,
                               .unseen = unseen,
                               .labels = labels,
                               .scratch = bcat__pointwise_scratch(s->fit->spec, s->posterior.draws),
                               .screen =
                                   affordable < FEWEST_DRAWS && !unseen ? screen_unit : nullptr,
                               .fill = fill_unit,
                               .context = s};
    BCAT_TRY(bcat__loo_score(&source, control, out, err));
    return describe_observations(s, *out, err);
}

bcat_status bcat__loo_of(const bcat_fit *fit, const bcat_dataset *data, bool unseen,
                         const bcat_control *control, bcat_loo **out, bcat_error *err)
{
    scoring s = {.fit = fit, .data = data};
    *out = nullptr;
    bcat_status status = score(&s, unseen, control, out, err);
    bcat__arena_release(&s.arena);
    if (status != BCAT_OK) {
        bcat_loo_free(*out);
        *out = nullptr;
    }
    return status;
}

bcat_status bcat_loo_from_fit(const bcat_fit *fit, const bcat_control *control, bcat_loo **out,
                              bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "cross-validation", err));
    return bcat__loo_of(fit, fit->model->data, false, control, out, err);
}
