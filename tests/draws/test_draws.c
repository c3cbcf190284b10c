#include "draws/chains.h"
#include "draws/draws.h"

#include <unistd.h>

/* Two chains of three draws of two variables. */
static const double values[] = {1, 2, 3, 4, 5, 6, 0.1, 0.2, 0.3, 1e-300, -INFINITY, NAN};

static bcat_draws *named(const char *first, const char *second)
{
    bcat_draws *draws;
    ASSERT_OK(bcat_draws_new(2, 3, 2, (const char *[]){first, second}, values, &draws, &error));
    return draws;
}

START_TEST(draws_hold_a_copy_of_the_array)
{
    bcat_draws *draws = named("a", "b"), *kept = bcat__draws_retain(draws);
    bcat_draws_free(draws);
    size_t variable;
    ASSERT_OK(bcat_draws_find(kept, "b", &variable, &error));
    ck_assert_mem_eq(bcat_draws_values(kept, variable), values + 6, 6 * sizeof(double));
    ck_assert(bcat_draws_chains(kept) == 2 && bcat_draws_length(kept) == 3);
    ck_assert(!bcat_draws_name(kept, 2) && !bcat_draws_values(kept, 2));
    ck_assert_ptr_null(bcat_draws_statistic(kept, BCAT_STAT_ENERGY));
    ASSERT_REFUSED(bcat_draws_find(kept, "c", &variable, &error), BCAT_ERR_DATA, "hold a, b");
    bcat_draws_free(kept);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    bcat_draws *draws;
    ASSERT_REFUSED(bcat_draws_new(0, 3, 2, nullptr, values, &draws, &error), BCAT_ERR_ARGUMENT,
                   "chains is 0");
    ASSERT_REFUSED(bcat_draws_new(2, SIZE_MAX / 2 + 2, 2, nullptr, values, &draws, &error),
                   BCAT_ERR_LIMIT, "draws in all");
    ASSERT_REFUSED(bcat_draws_new(2, 3, 2, (const char *[]){"a", "a"}, values, &draws, &error),
                   BCAT_ERR_ARGUMENT, "both \"a\"");
    ASSERT_REFUSED(bcat_draws_new(2, 3, 2, (const char *[]){"a", nullptr}, values, &draws, &error),
                   BCAT_ERR_ARGUMENT, "names[1]");
    draws = named("a", "b");
    bcat_table *table;
    ASSERT_REFUSED(bcat_draws_sampler(draws, &table, &error), BCAT_ERR_ARGUMENT, "from an array");
    ASSERT_REFUSED(bcat_draws_ranks(draws, 2, 2, &table, &error), BCAT_ERR_ARGUMENT, "variable");
    ASSERT_REFUSED(bcat_draws_ranks(draws, 0, 0, &table, &error), BCAT_ERR_ARGUMENT, "bins");
    ASSERT_REFUSED(bcat_draws_ranks(draws, 1, 2, &table, &error), BCAT_ERR_DATA,
                   "draw 3 of chain 2");
    ASSERT_REFUSED(bcat_draws_write_stan_csv(draws, 2, "unused", &error), BCAT_ERR_ARGUMENT,
                   "chain is 2");
    bcat_draws_free(draws);
}
END_TEST

