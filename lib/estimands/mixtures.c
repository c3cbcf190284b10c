#include "estimands/mixtures.h"

#include "core/error.h"
#include "core/sort.h"
#include "predict/curves.h"

enum { RISK_STRATA = 64, BATCH = 256 };

/* Writes the log hazards of the event and of the next cause, at a typical time. */
static void find_risks(const bcat__mixer *m, double *risks[2])
{
    const bcat__spec *spec = m->centre->spec;
    bcat__curves curves = bcat__curves_new(spec, BATCH, m->scratch);
    double time = fmax(spec->typical_time, spec->family.onset + spec->family.daily);
    for (size_t first = 0; first < m->rows && curves.memory; first += BATCH) {
        const bcat__lane_source source = {
            m->centre, {first, bcat__min(BATCH, m->rows - first), m->values}, {0, 1}};
        bcat__curves_set(&curves, &source, spec->family.daily ? ceil(time) - 1 : time, time);
        for (size_t i = 0; i < 2; i++) {
            bcat__curves_hazard(&curves, bcat__min(i, spec->schema->causes - 1), time,
                                risks[i] + first);
            spec->math->log(curves.lanes, risks[i] + first, risks[i] + first);
        }
    }
}

/* Sorting by these keys puts cases of like risk side by side: in strata by the event's, and within
 * them by the next cause's. */
static bcat_status add_risk_keys(const bcat__mixer *m, double *keys, bcat_error *err)
{
    bcat__arena scratch = {};
    double *risks[] = {bcat__doubles(&scratch, m->rows), bcat__doubles(&scratch, m->rows)};
    if (!scratch.failed)
        find_risks(m, risks);
    bool failed = scratch.failed || m->scratch->failed;
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < m->rows && !failed; row++) {
        for (size_t i = 0; i < 2; i++)
            risks[i][row] = risks[i][row] > 700 ? 700 : risks[i][row] > -700 ? risks[i][row] : -700;
        low = risks[0][row] < low ? risks[0][row] : low;
        high = risks[0][row] > high ? risks[0][row] : high;
    }
    double stratum = (high - low) / RISK_STRATA + 1e-9;
    for (size_t kind = 0; kind < m->kinds.count && !failed; kind++) {
        size_t row = m->kinds.first_row[kind];
        keys[kind] += floor((risks[0][row] - low) / stratum) + risks[1][row] / 2000;
    }
    bcat__arena_release(&scratch);
    return failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__mixer_prepare(bcat__mixer *m, bcat_error *err)
{
    BCAT_TRY(bcat__distinct_cases(m->centre->spec->schema->input_count, m->values, m->rows,
                                  m->groups != nullptr, &(bcat__key){.codes = m->groups},
                                  m->scratch, &m->kinds, err));
    size_t count = m->kinds.count;
    m->sorted = bcat__take(m->scratch, count, sizeof *m->sorted);
    m->chosen = bcat__take(m->scratch, count, sizeof *m->chosen);
    m->totals = bcat__doubles(m->scratch, count);
    m->shares = bcat__doubles(m->scratch, count);
    if (m->scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t kind = 0; kind < count && m->groups; kind++)
        m->totals[kind] = 2.0 * RISK_STRATA * m->groups[m->kinds.first_row[kind]];
    if (count > m->most_cases)
        BCAT_TRY(add_risk_keys(m, m->totals, err));
    return bcat__order(count, m->totals, m->sorted, err);
}

/* A systematic sample, in place. Returns its size. */
static size_t sample_cases(size_t count, uint32_t *rows, double *weights, size_t wanted)
{
    size_t kept = 0;
    double cumulative = 0, taken = 0;
    for (size_t i = 0; i < count; i++) {
        cumulative += weights[i];
        double hits = floor(cumulative * (double)wanted + 0.5) - taken;
        if (hits > 0) {
            rows[kept] = rows[i];
            weights[kept++] = hits / (double)wanted;
            taken += hits;
        }
    }
    return kept;
}

bcat_status bcat__mix_rows(const bcat__mixer *m, const double *weights, bcat__risk_set *sets,
                           size_t stride, bcat_error *err)
{
    const bcat__kinds *kinds = &m->kinds;
    memset(m->totals, 0, kinds->count * sizeof *m->totals);
    for (size_t row = 0; row < m->rows; row++)
        m->totals[kinds->of_row[row]] += weights ? weights[row] : 1;
    size_t kept = 0;
    for (size_t group = 0, i = 0; group < m->group_count; group++) {
        size_t count = 0;
        double total = 0;
        for (;
             i < kinds->count && (!m->groups || m->groups[kinds->first_row[m->sorted[i]]] == group);
             i++) {
            m->chosen[kept + count] = kinds->first_row[m->sorted[i]];
            total += m->shares[kept + count] = m->totals[m->sorted[i]];
            count += m->totals[m->sorted[i]] > 0;
        }
        for (size_t j = kept; j < kept + count; j++)
            m->shares[j] /= total;
        if (count > BCAT_FINENESS * m->most_cases)
            count = sample_cases(count, m->chosen + kept, m->shares + kept,
                                 BCAT_FINENESS * m->most_cases);
        sets[group * stride].cases = (bcat__cases){kept, count, nullptr};
        kept += count;
    }
    const double **values = bcat__gather_inputs(m->centre->spec->schema->input_count, m->values,
                                                kept, m->chosen, m->arena);
    const double *shares = bcat__take_copy(m->arena, m->shares, kept, sizeof *shares);
    if (m->arena->failed)
        return bcat__out_of_memory(err);
    for (bcat__risk_set *set = sets; set < sets + m->group_count * stride; set += stride) {
        set->cases.values = values;
        set->weights = shares + set->cases.first;
    }
    return BCAT_OK;
}

bcat_status bcat__coarsen(const bcat__mixer *m, bcat__risk_set *set, bcat_error *err)
{
    size_t count = set->cases.count;
    if (count <= m->most_cases)
        return BCAT_OK;
    for (size_t i = 0; i < count; i++) {
        m->chosen[i] = (uint32_t)(set->cases.first + i);
        m->shares[i] = set->weights[i];
    }
    count = sample_cases(count, m->chosen, m->shares, m->most_cases);
    set->cases = (bcat__cases){0, count,
                               bcat__gather_inputs(m->centre->spec->schema->input_count,
                                                   set->cases.values, count, m->chosen, m->arena)};
    set->weights = bcat__take_copy(m->arena, m->shares, count, sizeof *m->shares);
    return m->arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}
