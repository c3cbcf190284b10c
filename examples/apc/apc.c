/* Average predictive comparisons, twice: the example of David Chudzicki's note "Renormalizing
 * Weights", and then a nonlinear model with a dozen correlated inputs. */
#include <bayescat/bayescat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bcat_error err;

static void check(bcat_status status)
{
    if (status == BCAT_OK)
        return;
    fprintf(stderr, "apc: %s\n", err.message);
    exit(EXIT_FAILURE);
}

static unsigned short random_state[3] = {1, 2, 3};

static double normal(void)
{
    double radius = sqrt(-2 * log1p(-erand48(random_state)));
    return radius * cos(2 * M_PI * erand48(random_state));
}

static size_t column_of(const bcat_table *table, const char *name)
{
    size_t column = 0;
    check(bcat_table_find(table, name, &column, &err));
    return column;
}

static double number(const bcat_table *table, const char *name, size_t row)
{
    return bcat_table_numbers(table, column_of(table, name))[row];
}

static const char *text(const bcat_table *table, const char *name, size_t row)
{
    return bcat_table_text(table, column_of(table, name), row);
}

static bcat_status predict_product(void *, size_t, size_t rows, const double *const *inputs,
                                   double *prediction)
{
    for (size_t r = 0; r < rows; r++)
        prediction[r] = inputs[0][r] * inputs[1][r];
    return BCAT_OK;
}

static void show_note(const char *label, double noise, bcat_pairing pairing, bool renormalise)
{
    enum { ROWS = 100 };
    double u[ROWS], v[ROWS];
    for (size_t r = 0; r < ROWS; r++) {
        u[r] = (r < 80 ? 10 : 12) + (r % 2 ? 10 : 0);
        v[r] = (r < 80 ? 3 : 7) + noise * normal();
    }
    bcat_table *inputs = nullptr, *result = nullptr;
    bcat_apc *apc = nullptr;
    check(bcat_table_new(ROWS, &inputs, &err));
    check(bcat_table_add_numbers(inputs, "u", u, &err));
    check(bcat_table_add_numbers(inputs, "v", v, &err));
    check(bcat_apc_new(inputs, predict_product, nullptr, &apc, &err));
    check(bcat_apc_set_pairing(apc, pairing, &err));
    check(bcat_apc_set_renormalise(apc, renormalise, &err));
    check(bcat_apc_run(apc, &result, &err));
    printf("  %-26s %.3f\n", label, number(result, "per_unit_signed", 0));
    bcat_table_free(result);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}

static void tell_the_note(void)
{
    puts("1. Why weights are renormalised\n\n"
         "Let f = uv. In 80 rows v is 3 and u is 10 or 20; in 20 rows v is 7 and u is 12 or 22.\n"
         "A unit of u is worth v, so on average 0.8 * 3 + 0.2 * 7. Pairing rows of equal v:\n");
    show_note("exact pairs", 0, BCAT_PAIRS_EXACT, true);
    puts("\nWith noise of 0.001 on v no rows match, so pairs are weighted by nearness. The crowd\n"
         "at v = 3 then counts twice: it has more rows, and each has more close partners.\n"
         "Scaling each row's weights to sum to 1 undoes that.\n");
    show_note("all pairs, raw weights", 0.001, BCAT_PAIRS_ALL, false);
    show_note("all pairs, renormalised", 0.001, BCAT_PAIRS_ALL, true);
    show_note("local pairs", 0.001, BCAT_PAIRS_LOCAL, true);
    show_note("matched (the default)", 0.001, BCAT_PAIRS_MATCHED, true);
}

enum { WINES = 5000, DRAWS = 50, TASTERS = 10 };
enum { PRICE, WHITE, SCORES, INPUTS = SCORES + TASTERS };

/* `user` holds draws of the sensitivity to price. The levels of colour are red, then white. */
static bcat_status predict_sale(void *user, size_t draw, size_t rows, const double *const *inputs,
                                double *prediction)
{
    double sensitivity = ((const double *)user)[draw];
    for (size_t r = 0; r < rows; r++) {
        double excess = inputs[PRICE][r];
        for (size_t taster = 0; taster < TASTERS; taster++)
            excess -= inputs[SCORES + taster][r];
        prediction[r] = 100 / (1 + exp(sensitivity * excess + inputs[WHITE][r] / 2));
    }
    return BCAT_OK;
}

/* Sets all but the price, and returns what that is on average: the sum of the scores. */
static double draw_wine(double wine[INPUTS])
{
    double quality = normal(), total = 0;
    wine[WHITE] = normal() > quality;
    for (size_t taster = 0; taster < TASTERS; taster++)
        total += wine[SCORES + taster] = 3 + (quality + 2 * normal()) / 4;
    return total;
}

