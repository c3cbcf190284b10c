#include "apc/mahalanobis.h"

#include "core/error.h"
#include "core/linalg.h"
#include "kernels/math_kernels.h"

#include <math.h>

enum { BLOCK = 256 };

/* A term is redundant when the others leave less than this share of its variance. */
constexpr double RANK_TOLERANCE = 1e-9;

typedef bcat__mahalanobis_term term;

static double term_value(const term *of, size_t row)
{
    return of->data.numbers ? of->data.numbers[row] * of->scale - of->origin
                            : of->data.codes[row] == of->level;
}

static size_t level_of(const bcat__mahalanobis *metric, size_t row)
{
    return metric->levels ? metric->levels[row] : 0;
}

static void write_residuals(const bcat__mahalanobis *metric, size_t t, size_t count,
                            const uint32_t *rows, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = term_value(&metric->terms[t], rows[i]) -
                 metric->level_means[level_of(metric, rows[i]) * metric->term_count + t];
}

/* Writes the input's terms unless `terms` is NULL, and counts them. */
static size_t terms_of(const bcat_apc *apc, size_t column, term *terms)
{
    const bcat__apc_input *input = &apc->inputs[column];
    if (input->data.codes) {
        size_t count = (size_t)(input->high - input->low);
        for (size_t i = 0; terms && i < count; i++)
            terms[i] =
                (term){input->data, .level = (uint32_t)input->high - (uint32_t)i, .column = column};
        return count;
    }
    double scale = bcat__safe_scale(input);
    if (terms && scale > 0)
        *terms = (term){input->data, scale, input->low * scale, .column = column};
    return scale > 0;
}

static size_t list_terms(const bcat_apc *apc, size_t input, const bcat__apc_input *largest,
                         term *terms)
{
    size_t count = 0;
    for (size_t column = 0; column < apc->width; column++)
        if (column != input && &apc->inputs[column] != largest)
            count += terms_of(apc, column, terms ? terms + count : nullptr);
    return count;
}

bcat__apc_input *bcat__largest_text(const bcat_apc *apc, size_t input)
{
    bcat__apc_input *largest = nullptr;
    size_t most = 0;
    for (size_t column = 0; column < apc->width; column++) {
        bcat__apc_input *other = &apc->inputs[column];
        if (column != input && other->data.codes && terms_of(apc, column, nullptr) > most) {
            largest = other;
            most = terms_of(apc, column, nullptr);
        }
    }
    return largest;
}

/* Also gives each term's variance between the levels. */
static void find_means(bcat__mahalanobis *metric, const bcat__cells *cells, size_t levels,
                       double total, double *between)
{
    size_t width = metric->term_count;
    double *sizes = metric->remoteness, *means = metric->level_means;
    for (size_t s = 0; s < cells->sites; s++) {
        bcat__cell site = bcat__site(cells, s);
        size_t level = level_of(metric, site.row);
        sizes[level] += site.count;
        for (size_t t = 0; t < width; t++)
            means[level * width + t] += site.count * term_value(&metric->terms[t], site.row);
    }
    for (size_t t = 0; t < width; t++) {
        double overall = 0;
        for (size_t level = 0; level < levels; level++)
            overall += means[level * width + t] / total;
        for (size_t level = 0; level < levels; level++) {
            double mean = means[level * width + t] /= fmax(sizes[level], 1);
            between[t] += sizes[level] * (mean - overall) * (mean - overall) / (total - 1);
        }
    }
    for (size_t level = 0; level < levels; level++)
        metric->remoteness[level] = (total - 1) / fmax(sizes[level], 1);
}

static void find_covariance(const bcat__mahalanobis *metric, const bcat__cells *cells, double total,
                            double *block, double *covariance)
{
    const bcat__math_kernels *math = bcat__math_kernels_for(bcat__best_isa());
    size_t width = metric->term_count;
    for (size_t first = 0; first < cells->sites; first += BLOCK) {
        size_t count = bcat__min(BLOCK, cells->sites - first);
        uint32_t rows[BLOCK];
        double root_weights[BLOCK];
        for (size_t i = 0; i < count; i++) {
            bcat__cell site = bcat__site(cells, first + i);
            rows[i] = site.row;
            root_weights[i] = sqrt(site.count / (total - 1));
        }
        for (size_t t = 0; t < width; t++) {
            double *column = block + t * BLOCK;
            write_residuals(metric, t, count, rows, column);
            for (size_t i = 0; i < count; i++)
                column[i] *= root_weights[i];
            for (size_t other = 0; other <= t; other++)
                covariance[t * width + other] += math->dot(count, column, block + other * BLOCK);
        }
    }
}

