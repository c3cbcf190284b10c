/* A chain in the form that CmdStan writes, with every block that its readers look for. */
#include "core/error.h"
#include "core/text.h"
#include "draws/stan_names.h"
#include "draws/store.h"
#include "table/output.h"

#include <string.h>

enum { CELLS_PER_REPORT = 1 << 16 };

/* The release of CmdStan whose form this is. */
#define STAN_MAJOR "2"
#define STAN_MINOR "36"

/* In the order of bcat_statistic. */
static const char statistic_names[] =
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";

/* Draws hold no times, so that a seed always gives the same file. */
static const char timing[] = "# \n"
                             "#  Elapsed Time: 0 seconds (Warm-up)\n"
                             "#                0 seconds (Sampling)\n"
                             "#                0 seconds (Total)\n"
                             "# \n";

/* Draws without a sampler take Stan's form for them, which has two columns of zeros. */
static const char *algorithm_of(const bcat_draws *draws)
{
    return draws->statistics ? "hmc" : "fixed_param";
}

static void write_header(const bcat_draws *draws, size_t chain, const bcat__stan_column *columns,
                         bcat__output *output)
{
    char text[512];
    bcat__format(text, sizeof text,
                 "# stan_version_major = " STAN_MAJOR "\n# stan_version_minor = " STAN_MINOR "\n"
                 "# stan_version_patch = 0\n# model = bayescat\n# method = sample\n#   sample\n"
                 "#     num_samples = %zu\n#     num_warmup = %zu\n#     save_warmup = 0\n"
                 "#     thin = 1\n#     algorithm = %s\n#       engine = nuts\n"
                 "#       max_depth = %zu\n#       metric = unit_e\n# id = %zu\n",
                 draws->length, draws->sampling.warmup, algorithm_of(draws),
                 draws->sampling.max_depth, chain + 1);
    bcat__output_text(output, text);
    bcat__output_text(output, draws->statistics ? statistic_names : "lp__,accept_stat__");
    for (size_t c = 0; c < draws->variables; c++) {
        bcat__output_text(output, ",");
        bcat__output_text(output, columns[c].name);
    }
    bcat__output_text(output, "\n");
    if (!draws->statistics)
        return;
    /* The step is in whitened coordinates, where the metric is the unit one. */
    bcat__output_text(output, "# Adaptation terminated\n# Step size = ");
    bcat__output_number(output,
                        bcat_draws_statistic(draws, BCAT_STAT_STEP_SIZE)[chain * draws->length]);
    bcat__output_text(output, "\n# No free parameters for unit metric\n");
}

static void write_draw(const bcat_draws *draws, size_t draw, const bcat__stan_column *columns,
                       bcat__output *output)
{
    size_t total = bcat__draws_total(draws);
    if (!draws->statistics)
        bcat__output_text(output, "0,0");
    for (size_t s = 0; draws->statistics && s < BCAT_STAT_COUNT; s++) {
        bcat__output_text(output, s ? "," : "");
        bcat__output_number(output, draws->statistics[s * total + draw]);
    }
    for (size_t c = 0; c < draws->variables; c++) {
        bcat__output_text(output, ",");
        bcat__output_number(output, draws->values[columns[c].variable * total + draw]);
    }
    bcat__output_text(output, "\n");
}

static bcat_status write_chain(const bcat_draws *draws, size_t chain, bcat__arena *arena,
                               bcat__output *output, bcat_error *err)
{
    const bcat__stan_column *columns = bcat__stan_columns(draws, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    write_header(draws, chain, columns, output);
    size_t rows_per_report = 1 + CELLS_PER_REPORT / (draws->variables + BCAT_STAT_COUNT);
    for (size_t d = 0; d < draws->length && !bcat__output_failed(output); d++) {
        if (d % rows_per_report == 0)
            BCAT_TRY(bcat__report(&draws->control, (double)d / (double)draws->length, err));
        write_draw(draws, chain * draws->length + d, columns, output);
    }
    bcat__output_text(output, timing);
    return bcat__report(&draws->control, 1, err);
}

static bcat_status open_for_chain(const bcat_draws *draws, size_t chain, const char *path,
                                  bcat__output **output, bcat_error *err)
{
    BCAT_REQUIRE(draws);
    BCAT_REQUIRE(path);
    if (chain >= draws->chains)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "chain is %zu, but the chains are 0 to %zu",
                          chain, draws->chains - 1);
    return bcat__output_open(path, output, err);
}

bcat_status bcat_draws_write_stan_csv(const bcat_draws *draws, size_t chain, const char *path,
                                      bcat_error *err)
{
    bcat__output *output = nullptr;
    BCAT_TRY(open_for_chain(draws, chain, path, &output, err));
    bcat__arena arena = {};
    bcat_status status = write_chain(draws, chain, &arena, output, err);
    bcat__arena_release(&arena);
    return bcat__output_close(output, status, err);
}

bcat_status bcat_draws_write_stan_config(const bcat_draws *draws, size_t chain, const char *csv,
                                         const char *path, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    bcat__output *output = nullptr;
    BCAT_TRY(open_for_chain(draws, chain, path, &output, err));
    char text[512];
    bcat__format(text, sizeof text,
                 "{\"stan_major_version\": \"" STAN_MAJOR "\", "
                 "\"stan_minor_version\": \"" STAN_MINOR "\", \"stan_patch_version\": \"0\",\n"
                 " \"model_name\": \"bayescat\", \"id\": %zu,\n"
                 " \"method\": {\"value\": \"sample\", \"sample\": {\n"
                 "  \"num_samples\": %zu, \"num_warmup\": %zu, \"algorithm\": \"%s\", "
                 "\"max_depth\": %zu}},\n"
                 " \"output\": {\"sig_figs\": 17, \"file\": \"",
                 chain + 1, draws->length, draws->sampling.warmup, algorithm_of(draws),
                 draws->sampling.max_depth);
    bcat__output_text(output, text);
    const char *slash = strrchr(csv, '/');
    for (const char *at = slash ? slash + 1 : csv; *at; at++) {
        bool escaped = (unsigned char)*at < ' ' || *at == '"' || *at == '\\';
        bcat__format(text, sizeof text, "\\u%04X", (unsigned char)*at);
        bcat__output_bytes(output, escaped ? text : at, escaped ? strlen(text) : 1);
    }
    bcat__output_text(output, "\"}}\n");
    return bcat__output_close(output, BCAT_OK, err);
}
