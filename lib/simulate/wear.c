#include "simulate/wear.h"

#include <math.h>
#include <strings.h>

static double memoryless(double, bcat__random *random)
{
    return bcat__exponential(random);
}

static double lognormal(double sigma, bcat__random *random)
{
    return exp(sigma * bcat__normal(random));
}

/* The ratio of two exponentials has odds that equal its value. */
static double loglogistic(double shape, bcat__random *random)
{
    double first = bcat__exponential(random);
    return pow(first / bcat__exponential(random), 1 / shape);
}

static double steady(double time, double)
{
    return time;
}

static double root(double wear, double shape)
{
    return pow(wear, 1 / shape);
}

static double compound(double time, double rate)
{
    return rate == 0 ? time : expm1(rate * time) / rate;
}

static double compound_time(double wear, double rate)
{
    return rate == 0 ? wear : rate * wear > -1 ? log1p(rate * wear) / rate : INFINITY;
}

const bcat__wear *bcat__wear_named(const char *name)
{
    static const bcat__wear known[] = {
        {"weibull", memoryless, pow, root, false, false},
        {"gompertz", memoryless, compound, compound_time, false, true},
        {"lognormal", lognormal, steady, steady, true, false},
        {"loglogistic", loglogistic, steady, steady, true, false}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcasecmp(name, known[i].name) == 0)
            return &known[i];
    return nullptr;
}
