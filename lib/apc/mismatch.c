#include "apc/mismatch.h"

#include "core/error.h"

#include <math.h>

/* Start sites are tried in rounds that double, for as long as the answer is in doubt. A fit that
 * found curves is the more likely to have missed some, so its first round is longer. */
enum { FIRST_SITES = 64, FIRST_SITES_IF_CURVED = 256, MOST_SITES = 4096, FEWEST_SITES = 16 };

/* In standard errors: the excess that keeps the trial going, the one that counts at its end, and
 * the one that ends it early. */
constexpr double DOUBTFUL = 0.5;
constexpr double SIGNIFICANT = 3.25;
constexpr double CERTAIN = 4.5;

/* Nearest rows are not worth their cost, or a word, for a smaller excess than this. */
constexpr double NEGLIGIBLE = 1.01;

typedef struct differences {
    double u, residuals;
} differences;

/* Weighted means between a site's rows and those found elsewhere. False if none were. */
static bool mean_differences(const bcat__neighbours *neighbours, uint32_t site, bcat__found *found,
                             differences *mean)
{
    const bcat__cells *cells = neighbours->cells;
    const double *y = neighbours->matching->y, *residuals = neighbours->matching->residuals;
    bcat__find_partners(neighbours, 1, &site, found);
    differences sum = {};
    double total = 0;
    for (size_t k = 0; k < found->count; k++) {
        double nearness = 1 / (1 + found->distances[k]);
        for (size_t j = cells->first[found->sites[k]]; j < cells->first[found->sites[k] + 1]; j++)
            for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
                const bcat__cell *start = &cells->cell[i], *end = &cells->cell[j];
                double weight = nearness * start->count * end->ends;
                total += weight;
                sum.u += weight * (y ? fabs(y[start->row] - y[end->row]) : start->u != end->u);
                sum.residuals +=
                    y ? weight * fabs(residuals[start->row] - residuals[end->row]) : weight;
            }
    }
    *mean = (differences){sum.u / total, sum.residuals / total};
    return total > 0;
}

typedef struct paired_sums {
    double count, squares;
    double rows, counted_rows; /* Of the sites tried, and of those with partners elsewhere. */
    differences partners, nearest;
} paired_sums;

/* Of the partners over the nearest rows, in standard errors. */
static double excess(const paired_sums *sums)
{
    double sum = sums->partners.u - sums->nearest.u;
    double squares = sums->squares - sum * sum / sums->count;
    return sums->count < FEWEST_SITES || sum < 1e-9 * sums->count ? 0
                                                                  : sum / sqrt(fmax(squares, 0));
}

/* Whether the sites that are left could change the answer, when a `share` have been tried. Those
 * would have to go on at the rate that is just significant, and be lucky by a standard error. */
static bool is_in_doubt(const paired_sums *sums, double share)
{
    double z = excess(sums), left = 1 - share;
    double hopeless = SIGNIFICANT * sqrt(share) - sqrt(left / share);
    return z >= fmax(DOUBTFUL, hopeless) && z < CERTAIN;
}

/* Counting with the bits reversed spreads the sites evenly, wherever it stops. */
static uint32_t next_reversed(uint32_t value, uint32_t top)
{
    for (; value & top; top >>= 1)
        value ^= top;
    return value | top;
}

static paired_sums try_sites(const bcat__neighbours *partners, const bcat__neighbours *nearest,
                             bcat__found *found)
{
    size_t sites = partners->cells->sites, most = bcat__min(sites, MOST_SITES);
    size_t round = bcat__min(partners->matching->curved ? FIRST_SITES_IF_CURVED : FIRST_SITES,
                             bcat__max(sites / 4, FEWEST_SITES));
    uint32_t top = 1, site = 0;
    while (2 * (size_t)top < sites)
        top *= 2;
    paired_sums sums = {};
    for (size_t tried = 1; tried <= most; tried++) {
        differences a, b;
        const bcat__cells *cells = partners->cells;
        double rows = 0;
        for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
            rows += cells->cell[i].count;
        sums.rows += rows;
        if (mean_differences(nearest, site, found + 1, &b) &&
            mean_differences(partners, site, found, &a)) {
            sums.count++;
            sums.counted_rows += rows;
            sums.squares += (a.u - b.u) * (a.u - b.u);
            sums.partners =
                (differences){sums.partners.u + a.u, sums.partners.residuals + a.residuals};
            sums.nearest =
                (differences){sums.nearest.u + b.u, sums.nearest.residuals + b.residuals};
        }
        if (tried == round) {
            if (!is_in_doubt(&sums, (double)tried / (double)most))
                break;
            round *= 2;
        }
        do
            site = next_reversed(site, top);
        while (site >= sites);
    }
    return sums;
}

static double ratio_of(double a, double b)
{
    return a == b ? 1 : a / b;
}

/* Rows whose partners all share their v are not stretched at all. */
static double stretch_of(const paired_sums *sums, differences sum)
{
    return 1 + (ratio_of(sum.u, sum.residuals) - 1) * sums->counted_rows / fmax(sums->rows, 1);
}

bcat_status bcat__measure_mismatch(const bcat__neighbours *partners,
                                   const bcat__neighbours *nearest, bcat__mismatch *mismatch,
                                   bcat_error *err)
{
    bcat__arena arena = {};
    bcat__found *found = bcat__found_new(&nearest->tree, 2, nearest->tree.count, &arena);
    if (found) {
        paired_sums sums = try_sites(partners, nearest, found);
        /* One typical gap on both sides keeps the ratio finite where u seldom differs at all. */
        double gap = sums.squares / fmax(sums.partners.u + sums.nearest.u, DBL_MIN);
        *mismatch = (bcat__mismatch){
            .ratio = ratio_of(sums.partners.u + gap, sums.nearest.u + gap),
            .stretch = {stretch_of(&sums, sums.partners), stretch_of(&sums, sums.nearest)}};
        mismatch->significant = excess(&sums) > SIGNIFICANT && mismatch->ratio > NEGLIGIBLE;
    }
    bcat__arena_release(&arena);
    return found ? BCAT_OK : bcat__out_of_memory(err);
}
