#include "ops/verify/similarity.h"

#include <math.h>

void similarity_add(similarity *s, double reference, double given)
{
    if (!isfinite(reference) || !isfinite(given))
        return;
    s->reference += reference * reference;
    s->given += given * given;
    s->product += reference * given;
    s->error += (given - reference) * (given - reference);
}

typedef struct {
    int64_t own_squares, their_squares, products;
} byte_sums;

/* Up to this many terms fit 32 bits, and a constant count lets the compiler use vectors. */
enum { BYTES_AT_ONCE = 1024 };

/* With its sign flipped, an INT8 code is 128 more, and reads as a byte. `zero` counts likewise. */
static inline void add_bytes(byte_sums *sums, const uint8_t *ours, const uint8_t *theirs,
                             size_t count, uint8_t flip, int16_t zero)
{
    int32_t own_squares = 0, their_squares = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        const int16_t a = (int16_t)((uint8_t)(ours[i] ^ flip) - zero);
        const int16_t b = (int16_t)((uint8_t)(theirs[i] ^ flip) - zero);
        own_squares += a * a;
        their_squares += b * b;
        products += a * b;
    }
    sums->own_squares += own_squares;
    sums->their_squares += their_squares;
    sums->products += products;
}

/* Whole numbers add up exactly, so this gives what the general loop would. */
static similarity similarity_of_bytes(const tensor *reference, const tensor *given, int zero)
{
    const uint8_t flip = reference->dtype == DT_I8 ? 0x80 : 0;
    const uint8_t *ours = reference->data, *theirs = given->data;
    const size_t count = tensor_count(reference), rest = count % BYTES_AT_ONCE;
    byte_sums s = {0};
    add_bytes(&s, ours, theirs, rest, flip, (int16_t)(zero + flip));
    for (size_t at = rest; at < count; at += BYTES_AT_ONCE)
        add_bytes(&s, ours + at, theirs + at, BYTES_AT_ONCE, flip, (int16_t)(zero + flip));
    return (similarity){.reference = (double)s.own_squares,
                        .given = (double)s.their_squares,
                        .product = (double)s.products,
                        .error = (double)(s.own_squares + s.their_squares - 2 * s.products)};
}

similarity similarity_of(const tensor *reference, const tensor *given, double zero)
{
    if (dtype_in(reference->dtype, ON_I8 | ON_U8) && given->dtype == reference->dtype &&
        fabs(zero) <= UINT8_MAX && zero == rint(zero))
        return similarity_of_bytes(reference, given, (int)zero);
    similarity s = {0};
    for (size_t i = 0, count = tensor_count(reference); i < count; i++)
        similarity_add(&s, tensor_real(reference, i) - zero, tensor_real(given, i) - zero);
    return s;
}

double sqnr_db(const similarity *s)
{
    return s->error == 0 ? INFINITY : 10 * log10(s->reference / s->error);
}

double cosine_similarity(const similarity *s)
{
    if (s->error == 0)
        return 1;
    double lengths = sqrt(s->reference) * sqrt(s->given);
    return lengths == 0 ? 0 : fmax(-1, fmin(1, s->product / lengths));
}
