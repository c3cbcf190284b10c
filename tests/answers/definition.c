#include "answers/definition.h"

static size_t piece_of(const study *s, double time)
{
    size_t piece = 0;
    while (time > s->edges[piece + 1])
        piece++;
    return piece;
}

/* The cause's chance or rate if there were no other. */
static double own_hazard(const study *s, const parameters *p, const subject *who, double time)
{
    size_t ward = who->ward, k = piece_of(s, time);
    /* Each day survived is one more failure in the beta distribution of the subject's chance. */
    if (s->design.coding == BCAT_CODING_BETA_GEOMETRIC)
        return p->a[ward] / (p->a[ward] + p->b[ward] + time - 1);
    if (!s->regression)
        return p->rate[ward];
    double slope = p->dose[k] + p->dose_by_sex[who->sex] + p->dose_by_ward[ward];
    double sum = p->alpha[k] + p->ward[ward][k] + p->sex[who->sex] + slope * who->dose +
                 p->age * who->age + p->site[who->site];
    return s->daily ? 1 / (1 + exp(-sum)) : exp(sum);
}

void hazards_at(const study *s, size_t draw, const subject *who, double time,
                double hazards[CAUSES])
{
    double untaken = 1; /* Within a day, the causes are tried in order. */
    for (size_t cause = 0; cause < CAUSES; cause++) {
        hazards[cause] =
            cause < s->causes ? untaken * own_hazard(s, &s->values[draw][cause], who, time) : 0;
        untaken -= s->daily ? hazards[cause] : 0;
    }
}

/* A wait in days ends at the end of a day. */
static fate follow_days(const study *s, size_t draw, const subject *who, double from, double to)
{
    fate f = {.survival = 1};
    for (double day = from + 1; day - 1 < to && (isfinite(to) || f.survival > 1e-15); day++) {
        f.mean_wait += f.survival * (fmin(day, to) - (day - 1));
        if (day > to)
            break;
        double hazards[CAUSES], waiting = f.survival;
        hazards_at(s, draw, who, day, hazards);
        for (size_t cause = 0; cause < CAUSES; cause++) {
            f.incidence[cause] += waiting * hazards[cause];
            f.survival -= waiting * hazards[cause];
        }
    }
    return f;
}

/* Within a piece, the wait is exponential. */
static fate follow_pieces(const study *s, size_t draw, const subject *who, double from, double to)
{
    fate f = {.survival = 1};
    for (size_t k = 0; k < s->pieces; k++) {
        double start = fmax(from, s->edges[k]), end = fmin(to, s->edges[k + 1]);
        if (start >= end)
            continue;
        double rates[CAUSES];
        hazards_at(s, draw, who, end, rates);
        double rate = rates[0] + rates[1] + rates[2];
        double leaving = f.survival * -expm1(-rate * (end - start));
        for (size_t cause = 0; cause < CAUSES; cause++)
            f.incidence[cause] += leaving * rates[cause] / rate;
        f.mean_wait += leaving / rate;
        f.survival *= exp(-rate * (end - start));
    }
    return f;
}

fate follow(const study *s, size_t draw, const subject *who, double from, double to)
{
    return (s->daily ? follow_days : follow_pieces)(s, draw, who, from, to);
}

double log_likelihood_of(const study *s, size_t draw, const subject *who)
{
    if (!who->outcome && s->design.coding == BCAT_CODING_OBSERVED)
        return 0;
    double hazards[CAUSES], stayed = who->time - (who->outcome && s->daily);
    hazards_at(s, draw, who, who->time, hazards);
    return log(follow(s, draw, who, who->entry, stayed).survival) +
           (who->outcome ? log(hazards[who->outcome - 1]) : 0);
}

double harmonic_score_of(const study *s, const subject *who)
{
    double sum = 0;
    for (size_t draw = 0; draw < s->draws; draw++)
        sum += exp(-log_likelihood_of(s, draw, who));
    return -log(sum / s->draws);
}

risk_set risk_set_at(const study *s, size_t ward, double time)
{
    risk_set set = {};
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        if (who->ward != ward || time <= who->entry || time > who->time)
            continue;
        set.at_risk += who->count;
        set.ended += who->count * (who->time == time && who->outcome);
        set.outcomes[who->outcome] += who->count * (who->time == time);
    }
    return set;
}

/* The first time, or the first whole day, by which a share has left. */
static double quantile_for(const mixture *m, double share)
{
    double early = 0, late = 8, precision = m->study->daily ? 1 : 1e-9;
    while (answer_for(m, BCAT_QUANTITY_SURVIVAL, 0, late) > 1 - share)
        late *= 2;
    while (late - early > precision) {
        double middle = (early + late) / 2;
        *(answer_for(m, BCAT_QUANTITY_SURVIVAL, 0, middle) > 1 - share ? &early : &late) = middle;
    }
    return late;
}

double answer_for(const mixture *m, bcat_quantity quantity, size_t cause, double at)
{
    if (quantity == BCAT_QUANTITY_QUANTILE)
        return quantile_for(m, at);
    const study *s = m->study;
    double sum = 0, total = 0, time = m->waited + at;
    for (const member *one = m->members; one < m->members + m->count; one++) {
        /* A day's hazard is that of those who are there when it begins. */
        bool before = quantity == BCAT_QUANTITY_HAZARD && s->daily;
        fate f = follow(s, one->draw, &one->who, m->waited, time - before);
        double weight = one->weight, value = f.survival, hazards[CAUSES];
        if (quantity == BCAT_QUANTITY_HAZARD) {
            hazards_at(s, one->draw, &one->who, time, hazards);
            weight *= f.survival;
            value = hazards[cause];
        } else if (quantity != BCAT_QUANTITY_SURVIVAL) {
            value = quantity == BCAT_QUANTITY_MEAN ? f.mean_wait : f.incidence[cause];
        }
        sum += weight * value;
        total += weight;
    }
    return sum / total;
}

double mean_of(size_t count, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

double thinning_error(size_t count, const double *values, size_t kept)
{
    double variation = 0;
    for (size_t i = 1; i < count; i++)
        variation += fabs(values[i] - values[i - 1]);
    return variation * (1.0 / kept + 1.0 / count);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* R's default rule. */
static double quantile_of(size_t count, const double *sorted, double share)
{
    double place = share * (count - 1);
    size_t below = (size_t)place;
    return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
}

void assert_summarises(const bcat_table *table, size_t row, const char *mean, const char *prefix,
                       size_t count, const double *values, double tolerance)
{
    double *sorted = memcpy(malloc(count * sizeof *values), values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, ascending);
    double centre = mean_of(count, values), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - centre) * (values[i] - centre);
    const char *const endings[] = {"", "sd", "q5", "q50", "q95"};
    const double expected[] = {centre, sqrt(squares / (count - 1)),
                               quantile_of(count, sorted, 0.05), quantile_of(count, sorted, 0.5),
                               quantile_of(count, sorted, 0.95)};
    free(sorted);
    for (size_t i = 0; i < COUNT(endings); i++) {
        char column[64];
        snprintf(column, sizeof column, "%s%s", i ? prefix : mean, endings[i]);
        double actual = numbers_of(table, column)[row];
        if (!(fabs(actual - expected[i]) <= tolerance * (1 + fabs(expected[i]))))
            ck_abort_msg("row %zu (%s): %s is %.15g, not %.15g", row,
                         bcat_table_text(table, 0, row), column, actual, expected[i]);
    }
}
