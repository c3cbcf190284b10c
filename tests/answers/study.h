/* Made-up subjects and made-up draws, joined into a fit through the public API alone. With the
 * draws known, every answer has an exact value, which definition.h computes. */
#ifndef TESTS_ANSWERS_STUDY_H
#define TESTS_ANSWERS_STUDY_H

#include "support/analysis.h"

enum { CAUSES = 3, WARDS = 3, SEXES = 2, DOSES = 3, SITES = 12, PIECES = 4, LAST_TIME = 20 };

extern const char *const outcome_names[1 + CAUSES], *const ward_names[WARDS];
extern const char *const sex_names[SEXES], *const site_names[SITES];
extern const double doses[DOSES]; /* Ascending. */

/* What a design has besides its groups, the wards. */
enum {
    COUNTS = 1 << 0,
    LATE_ENTRY = 1 << 1, /* For some subjects; each ward has others at risk from time 0. */
    START_STOP = 1 << 2, /* Subjects are cut into rows, over which their covariates are constant. */
    COMPETING = 1 << 3,
    BREAKS = 1 << 4,
    DOSE_AND_SEX = 1 << 5,
    FEMALE_REFERENCE = 1 << 6,
    INTERACTIONS = 1 << 7, /* Of the dose with the sex and with the ward. */
    CHANGING_DOSE = 1 << 8,
    AGE = 1 << 9, /* Differs for every subject. The table starts with a row that lacks it. */
    FIXED_SITES = 1 << 10,
    POOLED_SITES = 1 << 11,
    ANY_COVARIATE = DOSE_AND_SEX | AGE | FIXED_SITES | POOLED_SITES
};

typedef struct design {
    bcat_coding coding;
    unsigned features;
} design;

/* Between them, these have every coding, and every feature on both clocks. */
enum { DESIGNS = 20 };
extern const design designs[DESIGNS];

typedef struct subject {
    double entry, time, count;
    size_t outcome; /* 0 if censored, or else its cause plus 1. */
    size_t ward, sex, site;
    double dose, age;
} subject;

/* A row of the study's table. */
typedef struct spell {
    const subject *subject; /* NULL if the row is to be left out. */
    double entry, time;
    size_t outcome;
} spell;

/* One cause's parameters in one draw. Those that the design lacks are 0, and an effect that does
 * not change is the same in every piece. */
typedef struct parameters {
    double rate[WARDS], a[WARDS], b[WARDS];
    double alpha[PIECES], ward[WARDS][PIECES], dose[PIECES], sex[SEXES], age;
    double dose_by_sex[SEXES], dose_by_ward[WARDS], tau, site[SITES];
    double mean_effect; /* Of a changing effect. No hazard depends on it. */
} parameters;

typedef struct study {
    design design;
    bool daily, regression;
    size_t causes, pieces;
    double edges[PIECES + 1]; /* From 0 to infinity. */
    char recipe[512];
    size_t size, draws;
    subject *subjects;
    parameters (*values)[CAUSES]; /* Per draw. */
    size_t largest_ward, reference_sex;
    /* From study_fit(). */
    size_t rows;
    spell *spells;
    bcat_model *model;
    bcat_fit *fit;
} study;

/* `size` is at least 24, and `draws` is even, for two chains. Parameters move smoothly from draw to
 * draw, so that an even thinning keeps their distribution and an uneven one does not. */
study *study_new(design plan, size_t size, size_t draws);
/* Adds to every piece of a regression's baselines. */
void shift_baselines(study *s, double shift);
/* Makes the model and the fit. Until then, a test may change the subjects and the values. */
study *study_fit(study *s);
void study_free(study *s);

static inline bool has(const study *s, unsigned features)
{
    return s->design.features & features;
}

/* The table of the study's spells, or that of other subjects, with a row each. */
bcat_table *study_table(const study *s);
bcat_table *subjects_table(size_t count, const subject *subjects);

/* One draw's parameters, in the model's order. Free the result. */
double *study_point(const study *s, size_t draw);

/* The place of a name in a list that must hold it. */
size_t index_of(const char *name, size_t count, const char *const *names);

#endif
