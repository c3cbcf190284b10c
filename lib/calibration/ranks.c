#include "calibration/ranks.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/special.h"
#include "table/result.h"

/* The chance that any variable of a right model fails. */
constexpr double FALSE_ALARMS = 0.001;

typedef struct rank_test {
    double bias, spread, p_value;
    const char *fault; /* What the least likely of the tests points to. */
} rank_test;

static double two_sided(double z)
{
    return 2 * exp(bcat__normal_log_tail(fabs(z)));
}

static void consider(rank_test *found, double p_value, const char *fault)
{
    if (p_value < found->p_value) {
        found->p_value = p_value;
        found->fault = fault;
    }
}

/* Uniform ranks have standard normal scores. The scores' mean and variance are the sharpest tests
 * of a posterior that is shifted or scaled; the Kolmogorov distance catches any other shape. */
static rank_test examine(size_t trials, const double *ranks, double *shares)
{
    double n = (double)trials, sum = 0, squares = 0, distance = 0;
    for (size_t i = 0; i < trials; i++)
        shares[i] = ranks[i] / (BCAT_RANKED_DRAWS + 1);
    bcat__sort(trials, shares);
    for (size_t i = 0; i < trials; i++) {
        double score = bcat__normal_log_tail_inverse(log(shares[i]));
        sum += score;
        squares += score * score;
        distance = fmax(distance, fabs(shares[i] - ((double)i + 0.5) / n) + 0.5 / n);
    }
    double variance = (squares - sum * sum / n) / (n - 1);
    rank_test found = {.bias = sum / n, .spread = sqrt(variance), .p_value = INFINITY};
    consider(&found, two_sided(sum / sqrt(n)),
             sum > 0 ? "the posterior lies too high" : "the posterior lies too low");
    /* The cube root of a chi-square is all but normal (Wilson and Hilferty). */
    double wobble = 2 / (9 * (n - 1));
    consider(&found, two_sided((cbrt(variance) - 1 + wobble) / sqrt(wobble)),
             variance > 1 ? "the posterior is too narrow" : "the posterior is too wide");
    /* A plain shift also gives a great distance, so this names the fault only if it is alone. */
    double shape = 2 * exp(-2 * n * distance * distance);
    consider(&found, shape,
             found.p_value < FALSE_ALARMS ? found.fault : "the posterior has the wrong shape");
    found.p_value = fmin(3 * found.p_value, 1);
    return found;
}

static void list_ranks(bcat__result *result, const bcat__ranks *ranks)
{
    for (size_t at = 0; at < ranks->variables * ranks->trials; at++) {
        size_t trial = at % ranks->trials;
        bcat__result_text(result, ranks->names[at / ranks->trials]);
        bcat__result_numbers(result, 4,
                             (double[]){(double)trial + 1, ranks->truths[at],
                                        floor(ranks->ranks[at]), ranks->divergences[trial]});
    }
}

bcat_status bcat__ranks_test(const bcat__ranks *ranks, bool *calibrated, bcat_table **summary,
                             bcat_table **listing, bcat_error *err)
{
    double *shares = bcat__alloc(ranks->trials, sizeof *shares);
    if (!shares)
        return bcat__out_of_memory(err);
    bcat__result *tests = bcat__result_new("$variable,bias,spread,p_value,calibrated,$message");
    size_t passed = 0;
    for (size_t v = 0; v < ranks->variables; v++) {
        rank_test found = examine(ranks->trials, ranks->ranks + v * ranks->trials, shares);
        bool passes = found.p_value * (double)ranks->variables > FALSE_ALARMS;
        passed += passes;
        bcat__result_text(tests, ranks->names[v]);
        bcat__result_numbers(tests, 4, (double[]){found.bias, found.spread, found.p_value, passes});
        bcat__result_text(tests, passes ? "the ranks look uniform" : found.fault);
    }
    free(shares);
    bcat__result *list =
        listing ? bcat__result_new("$variable,trial,truth,rank,divergences") : nullptr;
    if (list)
        list_ranks(list, ranks);
    BCAT_TRY(bcat__results_end(BCAT_OK, tests, summary, list, listing, err));
    *calibrated = passed == ranks->variables;
    return BCAT_OK;
}
