#include "ops/kernels/block_codes.h"

#include <math.h>
#include <string.h>

ALWAYS_INLINE void dequantize_bits(const uint8_t *codes, size_t bits, size_t count,
                                   float zero_point, float scale, float *out)
{
    const size_t per_byte = 8 / bits, whole = count / per_byte;
    const int mask = (1 << bits) - 1;
    INDEPENDENT for (size_t i = 0; i < whole; i++)
    {
        UNROLLED for (size_t k = 0; k < per_byte; k++)
        {
            out[i * per_byte + k] = ((float)(codes[i] >> (k * bits) & mask) - zero_point) * scale;
        }
    }
    for (size_t k = 0; k < count % per_byte; k++)
        out[whole * per_byte + k] =
            ((float)(codes[whole] >> (k * bits) & mask) - zero_point) * scale;
}

static void dequantize(const uint8_t *codes, size_t bits, size_t count, float zero_point,
                       float scale, float *out)
{
    if (bits == 2)
        dequantize_bits(codes, 2, count, zero_point, scale, out);
    else if (bits == 4)
        dequantize_bits(codes, 4, count, zero_point, scale, out);
    else
        dequantize_bits(codes, 8, count, zero_point, scale, out);
}

static void round_to_bytes(const float *in, size_t count, float *out)
{
    /* The bits of magnitudes order as the magnitudes do, and a maximum of integers vectorizes. */
    int32_t largest_bits = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &in[i], sizeof bits);
        largest_bits = (bits & INT32_MAX) > largest_bits ? bits & INT32_MAX : largest_bits;
    }
    float largest;
    memcpy(&largest, &largest_bits, sizeof largest);
    const float step = largest / INT8_MAX, inverse = largest != 0 ? INT8_MAX / largest : 0;
    INDEPENDENT for (size_t i = 0; i < count; i++)
    {
        out[i] = rintf(in[i] * inverse) * step;
    }
}

const block_code_kernels ISA_NAME(block_codes) = {dequantize, round_to_bytes};
