#include "apc/tree.h"

#include "core/error.h"

#include <math.h>

enum { SPREAD_SAMPLE = 64, FETCH = 64, SCAN_PASSES = 17, FEW_TO_SELECT = 48 };

/* A search in few dimensions first tries a multiple of the bound of the one before it. */
constexpr double GUESS_RATIO = 2;
constexpr double RETRY_RATIO = 8;
enum { MOST_GUESSES = 3 };

/* Distances that differ by less are tied: rounding must not choose among equally near rows. */
static const double TIE_RATIO = 1 + 1e-9, TIE_GAP = 1e-20;

typedef struct weighted_values {
    size_t count;
    const double *values, *masses;
} weighted_values;

/* The least value with `need` mass up to it, or a later one with at most `spare` more; infinite if
 * there is too little. No value is below `low`. Counting passes vectorise where partitioning does
 * not, and the Illinois form of false position needs few of them. */
static double weighted_select(const bcat__pair_kernels *kernels, weighted_values of, double low,
                              double need, double spare)
{
    if (of.count <= FEW_TO_SELECT)
        return kernels->select(of.count, of.values, of.masses, need);
    bcat__split upper = kernels->split(of.count, of.values, of.masses, INFINITY);
    if (upper.mass < need)
        return INFINITY;
    double target = need + spare / 2, shortfall = target, excess = upper.mass - target;
    for (int last_side = 0; upper.mass > need + spare && low < upper.below;) {
        double pivot = low + (upper.below - low) * shortfall / (shortfall + excess);
        bcat__split split =
            kernels->split(of.count, of.values, of.masses, pivot < upper.below ? pivot : low);
        int side = split.mass < need ? -1 : 1;
        double damping = side == last_side ? 0.5 : 1;
        if (side < 0)
            low = split.above;
        else
            upper = split;
        shortfall = side < 0 ? target - split.mass : shortfall * damping;
        excess = side > 0 ? split.mass - target : excess * damping;
        last_side = side;
    }
    return upper.below;
}

static size_t width_of(const bcat__space *space)
{
    return space->metric ? bcat__point_width(space->metric) : space->dimension;
}

bcat__points bcat__points_new(const bcat__space *space, size_t count, bool weighted,
                              bcat__arena *arena)
{
    /* An odd number of cache lines, so that the columns do not compete for the same sets. */
    size_t stride = bcat__padded(count + BCAT_PAIR_SLACK) | BCAT_MAX_LANES, width = width_of(space);
    double *columns = bcat__doubles(arena, stride * (width + weighted));
    return (bcat__points){.columns = columns,
                          .stride = stride,
                          .dimension = space->metric ? space->metric->dimension : width,
                          .has_level = space->metric && space->metric->levels,
                          .mass = weighted && columns ? columns + width * stride : nullptr};
}

static void locate(const bcat__space *space, size_t count, const uint32_t *rows,
                   const bcat__points *points)
{
    if (space->metric)
        bcat__locate(space->metric, count, rows, points->columns, points->stride);
    for (size_t k = 0; k < space->dimension; k++)
        for (size_t i = 0; i < count; i++)
            points->columns[k * points->stride + i] = space->scales[k] * space->values[k][rows[i]];
}

static double *column_of(const bcat__points *points, size_t column)
{
    return points->columns + column * points->stride;
}

/* The column in which a sample of the points lie furthest apart, on average. */
static size_t widest_column(const bcat__kd_tree *tree, size_t first, size_t count)
{
    const bcat__points *points = &tree->points;
    size_t step = count / SPREAD_SAMPLE, widest = 0;
    double most = -1;
    for (size_t k = 0; k < points->dimension + points->has_level; k++) {
        const double *column = column_of(points, k) + first;
        double spread = 0;
        for (size_t i = 0; i < SPREAD_SAMPLE; i++) {
            size_t a = i * step, b = (i * 29 + 37) % SPREAD_SAMPLE * step; /* Scrambled. */
            double gap = column[a] - column[b];
            if (k < points->dimension)
                spread += gap * gap;
            else if (gap != 0)
                spread += column[points->stride + a] + column[points->stride + b];
        }
        if (spread > most) {
            most = spread;
            widest = k;
        }
    }
    return widest;
}

