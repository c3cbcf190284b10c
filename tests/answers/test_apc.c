/* A fit's predictive comparisons, over exact pairs: subjects that differ in one input alone. */
#include "answers/definition.h"

enum { SIZE = 150, DRAWS = 6, INPUTS = 5 };

static const char *const input_names[INPUTS] = {"ward", "site", "sex", "dose", "age"};
enum { FIRST_SIGNED = 2 };

/* An input that the model lacks is 0, and so is the reference sex. */
static double input_of(const study *s, const subject *who, size_t input)
{
    const double values[INPUTS] = {who->ward, has(s, FIXED_SITES | POOLED_SITES) * who->site,
                                   has(s, DOSE_AND_SEX) * (who->sex != s->reference_sex),
                                   has(s, DOSE_AND_SEX) * who->dose, has(s, AGE) * who->age};
    return values[input];
}

static bool are_partners(const study *s, const subject *a, const subject *b, size_t input)
{
    for (size_t other = 0; other < INPUTS; other++)
        if (other != input && input_of(s, a, other) != input_of(s, b, other))
            return false;
    return true;
}

/* Weighted sums over the pairs. */
typedef struct sums {
    double weight, steps, changes[DRAWS], sizes[DRAWS], squares[DRAWS];
} sums;

static sums sum_pairs(const study *s, size_t input, double (*predictions)[DRAWS])
{
    sums sum = {};
    for (size_t i = 0; i < SIZE; i++) {
        const subject *start = &s->subjects[i];
        double partners = 0;
        for (const subject *end = s->subjects; end < s->subjects + SIZE; end++)
            partners += are_partners(s, start, end, input) * end->count;
        for (size_t j = 0; j < SIZE; j++) {
            const subject *end = &s->subjects[j];
            if (!are_partners(s, start, end, input))
                continue;
            double weight = start->count * end->count / partners;
            double step = input_of(s, end, input) - input_of(s, start, input);
            sum.weight += weight;
            sum.steps += weight * (input < FIRST_SIGNED ? step != 0 : fabs(step));
            for (size_t draw = 0; draw < DRAWS; draw++) {
                double change = predictions[j][draw] - predictions[i][draw];
                sum.changes[draw] += weight * (step < 0 ? -change : change);
                sum.sizes[draw] += weight * fabs(change);
                sum.squares[draw] += weight * change * change;
            }
        }
    }
    return sum;
}

static void assert_ratio(const bcat_table *table, size_t row, const char *column,
                         const double *numerators, double denominator, double power)
{
    char prefix[32];
    double values[DRAWS];
    snprintf(prefix, sizeof prefix, "%s_", column);
    for (size_t draw = 0; draw < DRAWS; draw++)
        values[draw] = pow(numerators[draw] / denominator, power);
    assert_summarises(table, row, column, prefix, DRAWS, values, ROUNDING);
}

/* Returns false if the model lacks the input, or no partners differ in it. */
static bool assert_input(const study *s, const bcat_table *table, size_t input,
                         double (*predictions)[DRAWS])
{
    sums sum = sum_pairs(s, input, predictions);
    if (sum.steps == 0)
        return false;
    size_t row = row_where(table, "input", input_names[input]);
    if (input < FIRST_SIGNED) {
        assert_ratio(table, row, "per_unit_absolute", sum.squares, sum.steps, 0.5);
        assert_ratio(table, row, "impact_absolute", sum.squares, sum.weight, 0.5);
        return true;
    }
    assert_ratio(table, row, "per_unit_signed", sum.changes, sum.steps, 1);
    assert_ratio(table, row, "per_unit_absolute", sum.sizes, sum.steps, 1);
    assert_ratio(table, row, "impact_signed", sum.changes, sum.weight, 1);
    assert_ratio(table, row, "impact_absolute", sum.sizes, sum.weight, 1);
    if (input == FIRST_SIGNED) {
        ck_assert_str_eq(text_at(table, "from", row), sex_names[s->reference_sex]);
        ck_assert_str_eq(text_at(table, "to", row), sex_names[!s->reference_sex]);
    }
    return true;
}

static void assert_comparisons(const study *s, bcat_quantity quantity, double horizon)
{
    double predictions[SIZE][DRAWS];
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t draw = 0; draw < DRAWS; draw++) {
            fate f = follow(s, draw, &s->subjects[i], 0, horizon);
            predictions[i][draw] = quantity == BCAT_QUANTITY_MEAN ? f.mean_wait : f.incidence[0];
        }
    }
    bcat_apc *apc = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_fit_apc(s->fit, quantity, horizon, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_EXACT, &error));
    ASSERT_OK(bcat_apc_run(apc, &table, &error));
    size_t compared = 0;
    for (size_t input = 0; input < INPUTS; input++)
        compared += assert_input(s, table, input, predictions);
    /* No two subjects have the same age, which leaves the other inputs without partners. */
    ck_assert_uint_eq(compared, has(s, AGE) ? 1 : bcat_table_rows(table));
    bcat_table_free(table);
    bcat_apc_free(apc);
}

START_TEST(comparisons_follow_their_definition)
{
    study *s = study_fit(study_new(designs[_i], SIZE, DRAWS));
    assert_comparisons(s, BCAT_QUANTITY_MEAN, 14);
    assert_comparisons(s, BCAT_QUANTITY_INCIDENCE, 7);
    study_free(s);
}

/* Over exact pairs, a sampling weight of k gives the values that a count of k gives. */
START_TEST(sampling_weights_weigh_starts_and_ends)
{
    static const char csv[] = "t,e,x,z,k\n3,1,0,0,1\n5,1,1,0,4\n2,0,1,0,2\n9,1,3,0,1\n"
                              "4,1,0,2,7\n6,1,1,2,1\n8,0,3,2,3\n";
    static const char *const recipes[] = {"time t; event e; x x; x z; breaks none; count k",
                                          "time t; event e; x x; x z; breaks none; weight k",
                                          "time t; event e; x x; x z; breaks none"};
    double values[COUNT(recipes)][2];
    for (size_t k = 0; k < COUNT(recipes); k++) {
        bcat_model *model = model_of(table_from(csv), BCAT_CODING_POISSON, recipes[k]);
        bcat_fit *fit = fit_at(model, (const double[]){-2, 0.4, -0.9});
        bcat_apc *apc = nullptr;
        bcat_table *table = nullptr;
        ASSERT_OK(bcat_fit_apc(fit, BCAT_QUANTITY_INCIDENCE, 5, &apc, &error));
        bcat_fit_free(fit);
        ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_EXACT, &error));
        ASSERT_OK(bcat_apc_run(apc, &table, &error));
        values[k][0] = value_for(table, "x", "per_unit_signed");
        values[k][1] = value_for(table, "z", "impact_absolute");
        bcat_table_free(table);
        bcat_apc_free(apc);
    }
    for (size_t m = 0; m < 2; m++) {
        ASSERT_NEAR(values[1][m] / values[0][m], 1, 1e-6); /* Weights are held as floats. */
        ck_assert_double_gt(fabs(values[2][m] / values[0][m] - 1), 0.01);
    }
}
END_TEST

RUN_TESTS({comparisons_follow_their_definition, .cases = DESIGNS},
          {sampling_weights_weigh_starts_and_ends})
