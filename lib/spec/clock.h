/* Turns the user's times into a model's: the same, or else a count of whole steps. */
#ifndef BCAT_SPEC_CLOCK_H
#define BCAT_SPEC_CLOCK_H

#include <math.h>

typedef struct bcat__clock {
    double step;    /* 0 if time is continuous. */
    double slack;   /* Times within this share of a step from a whole one are rounded to it. */
    bool from_zero; /* Events happen at time 0, which is therefore the first step. */
    double instant; /* In continuous time, where an event at time 0 is taken to fall. */
} bcat__clock;

static inline double bcat__clock_time(const bcat__clock *clock, double time)
{
    if (clock->step == 0)
        return time;
    double steps = clock->step == 1 ? time : time / clock->step;
    return (clock->slack > 0 && fabs(steps - round(steps)) <= clock->slack ? round(steps) : steps) +
           clock->from_zero;
}

/* The last moment that a wait of this length has passed. */
static inline double bcat__clock_passed(const bcat__clock *clock, double time)
{
    return clock->step == 0 ? time : floor(bcat__clock_time(clock, time));
}

/* The same for the start of a stretch, which at 0 includes time 0 itself. */
static inline double bcat__clock_start(const bcat__clock *clock, double time)
{
    return time > 0 ? bcat__clock_passed(clock, time) : 0;
}

/* The length, in the user's unit, of one of the model's. */
static inline double bcat__clock_unit(const bcat__clock *clock)
{
    return clock->step == 0 ? 1 : clock->step;
}

static inline double bcat__user_time(const bcat__clock *clock, double time)
{
    return fmax(time - clock->from_zero, 0) * bcat__clock_unit(clock);
}

#endif
