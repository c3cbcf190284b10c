#include "models/pointwise.h"

#include "models/beta_geometric.h"

static void add_beta_geometric(const bcat__posterior *posterior, const bcat_dataset *data,
                               size_t row, double *sums)
{
    const double *a = posterior->values[2 * (size_t)data->group[row]];
    const double *b = posterior->values[2 * (size_t)data->group[row] + 1];
    bool event = data->outcome[row] == BCAT_EVENT;
    double entry = data->entry[row], stayed = data->time[row] - event, unused[2];
    for (size_t draw = 0; draw < posterior->draws; draw++) {
        sums[draw] +=
            bcat__beta_geometric_log_survival(a[draw], b[draw] + entry, stayed - entry, unused);
        sums[draw] += event ? log(a[draw] / (a[draw] + b[draw] + stayed)) : 0;
    }
}

void bcat__add_row_log_likelihood(const bcat__posterior *posterior, const bcat_dataset *data,
                                  size_t row, double *sums, double *scratch)
{
    const bcat_model *model = posterior->model;
    if (model->coding == BCAT_CODING_OBSERVED && data->outcome[row] == BCAT_CENSORED)
        return;
    if (model->coding == BCAT_CODING_BETA_GEOMETRIC) {
        add_beta_geometric(posterior, data, row, sums);
        return;
    }
    const bcat__cases cases = {row, 1, data->values};
    const bcat__draw_range draws = {0, posterior->draws};
    double *shared = scratch, *odds = scratch + draws.count;
    size_t last = bcat__piece_at(&model->pieces, data->time[row]);
    size_t first = bcat__min(bcat__piece_after(&model->pieces, data->entry[row]), last);
    for (size_t cause = 0; cause < data->causes; cause++) {
        double until = bcat__last_time_at_risk(data, row, cause, model->daily);
        bcat__shared_risk(posterior, cause, &cases, draws, shared);
        for (size_t piece = first; piece <= last; piece++) {
            double exposure = bcat__overlap(&model->pieces, piece, data->entry[row], until);
            bcat__piece_odds(posterior, cause, piece, &cases, draws, shared, odds);
            if (model->daily)
                model->lanes->add_log1p(draws.count, -exposure, odds, sums);
            else
                model->lanes->add_scaled(draws.count, -exposure, odds, sums);
        }
        if (data->outcome[row] == cause + 1) {
            model->math->log(draws.count, odds, odds);
            model->lanes->add_scaled(draws.count, 1, odds, sums);
        }
    }
}
