#include "models/observe.h"

#include "core/error.h"

void bcat__add_row_log_likelihood(const bcat__posterior *posterior, const bcat_dataset *data,
                                  size_t row, double *sums, double *scratch)
{
    const bcat__lane_source source = {posterior, {row, 1, data->values}, {0, posterior->draws}};
    bcat__observation seen = bcat__observe_row(&posterior->spec->clock, data, row);
    for (size_t cause = 0; cause < data->schema->causes; cause++)
        bcat__add_log_likelihood(&source, cause, bcat__for_cause(seen, data->outcome[row], cause),
                                 sums, scratch);
}

bcat_status bcat__total_by_piece(const bcat__clock *clock, const bcat_dataset *data,
                                 const bcat__pieces *pieces, bcat__arena *arena,
                                 bcat__piece_totals *totals, bcat_error *err)
{
    size_t count = pieces->count;
    totals->events = bcat__doubles(arena, data->schema->causes * count);
    totals->exposure = bcat__doubles(arena, count);
    double *net_exits = bcat__doubles(arena, count);
    if (arena->failed)
        return bcat__out_of_memory(err);

    /* A row's exposure is that from 0 to its end, less that from 0 to its entry. */
    for (size_t row = 0; row < data->rows; row++) {
        bcat__observation seen = bcat__observe_row(clock, data, row);
        double weight = data->weight[row], end = bcat__last_seen(seen);
        size_t last = bcat__piece_at(pieces, end);
        size_t first = data->delayed ? bcat__piece_at(pieces, seen.entry) : 0;
        totals->exposure[last] += weight * (end - pieces->edges[last]);
        totals->exposure[first] -= weight * (seen.entry - pieces->edges[first]);
        net_exits[last] += weight;
        net_exits[first] -= weight;
        if (data->outcome[row] != BCAT_CENSORED)
            totals->events[(data->outcome[row] - 1U) * count + last] += weight;
    }
    double passing = 0;
    for (size_t piece = count - 1; piece-- > 0;) {
        passing += net_exits[piece + 1];
        totals->exposure[piece] += passing * (pieces->edges[piece + 1] - pieces->edges[piece]);
    }
    for (size_t piece = 0; piece < count; piece++)
        totals->exposure[piece] = fmax(totals->exposure[piece], 0);
    return BCAT_OK;
}

bcat_status bcat__total_by_parameter(const bcat__spec *spec, const bcat_dataset *data,
                                     bcat__arena *arena, bcat__piece_totals *totals,
                                     bcat_error *err)
{
    const bcat__family *family = &spec->family;
    bcat__piece_totals by_piece;
    totals->events = bcat__doubles(arena, data->schema->causes * family->parameters);
    totals->exposure = bcat__doubles(arena, family->parameters);
    BCAT_TRY(bcat__total_by_piece(&spec->clock, data, &family->pieces, arena, &by_piece, err));
    double share = 1 / (double)bcat__max(family->baseline->order, 1);
    for (size_t piece = 0; piece < family->pieces.count; piece++) {
        for (size_t k = bcat__first_parameter(family, piece);
             k < bcat__end_parameter(family, piece + 1); k++) {
            totals->exposure[k] += share * by_piece.exposure[piece];
            for (size_t cause = 0; cause < data->schema->causes; cause++)
                totals->events[cause * family->parameters + k] +=
                    share * by_piece.events[cause * family->pieces.count + piece];
        }
    }
    return BCAT_OK;
}

double bcat__crude_predictor(const bcat__family *family, double events, double exposure)
{
    double quiet = family->daily ? fmax(exposure - events, 0) + 0.5 : exposure;
    double odds = quiet > 0 ? (events + 0.5) / quiet : 1;
    return log(family->daily && family->baseline->ratio != BCAT_ODDS_RATIO ? log1p(odds) : odds);
}
