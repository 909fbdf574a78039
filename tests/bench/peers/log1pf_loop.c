#include <math.h>
#include <stddef.h>

void log1pf_loop(const float *x, float *y, size_t count)
{
    for (size_t i = 0; i < count; i++)
        y[i] = log1pf(x[i]);
}
