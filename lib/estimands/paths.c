#include "estimands/paths.h"

#include "core/error.h"
#include "core/sort.h"
#include "models/observe.h"
#include "predict/curves.h"

enum { MOST_STAGES = 64, FEWEST_STAGES = 16, ROWS_TIMES_STAGES = 1 << 23, BATCH = 256 };

static bool same_inputs(const bcat_dataset *data, size_t a, size_t b)
{
    for (size_t input = 0; input < data->schema->input_count; input++)
        if (data->values[input][a] != data->values[input][b])
            return false;
    return true;
}

/* Marks each subject's first row, and says whether those rows tell the whole story. */
static bool mark_first_rows(const bcat_dataset *data, uint32_t *earliest, bool *first)
{
    double onset = bcat__first_entry(data);
    for (size_t row = 0; row < data->rows && data->subject; row++) {
        uint32_t *known = &earliest[data->subject[row]]; /* The row, plus 1. */
        if (!*known || data->entry[row] < data->entry[*known - 1] ||
            (data->entry[row] == data->entry[*known - 1] &&
             data->time[row] > data->time[*known - 1]))
            *known = (uint32_t)row + 1;
    }
    bool simple = true;
    for (size_t row = 0; row < data->rows; row++) {
        size_t start = data->subject ? earliest[data->subject[row]] - 1 : row;
        first[row] = start == row;
        simple = simple && data->entry[start] <= onset && same_inputs(data, row, start);
    }
    return simple;
}

/* Cuts where rows begin and end, into stages with about as many of those each. */
static bcat_status cut_stages(const bcat__spec *spec, const bcat_dataset *data, bcat__arena *arena,
                              bcat__pieces *stages, bcat_error *err)
{
    double *moments = bcat__doubles(arena, 2 * data->rows), breaks[MOST_STAGES];
    if (!moments)
        return bcat__out_of_memory(err);
    size_t count = 0, distinct = 0, kept = 0;
    for (size_t row = 0; row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(&spec->clock, data, row);
        moments[count++] = seen.entry;
        moments[count++] = bcat__last_seen(seen);
    }
    bcat__sort(count, moments);
    for (size_t i = 0; i < count; i++)
        if (moments[i] > (distinct ? moments[distinct - 1] : spec->family.onset))
            moments[distinct++] = moments[i];
    size_t wanted = bcat__max(bcat__min(ROWS_TIMES_STAGES / bcat__max(data->rows, 1), MOST_STAGES),
                              FEWEST_STAGES);
    wanted = bcat__min(wanted, distinct);
    for (size_t stage = 1; stage < wanted; stage++)
        breaks[kept++] = moments[stage * distinct / wanted - 1];
    return bcat__pieces_from_breaks(kept, breaks, arena, stages, err);
}

bcat_status bcat__find_paths(const bcat__spec *spec, const bcat_dataset *data, bcat__arena *arena,
                             bcat__paths *paths, bcat_error *err)
{
    *paths = (bcat__paths){};
    if (data->delayed && data->schema->regression) {
        uint32_t *earliest = bcat__take(arena, data->subjects, sizeof *earliest);
        bool *first = bcat__take(arena, data->rows, sizeof *first);
        if (arena->failed)
            return bcat__out_of_memory(err);
        paths->first = first;
        if (!mark_first_rows(data, earliest, first))
            return cut_stages(spec, data, arena, &paths->stages, err);
    }
    return bcat__pieces_from_breaks(0, nullptr, arena, &paths->stages, err);
}

typedef struct follower {
    const bcat__mixer *mixer;
    const bcat_dataset *data;
    const bcat__paths *paths;
    bcat__curves curves;
    double *weights;
    double *hazards[2]; /* Each row's over the stage, with the mixer's values and with its own. */
    double *excess;     /* Of the first over the second, so far: by subject, or else by row. */
} follower;

