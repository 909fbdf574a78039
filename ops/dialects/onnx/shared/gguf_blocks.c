/* Each decoder starts with its block's fields, in bytes. Every step is in FP32, in GGML's order. */
#include "ops/dialects/onnx/shared/gguf_blocks.h"

#include <math.h>
#include <string.h>

#include "ops/core/half.h"

static float half_at(const uint8_t *bytes)
{
    return f16_to_f32((uint16_t)(bytes[0] | bytes[1] << 8));
}

/* Codes fill the low `bits` of `width` bytes, then their next bits, and so on to the next bytes. */
static int code_at(const uint8_t *bytes, size_t bits, size_t width, size_t i)
{
    const size_t planes = 8 / bits, plane = i / width;
    return bytes[plane / planes * width + i % width] >> (plane % planes * bits) & ((1 << bits) - 1);
}

static int five_bit_code(const uint8_t *high, const uint8_t *low, size_t i)
{
    return code_at(high, 1, 1, i) << 4 | code_at(low, 4, 16, i);
}

static float q1_0(const uint8_t *block, size_t i) /* scale 2, signs 16 */
{
    return code_at(block + 2, 1, 1, i) ? half_at(block) : -half_at(block);
}

static float q2_0(const uint8_t *block, size_t i) /* scale 2, codes 16 */
{
    return half_at(block) * (float)(code_at(block + 2, 2, 1, i) - 1);
}

static float q4_0(const uint8_t *block, size_t i) /* scale 2, codes 16 */
{
    return half_at(block) * (float)(code_at(block + 2, 4, 16, i) - 8);
}

static float q4_1(const uint8_t *block, size_t i) /* scale 2, offset 2, codes 16 */
{
    return half_at(block) * (float)code_at(block + 4, 4, 16, i) + half_at(block + 2);
}

static float q5_0(const uint8_t *block, size_t i) /* scale 2, high bits 4, low bits 16 */
{
    return half_at(block) * (float)(five_bit_code(block + 2, block + 6, i) - 16);
}

static float q5_1(const uint8_t *block, size_t i) /* scale 2, offset 2, high bits 4, low bits 16 */
{
    return half_at(block) * (float)five_bit_code(block + 4, block + 8, i) + half_at(block + 2);
}

static float q8_0(const uint8_t *block, size_t i) /* scale 2, codes 32 */
{
    return half_at(block) * (float)(int8_t)block[2 + i];
}

static float q8_1(const uint8_t *block, size_t i) /* scale 2, unused 2, codes 32 */
{
    return half_at(block) * (float)(int8_t)block[4 + i];
}

/* The k formats cut a block into groups, each with integer factors for its scale and offset. */
static float q2_k(const uint8_t *block, size_t i) /* factors 16, codes 64, scale 2, offset 2 */
{
    const int factors = block[i / 16];
    return half_at(block + 80) * (float)(factors & 15) * (float)code_at(block + 16, 2, 32, i) -
           half_at(block + 82) * (float)(factors >> 4);
}

/* High bits 32, low bits 64, the factors' low bits 8 and high bits 4, scale 2. */
static float q3_k(const uint8_t *block, size_t i)
{
    const int factor = code_at(block + 104, 2, 4, i / 16) << 4 | code_at(block + 96, 4, 8, i / 16);
    const int code = code_at(block, 1, 32, i) << 2 | code_at(block + 32, 2, 32, i);
    return half_at(block + 108) * (float)(factor - 32) * (float)(code - 4);
}

/* For blocks that start with scale 2, offset 2, factors 12. The factors have six bits: the first
 * four groups' lie in eight bytes, whose spare bits top up the nibbles of the other groups'. */
static float with_six_bit_factors(const uint8_t *block, size_t i, int code)
{
    const size_t group = i / 32;
    const uint8_t *own = block + 4 + group % 4;
    const int of_scale = group < 4 ? own[0] & 63 : own[0] >> 6 << 4 | (own[8] & 15);
    const int of_offset = group < 4 ? own[4] & 63 : own[4] >> 6 << 4 | own[8] >> 4;
    return half_at(block) * (float)of_scale * (float)code - half_at(block + 2) * (float)of_offset;
}

static float q4_k(const uint8_t *block, size_t i) /* those 16, codes 128 */
{
    return with_six_bit_factors(block, i, code_at(block + 16, 4, 32, i));
}

static float q5_k(const uint8_t *block, size_t i) /* those 16, high bits 32, low bits 128 */
{
    const int code = code_at(block + 16, 1, 32, i) << 4 | code_at(block + 48, 4, 32, i);
    return with_six_bit_factors(block, i, code);
}

