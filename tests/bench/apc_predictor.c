/* A predictor so cheap that apc_speed.py times the pairing alone. */
#include <bayescat/apc.h>

bcat_status predict(void *, size_t, size_t rows, const double *const *inputs,
                    double *restrict prediction)
{
    for (size_t r = 0; r < rows; r++)
        prediction[r] = inputs[0][r] * (1 + inputs[1][r]);
    return BCAT_OK;
}
