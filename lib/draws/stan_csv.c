#include "core/error.h"
#include "core/text.h"
#include "draws/store.h"
#include "table/output.h"

#include <string.h>

enum { CELLS_PER_REPORT = 1 << 16 };

/* In the order of bcat_statistic. */
static const char statistic_names[] =
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";

/* Readers split the header at commas and a name at dots, take a name that ends in two underscores
 * for a statistic, and keep "chain" and "draw" for their indices. A spreadsheet would run a name
 * that starts like a formula. */
static bool would_be_misread(const char *name, const char *at)
{
    if ((unsigned char)*at < ' ' || strchr(",.\"#%;", *at))
        return true;
    if (at == name)
        return strchr("=+-@ ", *at) || strcmp(name, "chain") == 0 || strcmp(name, "draw") == 0;
    return at[1] == '\0' && (*at == ' ' || strcmp(at - 1, "__") == 0);
}

static void write_name(bcat__output *output, const char *name)
{
    for (const char *at = name; *at; at++) {
        char text[4] = {*at};
        if (would_be_misread(name, at))
            bcat__format(text, sizeof text, "%%%02X", (unsigned char)*at);
        bcat__output_text(output, text);
    }
}

static void write_setting(bcat__output *output, const char *name, size_t value)
{
    char line[64];
    bcat__format(line, sizeof line, "# %s = %zu\n", name, value);
    bcat__output_text(output, line);
}

static void write_header(const bcat_draws *draws, size_t chain, bcat__output *output)
{
    bcat__output_text(output, "# model = bayescat\n# method = sample\n");
    write_setting(output, "num_samples", draws->length);
    write_setting(output, "num_warmup", draws->sampling.warmup);
    write_setting(output, "save_warmup", 0);
    write_setting(output, "thin", 1);
    write_setting(output, "id", chain + 1);
    if (draws->statistics) {
        bcat__output_text(output, "# algorithm = hmc\n# engine = nuts\n");
        write_setting(output, "max_depth", draws->sampling.max_depth);
        bcat__output_text(output, statistic_names);
    } else {
        /* Stan's form for draws without a sampler: two columns of zeros. */
        bcat__output_text(output, "# algorithm = fixed_param\nlp__,accept_stat__");
    }
    for (size_t v = 0; v < draws->variables; v++) {
        bcat__output_text(output, ",");
        write_name(output, draws->names[v]);
    }
    bcat__output_text(output, "\n");
}

static void write_draw(const bcat_draws *draws, size_t draw, bcat__output *output)
{
    size_t total = bcat__draws_total(draws);
    if (!draws->statistics)
        bcat__output_text(output, "0,0");
    for (size_t s = 0; draws->statistics && s < BCAT_STAT_COUNT; s++) {
        bcat__output_text(output, s ? "," : "");
        bcat__output_number(output, draws->statistics[s * total + draw]);
    }
    for (size_t v = 0; v < draws->variables; v++) {
        bcat__output_text(output, ",");
        bcat__output_number(output, draws->values[v * total + draw]);
    }
    bcat__output_text(output, "\n");
}

static bcat_status write_chain(const bcat_draws *draws, size_t chain, bcat__output *output,
                               bcat_error *err)
{
    write_header(draws, chain, output);
    size_t rows_per_report = 1 + CELLS_PER_REPORT / (draws->variables + BCAT_STAT_COUNT);
    for (size_t d = 0; d < draws->length && !bcat__output_failed(output); d++) {
        if (d % rows_per_report == 0)
            BCAT_TRY(bcat__report(&draws->control, (double)d / (double)draws->length, err));
        write_draw(draws, chain * draws->length + d, output);
    }
    return bcat__report(&draws->control, 1, err);
}

bcat_status bcat_draws_write_stan_csv(const bcat_draws *draws, size_t chain, const char *path,
                                      bcat_error *err)
{
    BCAT_REQUIRE(draws);
    BCAT_REQUIRE(path);
    if (chain >= draws->chains)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "chain is %zu, but the chains are 0 to %zu",
                          chain, draws->chains - 1);
    bcat__output *output;
    BCAT_TRY(bcat__output_open(path, &output, err));
    return bcat__output_close(output, write_chain(draws, chain, output, err), err);
}