/* Walks a range of keys, a few at a time and without branching on them, for those on one side of a
 * limit. */
typedef struct scan {
    size_t next, end;
    bool wants_above;
    size_t used, count;
    uint32_t found[2 * FETCH];
} scan;

static bool scan_has_more(scan *at, const double *keys, double limit)
{
    if (at->used < at->count)
        return true;
    size_t count = 0, next = at->next;
    while (count < FETCH && next < at->end)
        for (size_t stop = bcat__min(next + FETCH, at->end); next < stop; next++) {
            at->found[count] = (uint32_t)next;
            count += (keys[next] > limit) == at->wants_above;
        }
    at->next = next;
    at->used = 0;
    at->count = count;
    return count > 0;
}

/* Swaps points above `limit` before the middle with points not above it after, while both last. */
static void exchange(bcat__kd_tree *tree, const double *keys, double limit, size_t first,
                     size_t middle, size_t end)
{
    scan left = {first, middle, .wants_above = true}, right = {middle, end, .wants_above = false};
    while (scan_has_more(&left, keys, limit) && scan_has_more(&right, keys, limit)) {
        size_t count = bcat__min(left.count - left.used, right.count - right.used);
        const uint32_t *a = left.found + left.used, *b = right.found + right.used;
        for (size_t k = 0; k < tree->width + (tree->points.mass != nullptr); k++) {
            double *column = column_of(&tree->points, k);
            for (size_t i = 0; i < count; i++) {
                double held = column[a[i]];
                column[a[i]] = column[b[i]];
                column[b[i]] = held;
            }
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t held = tree->sites[a[i]];
            tree->sites[a[i]] = tree->sites[b[i]];
            tree->sites[b[i]] = held;
        }
        left.used += count;
        right.used += count;
    }
}

static void halve(bcat__kd_tree *tree, size_t first, size_t middle, size_t end)
{
    const double *keys = column_of(&tree->points, widest_column(tree, first, end - first));
    weighted_values range = {end - first, keys + first, nullptr};
    double least = tree->kernels->split(range.count, range.values, nullptr, -INFINITY).above;
    double median = weighted_select(tree->kernels, range, least, (double)(middle - first), 0);
    /* First the smaller keys go left, then the larger right; ties fill what remains. */
    exchange(tree, keys, nextafter(median, -INFINITY), first, middle, end);
    exchange(tree, keys, median, first, middle, end);
}

/* Bounds each run of `run` things, whose corners are `low` and `high`, by a box of `tier`. */
static void bound_runs(bcat__kd_tree *tree, size_t tier, size_t column, size_t count, size_t run,
                       const double *low, const double *high)
{
    for (size_t box = 0; box < tree->boxes[tier]; box++) {
        size_t first = box * run, size = bcat__min(run, count - first);
        size_t at = tree->first_box[tier] + box;
        column_of(&tree->low, column)[at] =
            tree->kernels->split(size, low + first, nullptr, -INFINITY).above;
        column_of(&tree->high, column)[at] =
            tree->kernels->split(size, high + first, nullptr, INFINITY).below;
    }
}

static void arrange(bcat__kd_tree *tree)
{
    size_t half = BCAT_LEAF_POINTS;
    while (2 * half < tree->count)
        half *= 2;
    for (; half >= BCAT_LEAF_POINTS && tree->width > 0; half /= 2)
        for (size_t first = 0; first + half < tree->count; first += 2 * half)
            halve(tree, first, first + half, bcat__min(first + 2 * half, tree->count));
    for (size_t k = 0; k < tree->width; k++) {
        const double *column = column_of(&tree->points, k);
        bound_runs(tree, 0, k, tree->count, BCAT_LEAF_POINTS, column, column);
        for (size_t below = 0; below + 1 < tree->tiers; below++)
            bound_runs(tree, below + 1, k, tree->boxes[below], BCAT_BRANCHES,
                       column_of(&tree->low, k) + tree->first_box[below],
                       column_of(&tree->high, k) + tree->first_box[below]);
    }
}

