#include "apc/screen.h"

#include <math.h>

/* A step is placed this much more finely than the dictionary has it. */
enum { STEP_HALVINGS = 4 };

/* Scores that differ by less are tied, so that rounding cannot choose among equal terms. */
static const double TIE = 1 + 1e-9;

/* The share of the best score that earns another family's function a trial. */
constexpr double NEAR_THE_BEST = 0.8;

/* Being in a term outweighs any relevance that screening finds. */
constexpr double IN_A_TERM = 1000;

void bcat__times_product(const bcat__features *features, const bcat__product *term,
                         const double *in, double *out)
{
    if (term->count == 0)
        memcpy(out, in, features->length * sizeof *out);
    for (const bcat__factor *at = term->factors; at < term->factors + term->count; at++, in = out)
        features->kernels->multiply(features->length, in, at->function, at->parameter,
                                    at->feature->values, out);
}

bcat__screen *bcat__screen_new(const bcat__features *features, bcat__arena *arena)
{
    size_t most = features->first[features->subtable->apc.width] + BCAT_MOST_INDICES;
    bcat__screen *screen = bcat__reserve(arena, 1, sizeof *screen);
    const bcat__feature **feature = bcat__reserve(arena, most, sizeof *feature);
    double *relevance = bcat__doubles(arena, most);
    double *vectors =
        bcat__reserve(arena, (2 * BCAT_SCREENED + 1) * features->length, sizeof *vectors);
    bcat__screened *sums = bcat__reserve(arena, BCAT_BINNED_AT_ONCE + 1, sizeof *sums);
    if (arena->failed)
        return nullptr;
    screen->features = features;
    screen->feature_count = 0;
    screen->feature = feature;
    screen->relevance = relevance;
    screen->vectors = vectors;
    screen->interleaved = vectors + BCAT_SCREENED * features->length;
    screen->spare = screen->interleaved + BCAT_SCREENED * features->length;
    screen->sums = sums;
    return screen;
}

static bool has_factor(const bcat__product *term, const bcat__factor *factor)
{
    for (const bcat__factor *at = term->factors; at < term->factors + term->count; at++)
        if (at->feature == factor->feature && at->function == factor->function &&
            at->parameter == factor->parameter)
            return true;
    return false;
}

static bool same_product(const bcat__product *a, const bcat__product *b)
{
    for (size_t k = 0; k < a->count && a->count == b->count; k++)
        if (!has_factor(b, &a->factors[k]) || !has_factor(a, &b->factors[k]))
            return false;
    return a->count == b->count;
}

static double sum_beyond(const bcat__screen *screen, const double *vector,
                         const bcat__feature *feature, double place)
{
    const bcat__features *features = screen->features;
    features->kernels->multiply(features->length, vector, BCAT_STEP_UP, place, feature->values,
                                screen->spare);
    return fabs(bcat__inner(features, screen->spare, features->roots));
}

/* Residuals jump at a true step, so their sum beyond it is furthest from 0. */
static void place_step(const bcat__screen *screen, const double *vector, bcat__factor *step)
{
    double best = sum_beyond(screen, vector, step->feature, step->parameter),
           move = BCAT_STEP_SPACING;
    for (size_t halving = 0; halving < STEP_HALVINGS; halving++) {
        move /= 2;
        const double places[] = {step->parameter - move, step->parameter + move};
        for (size_t k = 0; k < 2; k++) {
            double sum = sum_beyond(screen, vector, step->feature, places[k]);
            if (sum > best * TIE) {
                best = sum;
                step->parameter = places[k];
            }
        }
    }
}

/* What a new candidate must exceed. */
static double least_score(const bcat__screen *screen)
{
    return screen->count < screen->room ? screen->least
                                        : screen->candidates[screen->count - 1].score * TIE;
}

static void offer(bcat__screen *screen, const bcat__product *parent, const double *vector,
                  bcat__factor factor, double score)
{
    if (score <= least_score(screen))
        return;
    if (factor.function == BCAT_STEP_UP)
        place_step(screen, vector, &factor);
    bcat__product term = *parent;
    term.factors[term.count++] = factor;
    term.score = score;
    for (size_t i = 0; i < screen->count; i++)
        if (same_product(&screen->candidates[i], &term))
            return;
    screen->count += screen->count < screen->room;
    size_t at = screen->count - 1;
    for (; at > 0 && score > screen->candidates[at - 1].score * TIE; at--)
        screen->candidates[at] = screen->candidates[at - 1];
    screen->candidates[at] = term;
}

/* Every level of text. For a number, the best of each family that comes near the best of all, since
 * the bins are too coarse to choose among those. */
