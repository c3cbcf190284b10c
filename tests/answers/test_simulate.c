/* How often the simulator gives each outcome at each time, against the exact chances. */
#include "answers/definition.h"

enum { COPIES = 30000, SPELLS = 3, ROWS = COPIES * SPELLS, LIMIT = 15 };

constexpr double CENSORING = 0.04;
constexpr double BASE = 0.2;

/* The first two spells are one subject's, whose dose changes. The third starts where they stop, but
 * is another subject's. */
static const subject spells[SPELLS] = {{.entry = 0, .time = 4, .sex = 0, .dose = 6},
                                       {.entry = 4, .time = 9, .sex = 0, .dose = -2},
                                       {.entry = 9, .time = 18, .sex = 1, .dose = 1}};

static bcat_table *table_of_spells(double chance)
{
    const char *const columns[] = {"spell", "id", "entry", "stop", "sex", "dose", "chance"};
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(ROWS, &table, &error));
    double *values = calloc(ROWS, sizeof *values);
    for (size_t column = 0; column < COUNT(columns); column++) {
        for (size_t row = 0; row < ROWS; row++) {
            size_t i = row % SPELLS;
            const subject *at = &spells[i];
            const double cells[] = {i,       row - (i == 1), at->entry, at->time,
                                    at->sex, at->dose,       chance};
            values[row] = cells[column];
        }
        ASSERT_OK(bcat_table_add_numbers(table, columns[column], values, &error));
    }
    free(values);
    return table;
}

/* The study's first draw, for its reference ward. */
static bcat_table *simulate_study(const study *s)
{
    const parameters *p = s->values[0];
    bcat_table *table = table_of_spells(s->regression ? BASE : p->a[0] / (p->a[0] + p->b[0]));
    bcat_simulator *simulator = nullptr;
    ASSERT_OK(bcat_simulator_new(table, s->daily ? BCAT_CLOCK_DAYS : BCAT_CLOCK_CONTINUOUS,
                                 s->pieces - 1, s->edges + 1, &simulator, &error));
    for (size_t cause = 0; cause < s->causes; cause++)
        ASSERT_OK(
            bcat_simulator_add_outcome(simulator, outcome_names[1 + cause], "chance", &error));
    if (!s->regression)
        ASSERT_OK(bcat_simulator_set_shape(simulator, p->a[0], &error));
    for (size_t cause = 0; cause < s->causes && s->regression; cause++, p++) {
        const char *name = outcome_names[1 + cause];
        double shifts[PIECES];
        for (size_t k = 0; k < PIECES; k++)
            shifts[k] = p->alpha[k] + p->ward[0][k] - log(s->daily ? BASE / (1 - BASE) : BASE);
        ASSERT_OK(
            bcat_simulator_add_effect(simulator, name, nullptr, nullptr, PIECES, shifts, &error));
        ASSERT_OK(
            bcat_simulator_add_effect(simulator, name, "dose", nullptr, PIECES, p->dose, &error));
        ASSERT_OK(bcat_simulator_add_effect(simulator, name, "sex", "0", 1, p->sex, &error));
    }
    ASSERT_OK(bcat_simulator_set_censoring(simulator, LIMIT, CENSORING, &error));
    ASSERT_OK(bcat_simulator_set_window(simulator, "entry", "stop", "id", &error));
    bcat_table_free(table);
    return simulate(simulator, 1);
}

/* By the day, or the unit of time, in which the row ends, and then by its outcome. */
typedef double tally[LIMIT + 1][1 + CAUSES];

/* Returns the chance of reaching the spell's end, which censors it. */
static double add_chances(const study *s, const subject *at, double waiting, tally chances)
{
    double step = s->daily ? 1 : 0.25, end = fmin(at->time, LIMIT);
    for (int k = 1; at->entry + k * step <= end; k++) {
        double time = at->entry + k * step, hazards[1 + CAUSES];
        hazards_at(s, 0, at, time, hazards + 1);
        double ending = hazards[1] + hazards[2] + hazards[3];
        hazards[0] = s->daily ? (1 - ending) * CENSORING : CENSORING;
        double total = ending + hazards[0];
        double leaving = waiting * (s->daily ? total : -expm1(-total * step));
        for (size_t outcome = 0; outcome <= CAUSES; outcome++)
            chances[(size_t)ceil(time)][outcome] += leaving * hazards[outcome] / total;
        waiting -= leaving;
    }
    chances[(size_t)end][0] += waiting;
    return waiting;
}

START_TEST(each_outcome_is_as_frequent_as_its_chance)
{
    const unsigned features = BREAKS | DOSE_AND_SEX | CHANGING_DOSE | COMPETING;
    const design plans[] = {{BCAT_CODING_GEOMETRIC, features},
                            {BCAT_CODING_POISSON, features},
                            {BCAT_CODING_BETA_GEOMETRIC, 0}};
    study *s = study_new(plans[_i], 24, 2);
    s->values[0]->a[0] = 0.8; /* Very unlike subjects. */
    s->values[0]->b[0] = 4;
    tally chances[SPELLS] = {{{}}}, counts[SPELLS] = {{{}}};
    add_chances(s, &spells[1], add_chances(s, &spells[0], 1, chances[0]), chances[1]);
    add_chances(s, &spells[2], follow(s, 0, &spells[2], 0, spells[2].entry).survival, chances[2]);

    bcat_table *table = simulate_study(s);
    const double *which = numbers_of(table, "spell"), *times = numbers_of(table, "time");
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        size_t outcome = index_of(text_at(table, "outcome", row), 1 + CAUSES, outcome_names);
        ASSERT_NEAR(times[row], LIMIT / 2.0, LIMIT / 2.0);
        counts[(size_t)which[row]][(size_t)ceil(times[row])][outcome]++;
    }
    for (size_t i = 0; i < SPELLS; i++) {
        for (size_t day = 0; day <= LIMIT; day++) {
            for (size_t outcome = 0; outcome <= CAUSES; outcome++) {
                double p = chances[i][day][outcome];
                ASSERT_NEAR(counts[i][day][outcome], COPIES * p, 5 * sqrt(COPIES * p * (1 - p)));
            }
        }
    }
    bcat_table_free(table);
    study_free(s);
}

RUN_TESTS({each_outcome_is_as_frequent_as_its_chance, .cases = 3})