/* Taking next the term that is least explained so far reveals the rank, and unlike an eigenbasis it
 * keeps discrete columns along the axes, which suits the tree. `floors` arrives as the variances
 * between levels. They rise a little along the terms, so that of two copies the first is kept. */
static void factorise(bcat__mahalanobis *metric, double *floors)
{
    size_t width = metric->term_count;
    for (size_t t = 0; t < width; t++) {
        double variance = fmax(floors[t] + metric->factor[t * width + t], DBL_MIN);
        floors[t] = RANK_TOLERANCE * variance * (1 + 1e-7 * (double)t);
    }
    metric->dimension = bcat__cholesky_rank(width, metric->factor, floors, metric->order);
}

size_t bcat__mahalanobis_terms(const bcat_apc *apc, size_t input, size_t *levels)
{
    const bcat__apc_input *largest = bcat__largest_text(apc, input);
    *levels = largest ? (size_t)largest->high + 1 : 1;
    return list_terms(apc, input, largest, nullptr);
}

bcat_status bcat__mahalanobis_fit(const bcat_apc *apc, size_t input, const bcat__cells *cells,
                                  bcat__arena *arena, bcat__mahalanobis *metric, bcat_error *err)
{
    const bcat__apc_input *largest = bcat__largest_text(apc, input);
    size_t levels = 0, width = bcat__mahalanobis_terms(apc, input, &levels);
    if (width > BCAT_MOST_TERMS)
        return bcat__fail(
            err, BCAT_ERR_LIMIT,
            "the inputs other than \"%s\" make %zu numbers and levels; the most is %d",
            bcat_table_name(apc->table, input), width, BCAT_MOST_TERMS);
    *metric = (bcat__mahalanobis){.term_count = width,
                                  .terms = bcat__take(arena, width, sizeof(term)),
                                  .levels = largest ? largest->data.codes : nullptr,
                                  .level_means = bcat__doubles(arena, levels * width),
                                  .remoteness = bcat__doubles(arena, levels),
                                  .order = bcat__take(arena, width, sizeof(size_t)),
                                  .factor = bcat__doubles(arena, width * width)};
    double *variances = bcat__doubles(arena, width), *block = bcat__doubles(arena, width * BLOCK);
    if (arena->failed)
        return bcat__out_of_memory(err);
    list_terms(apc, input, largest, metric->terms);
    find_means(metric, cells, levels, (double)apc->total, variances);
    find_covariance(metric, cells, (double)apc->total, block, metric->factor);
    factorise(metric, variances);
    return BCAT_OK;
}

static void locate_block(const bcat__mahalanobis *metric, size_t count, const uint32_t *rows,
                         double *columns, size_t stride)
{
    double *column = columns;
    for (size_t k = 0; k < metric->dimension; k++, column += stride) {
        const double *loadings = metric->factor + k * metric->term_count;
        write_residuals(metric, metric->order[k], count, rows, column);
        for (size_t j = 0; j < k; j++) {
            double loading = loadings[j];
            for (size_t i = 0; i < count; i++)
                column[i] -= loading * columns[j * stride + i];
        }
        double scale = 1 / loadings[k];
        for (size_t i = 0; i < count; i++)
            column[i] *= scale;
    }
    for (size_t i = 0; metric->levels && i < count; i++) {
        column[i] = metric->levels[rows[i]];
        column[stride + i] = metric->remoteness[metric->levels[rows[i]]];
    }
}

void bcat__locate(const bcat__mahalanobis *metric, size_t count, const uint32_t *rows,
                  double *columns, size_t stride)
{
    for (size_t i = 0; i < count; i += BLOCK)
        locate_block(metric, bcat__min(BLOCK, count - i), rows + i, columns + i, stride);
}
