#include "spec/priors.h"

#include "core/special.h"

bcat__prior bcat__prior_of(bcat__distribution distribution, double first, double second)
{
    double constant = 0;
    if (distribution == BCAT_NORMAL)
        constant = -log(second) - 0.5 * log(2 * M_PI);
    if (distribution == BCAT_STUDENT)
        constant = bcat__log_gamma((first + 1) / 2) - bcat__log_gamma(first / 2) - log(second) -
                   0.5 * log(first * M_PI);
    if (distribution == BCAT_BETA)
        constant =
            bcat__log_gamma(first + second) - bcat__log_gamma(first) - bcat__log_gamma(second);
    if (distribution == BCAT_GAMMA)
        constant = first * log(second) - bcat__log_gamma(first);
    return (bcat__prior){distribution, first, second, constant, 0};
}

double bcat__prior_log_density(const bcat__prior *prior, double x, double *slope)
{
    double first = prior->first, second = prior->second;
    if (prior->distribution == BCAT_NORMAL) {
        double z = (x - first) / second;
        *slope -= z / second;
        return prior->constant - 0.5 * z * z;
    }
    if (prior->distribution == BCAT_STUDENT) {
        double spread = first * second * second;
        x -= prior->centre;
        *slope -= (first + 1) * x / (spread + x * x);
        return prior->constant - 0.5 * (first + 1) * log(1 + x * x / spread);
    }
    if (prior->distribution == BCAT_BETA) {
        *slope += first - (first + second) * bcat__logistic(x);
        return prior->constant - first * bcat__softplus(-x) - second * bcat__softplus(x);
    }
    *slope += first - second * exp(x);
    return prior->constant + first * x - second * exp(x);
}

double bcat__prior_draw(const bcat__prior *prior, bcat__random *random)
{
    double first = prior->first, second = prior->second;
    if (prior->distribution == BCAT_NORMAL)
        return first + second * bcat__normal(random);
    if (prior->distribution == BCAT_STUDENT) {
        double precision = bcat__gamma(random, first / 2) / (first / 2);
        return prior->centre + second * bcat__normal(random) / sqrt(precision);
    }
    double events = bcat__gamma(random, first);
    return log(events / (prior->distribution == BCAT_BETA ? bcat__gamma(random, second) : second));
}