static void offer_best(bcat__screen *screen, const bcat__product *parent, const double *vector,
                       const bcat__feature *feature, const double *scores)
{
    size_t best[BCAT_BINS], count = feature->levels ? BCAT_BINS : BCAT_FAMILIES;
    double most = 0;
    for (size_t k = 0; k < count; k++) {
        best[k] = feature->levels ? k : bcat__family_starts[k];
        for (size_t i = best[k]; !feature->levels && i < bcat__family_starts[k + 1]; i++)
            best[k] = scores[i * BCAT_SCREENED] > scores[best[k] * BCAT_SCREENED] ? i : best[k];
        most = feature->levels ? 0 : fmax(most, scores[best[k] * BCAT_SCREENED]);
    }
    for (size_t k = 0; k < count; k++)
        if (scores[best[k] * BCAT_SCREENED] > NEAR_THE_BEST * most)
            offer(screen, parent, vector, bcat__factor_of(feature, best[k]),
                  scores[best[k] * BCAT_SCREENED]);
}

/* Sets the vectors and their scales. Each is scaled by its own squares, which allows for residuals
 * whose spread changes with the parent. */
static void interleave(bcat__screen *screen, size_t count, const bcat__parent *parents,
                       double scales[BCAT_SCREENED])
{
    const bcat__features *features = screen->features;
    const double *vectors[BCAT_SCREENED];
    for (size_t k = 0; k < BCAT_SCREENED; k++) {
        double *vector = screen->vectors + k * features->length, squares = 0;
        if (k < count) {
            bcat__times_product(features, &parents[k].term, parents[k].residuals, vector);
            squares = bcat__inner(features, vector, vector);
        }
        vectors[k] = k < count ? vector : screen->vectors;
        scales[k] = squares > 1e-12 ? screen->scale / squares : 0;
    }
    features->kernels->interleave(features->length, vectors, features->roots, screen->interleaved);
}

/* Takes the features in order from 0, because it bins several at a time. */
static void score_feature(bcat__screen *screen, size_t index, size_t reach, const double *scales,
                          double best[BCAT_SCREENED])
{
    const bcat__features *features = screen->features;
    if (index % BCAT_BINNED_AT_ONCE == 0) {
        const uint8_t *bins[BCAT_BINNED_AT_ONCE];
        size_t count = bcat__min(BCAT_BINNED_AT_ONCE, reach - index);
        for (size_t k = 0; k < count; k++)
            bins[k] = screen->feature[index + k]->bins;
        features->kernels->bin(features->length, screen->interleaved, count, bins,
                               screen->sums + 1);
    }
    const bcat__feature *feature = screen->feature[index];
    features->kernels->score(*screen->sums[1 + index % BCAT_BINNED_AT_ONCE],
                             feature->levels ? nullptr : features->dictionary, &feature->terms,
                             scales, *screen->sums[0], best);
}

void bcat__screen_parents(bcat__screen *screen, size_t count, const bcat__parent *parents)
{
    screen->count = 0;
    for (size_t first = 0; first < count; first += BCAT_SCREENED, parents += BCAT_SCREENED) {
        size_t size = bcat__min(BCAT_SCREENED, count - first), reach = 0;
        double scales[BCAT_SCREENED];
        interleave(screen, size, parents, scales);
        for (size_t k = 0; k < size; k++)
            reach = bcat__max(reach, bcat__min(parents[k].reach, screen->feature_count));
        for (size_t i = 0; i < reach; i++) {
            double best[BCAT_SCREENED];
            score_feature(screen, i, reach, scales, best);
            for (size_t k = 0; k < size; k++)
                if (best[k] > least_score(screen))
                    offer_best(screen, &parents[k].term,
                               screen->vectors + k * screen->features->length, screen->feature[i],
                               *screen->sums[0] + k);
        }
    }
}

/* Moves a feature forward to its place. */
static void reorder(bcat__screen *screen, size_t at)
{
    const bcat__feature *feature = screen->feature[at];
    double relevance = screen->relevance[at];
    for (; at > 0 && relevance > screen->relevance[at - 1] * TIE; at--) {
        screen->feature[at] = screen->feature[at - 1];
        screen->relevance[at] = screen->relevance[at - 1];
    }
    screen->feature[at] = feature;
    screen->relevance[at] = relevance;
}

void bcat__rank_features(bcat__screen *screen, size_t count, const double *const *vectors)
{
    bcat__parent parents[BCAT_SCREENED] = {};
    double scales[BCAT_SCREENED];
    for (size_t k = 0; k < count; k++)
        parents[k].residuals = vectors[k];
    interleave(screen, count, parents, scales);
    for (size_t i = 0; i < screen->feature_count; i++) {
        double best[BCAT_SCREENED], product = 1;
        score_feature(screen, i, screen->feature_count, scales, best);
        for (size_t k = 0; k < count; k++)
            product *= 1 + best[k] / 10; /* Chance alone scores up to about 10. */
        screen->relevance[i] = log(product);
    }
    for (size_t i = 1; i < screen->feature_count; i++)
        reorder(screen, i);
}

void bcat__promote_features(bcat__screen *screen, const bcat__product *term)
{
    for (const bcat__factor *factor = term->factors; factor < term->factors + term->count;
         factor++) {
        size_t at = 0;
        while (screen->feature[at] != factor->feature)
            at++;
        screen->relevance[at] = fmax(screen->relevance[at], IN_A_TERM) + term->score;
        reorder(screen, at);
    }
}
