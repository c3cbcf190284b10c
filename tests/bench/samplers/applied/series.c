/* Models of series in time. */
#include "applied.h"

enum { MOST_STATES = 4 };

/* The size is the number of states. The sds are the gap between their means, and the chance to
 * draw a state afresh. Normal outcomes have an sd for each state. */
static void prepare_markov(applied *self)
{
    size_t states = self->is.size[0], state = 0;
    for (size_t t = 0; t < self->is.rows; t++) {
        if (bcat__uniform(&self->random) < self->is.sd[1])
            state = bcat__uniform_index(&self->random, states);
        self->linear[t] = self->is.sd[0] * (double)state;
    }
    simulate_outcomes(self, 1);
    self->dimension = states * (states + family_parameters(self));
}

typedef struct markov {
    size_t states;
    double means[MOST_STATES], precisions[MOST_STATES], moves[MOST_STATES][MOST_STATES];
    double *emissions, *forward; /* By time and state. */
} markov;

static double run_forward(const applied *self, const markov *m)
{
    size_t states = m->states, rows = self->is.rows;
    double sum = 0, product = 1, offsets[MOST_STATES];
    for (size_t k = 0; k < states; k++)
        offsets[k] = self->is.family == NORMAL ? log(m->precisions[k]) / 2 : -exp(m->means[k]);
    for (size_t t = 0; t < rows; t++) {
        double *logs = m->emissions + t * states, most = -INFINITY, y = self->y[t];
        for (size_t k = 0; k < states; k++) {
            logs[k] = offsets[k] + (self->is.family == NORMAL
                                        ? -m->precisions[k] * pow(y - m->means[k], 2) / 2
                                        : y * m->means[k]);
            most = logs[k] > most ? logs[k] : most;
        }
        for (size_t k = 0; k < states; k++)
            logs[k] -= most;
        sum += most;
    }
    math->exp(rows * states, m->emissions, m->emissions);
    for (size_t t = 0; t < rows; t++) {
        double *now = m->forward + t * states, *emission = m->emissions + t * states, total = 0;
        for (size_t k = 0; k < states; k++) {
            double arriving = t == 0;
            for (size_t j = 0; t > 0 && j < states; j++)
                arriving += (now - states)[j] * m->moves[j][k];
            total += now[k] = arriving * emission[k];
        }
        for (size_t k = 0; k < states; k++) {
            now[k] /= total;
            emission[k] /= total;
        }
        product *= total;
        if (product < 1e-100) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

/* Adds up the expected moves, and the derivatives by each mean and log sd. */
static void run_backward(const applied *self, const markov *m, double counts[][MOST_STATES],
                         double *by_mean, double *by_log_sd)
{
    size_t states = m->states;
    double later[MOST_STATES] = {1, 1, 1, 1}, expected[MOST_STATES], onward[MOST_STATES];
    for (size_t k = 0; k < states; k++)
        expected[k] = self->is.family == NORMAL ? m->means[k] : exp(m->means[k]);
    for (size_t t = self->is.rows; t-- > 0;) {
        const double *now = m->forward + t * states;
        for (size_t k = 0; k < states; k++) {
            double share = now[k] * later[k], gap = self->y[t] - expected[k];
            by_mean[k] += share * gap * m->precisions[k];
            by_log_sd[k] += share * (gap * gap * m->precisions[k] - 1);
            onward[k] = m->emissions[t * states + k] * later[k];
        }
        for (size_t j = 0; t > 0 && j < states; j++) {
            later[j] = 0;
            for (size_t k = 0; k < states; k++) {
                later[j] += m->moves[j][k] * onward[k];
                counts[j][k] += (now - states)[j] * m->moves[j][k] * onward[k];
            }
        }
    }
}

/* x: the log odds of each move against staying, the first mean, the logs of the gaps to the next,
 * and any log sds. */
static double markov_density(const applied *self, const double *x, double *gradient)
{
    size_t states = self->is.size[0], first = states * (states - 1), log_sd = first + states;
    markov m = {.states = states, .emissions = self->work, .forward = self->more};
    double counts[MOST_STATES][MOST_STATES], by_mean[MOST_STATES] = {};
    double by_log_sd[MOST_STATES] = {}, sum = 0;
    for (size_t j = 0; j < states; j++) {
        m.means[j] = j ? m.means[j - 1] + exp(x[first + j]) : x[first];
        m.precisions[j] = self->is.family == NORMAL ? exp(-2 * x[log_sd + j]) : 1;
        double total = 0;
        for (size_t k = 0; k < states; k++)
            total += m.moves[j][k] = k == j ? 1 : exp(x[j * (states - 1) + k - (k > j)]);
        for (size_t k = 0; k < states; k++) {
            counts[j][k] = k == j ? 4 : 1; /* Dirichlet */
            sum += counts[j][k] * log(m.moves[j][k] /= total);
        }
        sum += normal_prior(1, &m.means[j], self->is.sd[0] * (double)j, 2, &by_mean[j]);
    }
    sum += run_forward(self, &m);
    run_backward(self, &m, counts, by_mean, by_log_sd);
    double by_rest = 0;
    for (size_t j = states; j-- > 0;) {
        by_rest += by_mean[j];
        gradient[first + j] = j ? by_rest * exp(x[first + j]) + 1 : by_rest;
        sum += j ? x[first + j] : 0;
        double total = 0;
        for (size_t k = 0; k < states; k++)
            total += counts[j][k];
        for (size_t k = 0; k < states; k++)
            if (k != j)
                gradient[j * (states - 1) + k - (k > j)] = counts[j][k] - total * m.moves[j][k];
        if (self->is.family == NORMAL) {
            gradient[log_sd + j] = by_log_sd[j];
            sum += normal_prior(1, x + log_sd + j, 0, 0.7, gradient + log_sd + j);
        }
    }
    return sum;
}

const model_kind hidden_markov = {prepare_markov, markov_density};

/* Each system has two states, whose logs it follows, up to four rates and two starting values. */
enum { PREDATORS, SATURATED_DOSE, EPIDEMIC, COMPETITION };
enum { RATES = 4, INPUTS = RATES + 2, STEPS_PER_ROW = 3 };

/* A value with its derivatives by the logs of the inputs. */
typedef struct dual {
    double value, by[INPUTS];
} dual;

static const struct {
    double interval, truth[INPUTS], prior[INPUTS];
} systems[] = {
    [PREDATORS] = {1, {0.55, 0.028, 0.8, 0.024, 34, 6}, {1, 0.05, 1, 0.05, 10, 10}},
    [SATURATED_DOSE] = {0.5, {0.7, 1.4, 3, 0.8, 12, 0.3}, {1, 1, 2, 1, 10, 0.5}},
    [EPIDEMIC] = {1, {1.5, 0.45, 0.03, 0.01, 0.95, 0.004}, {1, 0.5, 0.05, 0.01, 1, 0.01}},
    [COMPETITION] = {1, {0.8, 0.5, 0.6, 0.7, 0.03, 0.05}, {1, 1, 0.5, 0.5, 0.05, 0.05}}};

/* Adds to `sum` a term that is a product of powers of the two states and of one rate. */
static void add_term(dual *sum, double value, size_t rate, const dual *logs, double first,
                     double second)
{
    sum->value += value;
    for (size_t k = 0; k < INPUTS; k++)
        sum->by[k] += value * ((k == rate) + first * logs[0].by[k] + second * logs[1].by[k]);
}

static void growth_rates(int system, const double *r, const dual *logs, dual *out)
{
    double u = exp(logs[0].value), v = exp(logs[1].value);
    out[0] = out[1] = (dual){};
    if (system == PREDATORS) {
        add_term(&out[0], r[0], 0, logs, 0, 0);
        add_term(&out[0], -r[1] * v, 1, logs, 0, 1);
        add_term(&out[1], -r[2], 2, logs, 0, 0);
        add_term(&out[1], r[3] * u, 3, logs, 1, 0);
    } else if (system == SATURATED_DOSE) {
        add_term(&out[0], -r[0], 0, logs, 0, 0);
        add_term(&out[1], r[3] * u / (v + 1), 3, logs, 1, -v / (v + 1));
        add_term(&out[1], -r[1] / (r[2] + v), 1, logs, 0, -v / (r[2] + v));
        out[1].by[2] += r[1] * r[2] / pow(r[2] + v, 2);
    } else if (system == EPIDEMIC) {
        add_term(&out[0], -r[0] * v, 0, logs, 0, 1);
        add_term(&out[0], r[2], 2, logs, 0, 0);
        add_term(&out[0], -r[3] * u, 3, logs, 1, 0);
        add_term(&out[1], r[0] * u, 0, logs, 1, 0);
        add_term(&out[1], -r[1], 1, logs, 0, 0);
    } else {
        add_term(&out[0], r[0] * (1 - u), 0, logs, -u / (1 - u), 0);
        add_term(&out[0], -r[2] * v, 2, logs, 0, 1);
        add_term(&out[1], r[1] * (1 - v), 1, logs, 0, -v / (1 - v));
        add_term(&out[1], -r[3] * u * v, 3, logs, 1, 1);
    }
}

static void advance(const dual *from, double time, const dual *rates, dual *to)
{
    for (size_t s = 0; s < 2; s++) {
        to[s].value = from[s].value + time * rates[s].value;
        for (size_t k = 0; k < INPUTS; k++)
            to[s].by[k] = from[s].by[k] + time * rates[s].by[k];
    }
}

/* By the midpoint rule. The rows take the two states in turn. */
static void solve(const applied *self, const double *inputs, dual *path)
{
    dual logs[2] = {{inputs[RATES], {[RATES] = 1}}, {inputs[RATES + 1], {[RATES + 1] = 1}}};
    double r[RATES], step = systems[self->is.variant].interval / STEPS_PER_ROW;
    for (size_t k = 0; k < RATES; k++)
        r[k] = exp(inputs[k]);
    for (size_t row = 0; row < self->is.rows; row += 2) {
        for (size_t k = 0; row > 0 && k < STEPS_PER_ROW; k++) {
            dual rates[2], middle[2];
            growth_rates(self->is.variant, r, logs, rates);
            advance(logs, step / 2, rates, middle);
            growth_rates(self->is.variant, r, middle, rates);
            advance(logs, step, rates, logs);
        }
        memcpy(path + row, logs, sizeof logs);
    }
    for (size_t row = 0; row < self->is.rows; row++)
        self->linear[row] = path[row].value;
}

static void prepare_dynamics(applied *self)
{
    double inputs[INPUTS];
    for (size_t k = 0; k < INPUTS; k++)
        inputs[k] = log(systems[self->is.variant].truth[k]);
    solve(self, inputs, (dual *)self->more);
    simulate_outcomes(self, self->is.sd[0]);
    self->dimension = INPUTS + 1;
}

/* x: the logs of the inputs, and of the sd of the observed logs. */
static double dynamics_density(const applied *self, const double *x, double *gradient)
{
    dual *path = (dual *)self->more;
    solve(self, x, path);
    double sum = observe(self, x + INPUTS, gradient + INPUTS);
    for (size_t k = 0; k < INPUTS; k++) {
        for (size_t row = 0; row < self->is.rows; row++)
            gradient[k] += self->linear[row] * path[row].by[k];
        sum += normal_prior(1, x + k, log(systems[self->is.variant].prior[k]), 0.7, gradient + k);
    }
    return sum;
}

const model_kind dynamics = {prepare_dynamics, dynamics_density};