START_TEST(the_table_has_a_row_per_draw)
{
    bcat_draws *draws = named("draw", "b");
    bcat_table *table;
    ASSERT_OK(bcat_draws_table(draws, &table, &error));
    ck_assert_uint_eq(bcat_table_rows(table), 6);
    ASSERT_NEAR(numbers_of(table, "chain")[4], 2, 0);
    ASSERT_NEAR(numbers_of(table, "draw__")[4], 2, 0);
    ASSERT_NEAR(numbers_of(table, "draw")[4], 5, 0);
    bcat_table_free(table);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(ranks_are_counted_by_chain_and_bin)
{
    bcat_draws *draws = draws_of(2, 3, 1, (double[]){1, 2, 3, 3, 5, 6});
    bcat_table *table;
    ASSERT_OK(bcat_draws_ranks(draws, 0, 3, &table, &error));
    const double counts[] = {2, 1, 0, 0, 1, 2};
    ck_assert_mem_eq(numbers_of(table, "count"), counts, sizeof counts);
    ASSERT_NEAR(numbers_of(table, "expected")[5], 1, 0);
    bcat_table_free(table);
    bcat_draws_free(draws);
}
END_TEST

/* Releases the draws, after checking how the draws in the file of their second chain end. */
static void assert_stan_csv(bcat_draws *draws, const char *ending)
{
    char path[] = "/tmp/bayescat-draws-XXXXXX", text[1024] = "";
    close(mkstemp(path));
    ASSERT_OK(bcat_draws_write_stan_csv(draws, 1, path, &error));
    FILE *file = fopen(path, "r");
    ck_assert_uint_gt(fread(text, 1, sizeof text - 1, file), 0);
    fclose(file);
    unlink(path);
    size_t length = (size_t)(strstr(text, "# \n#  Elapsed Time") - text);
    text[length] = '\0';
    ck_assert_uint_gt(length, strlen(ending));
    ck_assert_str_eq(text + length - strlen(ending), ending);
    bcat_draws_free(draws);
}

START_TEST(stan_csv_puts_values_under_their_columns)
{
    assert_stan_csv(named("x[2]", "x[1]"),
                    "\nlp__,accept_stat__,x.1,x.2\n0,0,1e-300,4\n0,0,-Inf,5\n0,0,NaN,6\n");
}
END_TEST

START_TEST(stan_names_are_whole_arrays_of_identifiers)
{
    /* The variable; its column's place, and that column. */
    const struct {
        const char *variable;
        size_t place;
        const char *column, *shown;
    } cases[] = {{"beta[sex=F]", 0, "beta.1", "beta[1]"},
                 {"m[1,1]", 2, "m.1.1", "m[1,1]"},
                 {"m[1,2]", 4, "m.1.2", "m[1,2]"},
                 {"m[2,1]", 3, "m.2.1", "m[2,1]"},
                 {"m[2,2]", 5, "m.2.2", "m[2,2]"},
                 {"beta[0..36, é]", 1, "beta.2", "beta[2]"},
                 {"beta", 6, "beta_7", "beta_7"},
                 {"gap[3]", 7, "gap.1", "gap[1]"},
                 {"gap[1]", 8, "gap.2", "gap[2]"},
                 {"=1+1\n", 9, "v_1_1_", "v_1_1_"},
                 {"lp__", 10, "lp__v", "lp__v"},
                 {"chain", 11, "chainv", "chainv"},
                 {"[0]", 12, "v.1", "v[1]"}};
    const char *names[COUNT(cases)];
    for (size_t k = 0; k < COUNT(cases); k++)
        names[k] = cases[k].variable;
    bcat_draws *draws;
    bcat_table *labels;
    ASSERT_OK(bcat_draws_new(1, 1, COUNT(cases), names, (double[COUNT(cases)]){}, &draws, &error));
    ASSERT_OK(bcat_draws_stan_labels(draws, &labels, &error));
    for (size_t k = 0; k < COUNT(cases); k++) {
        ck_assert_str_eq(bcat_table_text(labels, 0, cases[k].place), cases[k].column);
        ck_assert_str_eq(bcat_table_text(labels, 1, cases[k].place), cases[k].shown);
        ck_assert_str_eq(bcat_table_text(labels, 2, cases[k].place), cases[k].variable);
    }
    bcat_table_free(labels);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(stan_csv_holds_the_samplers_statistics)
{
    bcat_draws *draws;
    ASSERT_OK(bcat__draws_blank(2, 1, 1, (const char *[]){"mu"}, &draws, &error));
    bcat__draws_variable(draws, 0)[1] = 0.25;
    bcat__draws_statistic(draws, BCAT_STAT_LOG_DENSITY)[1] = -3;
    bcat__draws_statistic(draws, BCAT_STAT_LEAPFROGS)[1] = 7;
    bcat__draws_statistic(draws, BCAT_STAT_DIVERGENT)[1] = 1;
    assert_stan_csv(draws, "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,"
                           "energy__,mu\n# Adaptation terminated\n# Step size = 0\n"
                           "# No free parameters for unit metric\n-3,0,0,0,7,1,0,0.25\n");
}
END_TEST

RUN_TESTS({draws_hold_a_copy_of_the_array}, {bad_arguments_are_named},
          {the_table_has_a_row_per_draw}, {ranks_are_counted_by_chain_and_bin},
          {stan_csv_puts_values_under_their_columns}, {stan_names_are_whole_arrays_of_identifiers},
          {stan_csv_holds_the_samplers_statistics})
