/* Elementary functions over arrays of any length. `out` may be `in`. */
#ifndef BCAT_KERNELS_MATH_KERNELS_H
#define BCAT_KERNELS_MATH_KERNELS_H

#include "kernels/isa.h"

typedef struct bcat__math_kernels {
    void (*exp)(size_t count, const double *in, double *out);
    void (*expm1)(size_t count, const double *in, double *out);
    void (*log)(size_t count, const double *in, double *out);
    void (*log1p)(size_t count, const double *in, double *out);
    /* The log-density of standard normals, without its constant, and its gradient. */
    double (*standard_normal)(size_t count, const double *z, double *gradient);
    double (*dot)(size_t count, const double *a, const double *b);
} bcat__math_kernels;

BCAT_DECLARE_KERNELS(bcat__math_kernels)

#endif