/* Returns how many boxes there are in all. */
static size_t plan_tiers(bcat__kd_tree *tree)
{
    size_t boxes = (tree->count + BCAT_LEAF_POINTS - 1) / BCAT_LEAF_POINTS, total = 0;
    for (;; boxes = (boxes + BCAT_BRANCHES - 1) / BCAT_BRANCHES) {
        tree->first_box[tree->tiers] = total;
        tree->boxes[tree->tiers++] = boxes;
        total += bcat__padded(boxes);
        if (boxes <= BCAT_BRANCHES)
            return total;
    }
}

bcat_status bcat__tree_build(const bcat__pair_kernels *kernels, const bcat__space *space,
                             const bcat__cells *cells, bcat__arena *arena, bcat__kd_tree *tree,
                             bcat_error *err)
{
    *tree = (bcat__kd_tree){.kernels = kernels,
                            .width = width_of(space),
                            .sites = bcat__take(arena, cells->sites, sizeof(uint32_t))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    size_t rows = 0;
    for (size_t s = 0; s < cells->sites; s++) {
        bcat__cell site = bcat__site(cells, s);
        tree->sites[tree->count] = site.row; /* Until the points are located. */
        tree->count += site.ends > 0;
        rows += site.ends;
    }
    tree->mean_mass = rows ? (double)rows / (double)tree->count : 1;
    size_t boxes = plan_tiers(tree);
    tree->points = bcat__points_new(space, tree->count, rows > tree->count, arena);
    tree->low = bcat__points_new(space, boxes, false, arena);
    tree->high = bcat__points_new(space, boxes, false, arena);
    tree->point_of = space->metric ? nullptr : bcat__reserve(arena, cells->sites, sizeof(uint32_t));
    if (arena->failed)
        return bcat__out_of_memory(err);

    locate(space, tree->count, tree->sites, &tree->points);
    for (size_t s = 0, point = 0; point < tree->count; s++) {
        uint32_t ends = bcat__site(cells, s).ends;
        if (tree->points.mass)
            tree->points.mass[point] = ends;
        tree->sites[point] = (uint32_t)s;
        point += ends > 0;
    }
    arrange(tree);
    for (uint32_t point = 0; tree->point_of && point < tree->count; point++)
        tree->point_of[tree->sites[point]] = point;
    return BCAT_OK;
}

bcat__found *bcat__found_new(const bcat__kd_tree *tree, size_t count, size_t room,
                             bcat__arena *arena)
{
    size_t size = bcat__min(room, tree->count) + BCAT_LEAF_POINTS + BCAT_PAIR_SLACK;
    size_t doubles = tree->width + 2 * size;
    bcat__found *found = bcat__take(arena, count, sizeof *found);
    uint32_t *sites = bcat__reserve(arena, count * size, sizeof *sites);
    double *next = bcat__reserve(arena, count * doubles, sizeof *next);
    if (arena->failed)
        return nullptr;
    for (size_t i = 0; i < count; i++, next += doubles)
        found[i] = (bcat__found){.skipped = BCAT_NO_POINT,
                                 .room = room,
                                 .sites = sites + i * size,
                                 .distances = next,
                                 .masses = next + size,
                                 .query = next + 2 * size};
    return found;
}

static void trim(const bcat__kd_tree *tree, bcat__found *found, double spare)
{
    const double *mass = tree->points.mass;
    for (size_t i = 0; mass && i < found->count; i++)
        found->masses[i] = mass[found->sites[i]];
    weighted_values candidates = {found->count, found->distances, mass ? found->masses : nullptr};
    double last = weighted_select(tree->kernels, candidates, 0, found->rows, spare);
    double bound =
        (last > found->least_distance ? last : found->least_distance) * TIE_RATIO + TIE_GAP;
    found->guessing &= bound > found->bound;
    found->bound = bound = bound < found->bound ? bound : found->bound;

    size_t kept = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        double distance = found->distances[i];
        found->distances[kept] = distance;
        found->sites[kept] = found->sites[i];
        kept += distance <= bound;
    }
    found->count = kept;
    size_t growth = (double)kept > 4 * found->rows ? 16 : 2; /* Ties, which trims cannot thin. */
    found->next_trim =
        last <= found->least_distance ? SIZE_MAX : bcat__max(growth * kept, FEW_TO_SELECT);
}

