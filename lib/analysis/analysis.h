#ifndef BCAT_ANALYSIS_ANALYSIS_H
#define BCAT_ANALYSIS_ANALYSIS_H

#include "analysis/time_unit.h"
#include "core/control.h"
#include "estimands/population.h"
#include "fit/fit.h"

#include <bayescat/analysis.h>
#include <bayescat/km.h>
#include <bayescat/waits.h>

/* The tables, in the order of their list in tables.c. */
typedef enum bcat__output_table {
    BCAT_GROUPS,
    BCAT_OMITTED,
    BCAT_KM,
    BCAT_KM_SUMMARY,
    BCAT_KM_INCIDENCE,
    BCAT_KM_CURVES,
    BCAT_AT_RISK,
    BCAT_LOG_RANK,
    BCAT_SUMMARY,
    BCAT_SAMPLER,
    BCAT_DIAGNOSIS,
    BCAT_UNIDENTIFIED,
    BCAT_APPROXIMATION,
    BCAT_EFFECTS,
    BCAT_SMOOTHS,
    BCAT_CURE,
    BCAT_WAITS,
    BCAT_CONTRAST,
    BCAT_QUANTILES,
    BCAT_CURVES,
    BCAT_CONTRAST_CURVES,
    BCAT_HAZARD,
    BCAT_PROBABILITY,
    BCAT_PREDICTIVE,
    BCAT_PREDICTIVE_1000,
    BCAT_PREDICTIVE_100,
    BCAT_PRIOR_CURVES,
    BCAT_VERDICT,
    BCAT_EFFECTS_OVER_TIME,
    BCAT_LOO,
    BCAT_VALIDATION,
    BCAT_CALIBRATION,
    BCAT_VALIDATION_IN_SAMPLE,
    BCAT_APC,
    BCAT_APC_INCIDENCE,
    BCAT_HEADLINE,
    BCAT_QUESTION,
    BCAT_OUTPUT_TABLES
} bcat__output_table;

enum { BCAT_MOST_FITS = 16, BCAT_MOST_QUANTILES = 4 };

struct bcat_analysis {
    bcat__arena arena;
    uint64_t seed;
    bcat_control control;
    size_t fit_count, quantile_count;
    bcat_fit *fits[BCAT_MOST_FITS];
    double quantiles[BCAT_MOST_QUANTILES];
    double given_horizon; /* 0 lets the data choose. */
    bcat__time_unit unit;

    /* These are set when the first table is asked for. */
    const bcat_fit *fit;
    const bcat__spec *spec;
    const bcat__schema *schema;
    const bcat_dataset *data;
    double horizon;
    bcat_km *km;
    double *follow_ups; /* Of each group. */
    bcat_table *times;  /* That curves are drawn at; NULL if there are too many groups to draw. */
    bool trusted;       /* Set with the diagnosis. */

    /* Made when first asked about: the groups as they are, and adjusted. */
    bcat__population populations[2];
    bcat__arena population_arenas[2];

    bool made[BCAT_OUTPUT_TABLES];
    bcat_table *tables[BCAT_OUTPUT_TABLES];
    bcat_error failures[BCAT_OUTPUT_TABLES];
};

/* Chooses the fit that answers, and fills in what follows from it. */
bcat_status bcat__analysis_start(bcat_analysis *a, bcat_error *err);

/* The LOO table of all the fits, and the index of the best. */
bcat_status bcat__compare_fits(const bcat_analysis *a, size_t *best, bcat_table **out,
                               bcat_error *err);

/* For a table that the caller can do without: NULL if the data or the model rule it out. */
bcat_status bcat__analysis_extra(bcat_analysis *a, bcat__output_table which, const bcat_table **out,
                                 bcat_error *err);

/* The coding's name or, for the default model, the baseline's. */
const char *bcat__model_label(const bcat__spec *spec);

/* Of the group with this name, or else of all the rows. */
double bcat__analysis_follow_up(const bcat_analysis *a, const char *group);

/* Puts questions to the fit: about each group as it is, or `adjusted` to the whole sample's other
 * inputs. With a `count` of 0 they are those of bcat_waits_summary. */
typedef struct bcat__asking {
    bool adjusted, thinned;
    size_t count;
    bcat_quantity quantity;          /* Of every question, */
    const bcat_quantity *quantities; /* unless this gives each its own. */
    const double *at;
} bcat__asking;

bcat_status bcat__analysis_ask(bcat_analysis *a, bcat__asking asking, bcat_table **out,
                               bcat_error *err);

static inline bool bcat__can_adjust(const bcat_analysis *a)
{
    return a->schema->grouping.levels > 1 && a->schema->input_count > 1;
}

static inline bool bcat__interacts(const bcat__schema *schema, const char *column)
{
    for (size_t i = 0; column && i < 2 * schema->interaction_count; i++)
        if (strcmp(schema->inputs[schema->interactions[i / 2][i % 2]].column, column) == 0)
            return true;
    return false;
}

/* A family that the user chose for its shape, and so to reach beyond the data. */
static inline bool bcat__is_parametric(const bcat_analysis *a)
{
    const bcat__baseline *baseline = a->spec->family.baseline;
    return baseline->shape || (baseline->one_piece && a->spec->coding == BCAT_CODING_AUTO);
}

/* What a curve over time shows. */
static inline bcat_quantity bcat__curve_quantity(const bcat_analysis *a)
{
    return a->spec->recurs         ? BCAT_QUANTITY_EVENTS
           : a->schema->causes > 1 ? BCAT_QUANTITY_INCIDENCE
                                   : BCAT_QUANTITY_SURVIVAL;
}

/* What groups are compared by. */
static inline bcat_quantity bcat__main_quantity(const bcat_analysis *a)
{
    bcat_quantity curve = bcat__curve_quantity(a);
    return curve == BCAT_QUANTITY_SURVIVAL ? BCAT_QUANTITY_MEAN : curve;
}

#endif
