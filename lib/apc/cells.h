/* The rows as one input sees them. A site is a distinct v, and a cell a distinct u (and group, and
 * sampling weight) at a site. Both begin in sorted order, so nothing built on them can depend on
 * the order of the rows or on how alike rows were merged. */
#ifndef BCAT_APC_CELLS_H
#define BCAT_APC_CELLS_H

#include "apc/apc.h"

typedef struct bcat__cell {
    double u;
    uint32_t value;        /* Numbers the distinct u. */
    uint32_t row;          /* The first of its rows. */
    uint32_t count;        /* Rows in all. */
    uint32_t starts, ends; /* How many of them are start rows, and end rows. */
    float weight;          /* The sampling weight of each. */
} bcat__cell;

typedef struct bcat__cells {
    size_t count, sites, values;
    size_t most_at_site;
    bcat__cell *cell;
    uint32_t *first; /* [sites + 1]: site s holds the cells from first[s] up to first[s + 1]. */
} bcat__cells;

/* Every row begins as a start and an end. With BCAT_NO_INPUT a site is a whole row, and u is 0.
 * `first_alike`, unless NULL, receives for each row the first of its cell. */
bcat_status bcat__cells_build(const bcat_apc *apc, size_t input, bcat__arena *arena,
                              bcat__cells *cells, uint32_t *first_alike, bcat_error *err);

/* Both sample `size` rows without replacement. Folds count from 1; fold 0 is the whole sample. */
enum { BCAT_START_SAMPLE, BCAT_SUBTABLE_SAMPLE, BCAT_RARE_SAMPLE };
void bcat__sample_starts(const bcat_apc *apc, size_t stream, size_t size, bcat__cells *cells);
void bcat__sample_ends(const bcat_apc *apc, size_t size, size_t fold, bcat__cells *cells);

/* Keeps as starts only every `shares`-th site, from `share`. */
void bcat__keep_share(size_t share, size_t shares, bcat__cells *cells);

/* Makes site order[i] into site i, and order[i] into i. Samples and shares come first: they rely on
 * the sorted order. */
bcat_status bcat__reorder_sites(uint32_t *order, bcat__cells *cells, bcat_error *err);

/* Sets `values`, and each cell's `value`. */
bcat_status bcat__number_values(bcat__cells *cells, bcat_error *err);

/* The sums of the counts of a site's cells, with the row of its first. */
static inline bcat__cell bcat__site(const bcat__cells *cells, size_t site)
{
    bcat__cell sum = cells->cell[cells->first[site]];
    for (size_t i = cells->first[site] + 1; i < cells->first[site + 1]; i++) {
        sum.count += cells->cell[i].count;
        sum.starts += cells->cell[i].starts;
        sum.ends += cells->cell[i].ends;
    }
    return sum;
}

/* A row that has the site's v. */
static inline uint32_t bcat__site_row(const bcat__cells *cells, size_t site)
{
    return cells->cell[cells->first[site]].row;
}

#endif