static bcat_table *make_wines(void)
{
    static double columns[INPUTS][WINES];
    static const char *colour[WINES];
    for (size_t r = 0; r < WINES; r++) {
        double wine[INPUTS], usual_price = draw_wine(wine);
        wine[PRICE] = usual_price + normal();
        colour[r] = wine[WHITE] > 0 ? "white" : "red";
        for (size_t k = 0; k < INPUTS; k++)
            columns[k][r] = wine[k];
    }
    bcat_table *wines = nullptr;
    check(bcat_table_new(WINES, &wines, &err));
    check(bcat_table_add_numbers(wines, "price", columns[PRICE], &err));
    check(bcat_table_add_text(wines, "colour", colour, &err));
    for (int taster = 0; taster < TASTERS; taster++) {
        char name[16];
        snprintf(name, sizeof name, "score%d", taster + 1);
        check(bcat_table_add_numbers(wines, name, columns[SCORES + taster], &err));
    }
    return wines;
}

static void show_comparisons(const bcat_table *result)
{
    printf("  %-8s %9s %17s %8s\n", "input", "per unit", "90% interval", "impact");
    for (size_t row = 0; row < bcat_table_rows(result); row++) {
        printf("  %-8s %9.1f %7.1f to %6.1f %8.1f", text(result, "input", row),
               number(result, "per_unit_signed", row), number(result, "per_unit_signed_q5", row),
               number(result, "per_unit_signed_q95", row), number(result, "impact_signed", row));
        if (text(result, "to", row))
            printf("   from %s to %s", text(result, "from", row), text(result, "to", row));
        putchar('\n');
    }
}

/* Only a simulation can do this: draw the price twice for one wine. */
static double true_price_effect(double *sensitivities)
{
    double change = 0, span = 0;
    for (size_t i = 0; i < 200000; i++) {
        double wine[INPUTS], usual_price = draw_wine(wine), prices[2], sales[2];
        const double *inputs[INPUTS];
        for (size_t k = 0; k < INPUTS; k++)
            inputs[k] = &wine[k];
        for (size_t k = 0; k < 2; k++) {
            wine[PRICE] = prices[k] = usual_price + normal();
            predict_sale(sensitivities, i % DRAWS, 1, inputs, &sales[k]);
        }
        change += prices[1] > prices[0] ? sales[1] - sales[0] : sales[0] - sales[1];
        span += fabs(prices[1] - prices[0]);
    }
    return change / span;
}

static void show_pairing(bcat_apc *apc, const char *label, bcat_pairing pairing)
{
    bcat_table *result = nullptr;
    check(bcat_apc_set_pairing(apc, pairing, &err));
    check(bcat_apc_run(apc, &result, &err));
    printf("  %-26s %.1f\n", label, number(result, "per_unit_signed", 0));
    bcat_table_free(result);
}

static void explain_a_model(void)
{
    printf("\n2. A nonlinear model with a dozen inputs\n\n"
           "The chance, in percent, that each of %d wines sells is logistic in its price, its\n"
           "colour and the scores of %d tasters. Price follows the scores closely. Over %d draws\n"
           "of the model:\n\n",
           WINES, TASTERS, DRAWS);
    double sensitivities[DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++)
        sensitivities[draw] = 2 + 0.1 * normal();
    bcat_table *wines = make_wines(), *result = nullptr;
    bcat_apc *apc = nullptr;
    check(bcat_apc_new(wines, predict_sale, sensitivities, &apc, &err));
    check(bcat_apc_set_draws(apc, DRAWS, &err));
    check(bcat_apc_set_inputs(apc, 3, (const char *[]){"price", "colour", "score1"}, &err));
    check(bcat_apc_run(apc, &result, &err));
    show_comparisons(result);
    bcat_table_free(result);

    puts(
        "\nAll pairs tries prices that no wine with those scores has. So do local pairs, since in\n"
        "eleven dimensions no wine is near. Matching pairs the wines that have the same expected\n"
        "price. The effect of a unit of price is:\n");
    check(bcat_apc_set_inputs(apc, 1, (const char *[]){"price"}, &err));
    check(bcat_apc_set_prediction_limit(apc, 2000000, &err));
    show_pairing(apc, "all pairs", BCAT_PAIRS_ALL);
    show_pairing(apc, "local pairs", BCAT_PAIRS_LOCAL);
    check(bcat_apc_set_prediction_limit(apc, 0, &err));
    show_pairing(apc, "matched (the default)", BCAT_PAIRS_MATCHED);
    printf("  %-26s %.1f\n", "the truth", true_price_effect(sensitivities));
    bcat_apc_free(apc);
    bcat_table_free(wines);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        bool help = strcmp(argv[1], "--help") == 0;
        fputs("Usage: apc (shows predictive comparisons on two examples; takes no arguments)\n",
              help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    tell_the_note();
    explain_a_model();
    return EXIT_SUCCESS;
}