static float q6_k(const uint8_t *block, size_t i) /* low 128, high 64, factors 16, scale 2 */
{
    const int code = code_at(block + 128, 2, 32, i) << 4 | code_at(block, 4, 64, i);
    return half_at(block + 208) * (float)(int8_t)block[192 + i / 16] * (float)(code - 32);
}

static float q8_k(const uint8_t *block, size_t i) /* scale 4, codes 256, unused 32 */
{
    float scale;
    memcpy(&scale, block, sizeof scale);
    return scale * (float)(int8_t)block[4 + i];
}

static const float uneven_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};

static float iq4_nl(const uint8_t *block, size_t i) /* scale 2, codes 16 */
{
    return half_at(block) * uneven_levels[code_at(block + 2, 4, 16, i)];
}

/* Scale 2, the factors' high bits 2 and low bits 4, codes 128. */
static float iq4_xs(const uint8_t *block, size_t i)
{
    const int factor = code_at(block + 2, 2, 1, i / 32) << 4 | code_at(block + 4, 4, 1, i / 32);
    return half_at(block) * (float)(factor - 32) * uneven_levels[code_at(block + 8, 4, 16, i)];
}

/* Three runs of 32, 16 and 4 bytes, and scale 2. A byte is a fraction whose digits in base 3 are
 * codes, which lie a run's length apart. */
static float tq1_0(const uint8_t *block, size_t i)
{
    enum { DIGITS = 5 };
    static const uint8_t powers[DIGITS] = {1, 3, 9, 27, 81};
    const size_t start = i / DIGITS < 32 ? 0 : i / DIGITS < 48 ? 32 : 48;
    const size_t length = start == 0 ? 32 : start == 32 ? 16 : 4, place = i - start * DIGITS;
    const uint8_t fraction = (uint8_t)(block[start + place % length] * powers[place / length]);
    const int digit = fraction * 3 >> 8;
    return half_at(block + 52) * (float)(digit - 1);
}

static float tq2_0(const uint8_t *block, size_t i) /* codes 64, scale 2 */
{
    return half_at(block + 64) * (float)(code_at(block, 2, 32, i) - 1);
}

/* Twice the values of FP4E2M1, but with no -0. The scales are halved to match. */
static const float doubled_fp4[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

static float mxfp4(const uint8_t *block, size_t i) /* exponent 1, codes 16 */
{
    return ldexpf(0.5f, block[0] - 127) * doubled_fp4[code_at(block + 1, 4, 16, i)];
}

/* Scales 4, codes 32. A scale is the magnitude of an FP8E4M3FN, and its positive NaN means 0. */
static float nvfp4(const uint8_t *block, size_t i)
{
    const int bits = block[i / 16], exponent = bits >> 3 & 15, mantissa = bits & 7;
    const int steps = exponent == 0 ? mantissa : (8 + mantissa) << (exponent - 1);
    const float scale = bits == 0x7f ? 0 : (float)steps * 0x1p-10f;
    return scale * doubled_fp4[code_at(block + 4, 4, 8, i)];
}

/* clang-format off */
#define FORMATS(X) \
    X(q4_0, 32, 18, q4_0)       X(q4_1, 32, 20, q4_1)       X(q5_0, 32, 22, q5_0) \
    X(q5_1, 32, 24, q5_1)       X(q8_0, 32, 34, q8_0)       X(q8_1, 32, 36, q8_1) \
    X(q1_0, 128, 18, q1_0)      X(q2_0, 64, 18, q2_0)       X(q2_k, 256, 84, q2_k) \
    X(q3_k, 256, 110, q3_k)     X(q4_k, 256, 144, q4_k)     X(q5_k, 256, 176, q5_k) \
    X(q6_k, 256, 210, q6_k)     X(q8_k, 256, 292, q8_k)     X(iq4_nl, 32, 18, iq4_nl) \
    X(iq4_xs, 256, 136, iq4_xs) X(tq1_0, 256, 54, tq1_0)    X(tq2_0, 256, 66, tq2_0) \
    X(mxfp4, 32, 17, mxfp4)     X(nvfp4, 64, 36, nvfp4)     X(iq1_s, 256, 50, NULL) \
    X(iq1_m, 256, 56, NULL)     X(iq2_xxs, 256, 66, NULL)   X(iq2_xs, 256, 74, NULL) \
    X(iq2_s, 256, 82, NULL)     X(iq3_xxs, 256, 98, NULL)   X(iq3_s, 256, 110, NULL)
/* clang-format on */
#define AS_NAME(name, ...) "gguf:" #name,
#define AS_FORMAT(name, ...) {__VA_ARGS__},

const char *const gguf_format_names[] = {FORMATS(AS_NAME) NULL};
const gguf_format gguf_formats[] = {FORMATS(AS_FORMAT)};