static void find_hazards(follower *f, const double *const *values, double from, double to,
                         double *out)
{
    for (size_t first = 0; first < f->data->rows; first += BATCH) {
        const bcat__lane_source source = {
            f->mixer->centre, {first, bcat__min(BATCH, f->data->rows - first), values}, {0, 1}};
        bcat__curves_set(&f->curves, &source, from, to);
        bcat__curves_survival(&f->curves, to, out + first);
    }
    for (size_t row = 0; row < f->data->rows; row++)
        out[row] = -log(out[row] + 1e-100);
}

static void weigh_stage(follower *f, size_t stage, double last)
{
    const bcat_dataset *data = f->data;
    const bcat__spec *spec = f->mixer->centre->spec;
    const bcat__pieces *stages = &f->paths->stages;
    double from = fmax(stages->edges[stage], spec->family.onset);
    double to = fmin(stages->edges[stage + 1], last);
    bool departs = f->mixer->values != data->values;
    find_hazards(f, f->mixer->values, from, to, f->hazards[0]);
    if (departs)
        find_hazards(f, data->values, from, to, f->hazards[1]);
    for (size_t row = 0; row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(&spec->clock, data, row);
        double end = bcat__last_seen(seen), own = f->hazards[departs][row] + 1e-12;
        double *excess = &f->excess[data->subject ? data->subject[row] : row];
        /* Of those who start a stage, the riskier spend less of it at risk. */
        double stays =
            -expm1(-own) / (spec->family.daily ? -expm1(-own / (to - from)) * (to - from) : own);
        double exposure = bcat__overlap(stages, stage, seen.entry, end);
        f->weights[row] =
            exposure > 0 ? data->weight[row] * exposure / stays * exp(fmin(-*excess, 200)) : 0;
    }
    for (size_t row = 0; row < data->rows && departs; row++) {
        bcat__observation seen = bcat__observe_row(&spec->clock, data, row);
        double begins = f->paths->first[row] ? from : seen.entry;
        f->excess[data->subject ? data->subject[row] : row] +=
            bcat__overlap(stages, stage, begins, bcat__last_seen(seen)) / (to - from) *
            (f->hazards[0][row] - f->hazards[1][row]);
    }
}

/* A stage in which a group has nobody at risk takes the mixture of the one before, or the first. */
static void fill_gaps(const bcat__pieces *stages, bcat__risk_set *sets)
{
    size_t known = 0;
    while (known + 1 < stages->count && sets[known].cases.count == 0)
        known++;
    for (size_t stage = 0; stage < stages->count; stage++) {
        known = sets[stage].cases.count ? stage : known;
        sets[stage] = sets[known];
        sets[stage].from = stages->edges[stage];
    }
}

bcat_status bcat__mix_paths(const bcat__mixer *mixer, const bcat_dataset *data,
                            const bcat__paths *paths, bcat__risk_set *sets, bcat_error *err)
{
    const bcat__spec *spec = mixer->centre->spec;
    size_t stages = paths->stages.count, rows = paths->first ? data->rows : 0;
    follower f = {mixer,
                  data,
                  paths,
                  bcat__curves_new(spec, BATCH, mixer->scratch),
                  bcat__doubles(mixer->scratch, rows),
                  {bcat__doubles(mixer->scratch, rows), bcat__doubles(mixer->scratch, rows)},
                  bcat__doubles(mixer->scratch, rows + data->subjects)};
    if (mixer->scratch->failed)
        return bcat__out_of_memory(err);
    f.curves.recurs = spec->recurs;
    double last = bcat__clock_passed(&spec->clock, bcat__last_time(data));
    for (size_t stage = 0; stage < stages; stage++) {
        for (size_t row = 0; row < rows && stages == 1; row++)
            f.weights[row] = paths->first[row] ? data->weight[row] : 0;
        if (stages > 1)
            weigh_stage(&f, stage, last);
        BCAT_TRY(bcat__mix_rows(mixer, rows ? f.weights : data->weight, sets + stage, stages, err));
    }
    for (size_t group = 0; group < mixer->group_count; group++)
        fill_gaps(&paths->stages, sets + group * stages);
    return BCAT_OK;
}