static void search_leaf(const bcat__kd_tree *tree, bcat__found *found, size_t leaf)
{
    size_t first = leaf * BCAT_LEAF_POINTS;
    size_t count = bcat__min(BCAT_LEAF_POINTS, tree->count - first);
    found->measured += count;
    uint64_t wanted = UINT64_MAX >> (BCAT_LEAF_POINTS - count);
    if (found->skipped / BCAT_LEAF_POINTS == leaf)
        wanted &= ~(UINT64_C(1) << found->skipped % BCAT_LEAF_POINTS);
    found->count +=
        tree->kernels->within(&tree->points, found->query, first, wanted, found->bound,
                              found->distances + found->count, found->sites + found->count);
    if (found->count >= found->next_trim)
        trim(tree, found, found->rows / 4);
    if (found->count > found->room) {
        found->count = SIZE_MAX;
        found->bound = -1;
    }
}

/* Nearest first, so that the bound falls early. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than BCAT_MAX_TIERS.
static void search_boxes(const bcat__kd_tree *tree, bcat__found *found, size_t tier, size_t first)
{
    double reach[BCAT_BRANCHES];
    tree->kernels->reach(&tree->low, &tree->high, found->query, tree->first_box[tier] + first,
                         reach);
    uint8_t near[BCAT_BRANCHES], order[BCAT_BRANCHES] = {};
    size_t count = 0;
    for (size_t box = 0; box < BCAT_BRANCHES; box++) {
        near[count] = (uint8_t)box;
        count += (reach[box] <= found->bound) & (first + box < tree->boxes[tier]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t other = 0; other < count; other++)
            rank += other < i ? reach[near[other]] <= reach[near[i]]
                              : reach[near[other]] < reach[near[i]];
        order[rank] = near[i];
    }
    for (size_t i = 0; i < count && reach[order[i]] <= found->bound; i++) {
        if (tier == 0)
            search_leaf(tree, found, first + order[i]);
        else
            search_boxes(tree, found, tier - 1, (first + order[i]) * BCAT_BRANCHES);
    }
}

/* Every query meets a leaf while that is in the first cache. Each pass takes leaves from all over
 * the tree, so that the bounds fall early. */
static void scan_leaves(const bcat__kd_tree *tree, size_t count, bcat__found *found)
{
    for (size_t pass = 0; pass < SCAN_PASSES; pass++)
        for (size_t leaf = pass; leaf < tree->boxes[0]; leaf += SCAN_PASSES)
            for (size_t i = 0; i < count; i++)
                if (found[i].count != SIZE_MAX)
                    search_leaf(tree, &found[i], leaf);
}

static void start_search(const bcat__kd_tree *tree, bcat__found *found, double bound)
{
    found->count = 0;
    found->bound = bound;
    found->guessing = bound < INFINITY;
    found->next_trim = bcat__max((size_t)(2 * found->rows / tree->mean_mass), FEW_TO_SELECT);
}

/* False if it must be made again, with a wider bound. */
static bool finish_search(const bcat__kd_tree *tree, bcat__found *found)
{
    if (found->count == SIZE_MAX)
        return true;
    if (found->next_trim != SIZE_MAX && found->count > 0)
        trim(tree, found, 0);
    for (size_t i = 0; i < found->count; i++)
        found->sites[i] = tree->sites[found->sites[i]];
    return !found->guessing;
}

static void search_tree(const bcat__kd_tree *tree, bcat__found *found, double last_bound)
{
    double bound = tree->point_of && last_bound > 0 ? GUESS_RATIO * last_bound : INFINITY;
    for (size_t guesses = 1;; guesses++) {
        start_search(tree, found, bound);
        search_boxes(tree, found, tree->tiers - 1, 0);
        if (finish_search(tree, found))
            return;
        bound = guesses < MOST_GUESSES ? RETRY_RATIO * bound : INFINITY;
    }
}

void bcat__tree_search(const bcat__kd_tree *tree, size_t count, bcat__found *found)
{
    for (bcat__found *one = found; one < found + count; one++) {
        one->count = one->measured = 0;
        if (tree->flat)
            start_search(tree, one, INFINITY);
        else if (one->rows > 0)
            search_tree(tree, one, one > found ? one[-1].bound : one->bound);
    }
    if (!tree->flat)
        return;
    scan_leaves(tree, count, found);
    for (size_t i = 0; i < count; i++)
        finish_search(tree, &found[i]);
}
