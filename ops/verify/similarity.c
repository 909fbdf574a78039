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

/* Whole numbers add up exactly, so this gives what the general loop would. */
static similarity similarity_of_bytes(const tensor *reference, const tensor *given, int zero)
{
    /* With its sign flipped, an INT8 code is 128 more, and reads as a byte. */
    const int flip = reference->dtype == DT_I8 ? 0x80 : 0;
    const uint8_t *ours = reference->data, *theirs = given->data;
    int64_t own_squares = 0, their_squares = 0, products = 0;
    for (size_t i = 0, count = tensor_count(reference); i < count; i++) {
        const int64_t a = (ours[i] ^ flip) - flip - zero, b = (theirs[i] ^ flip) - flip - zero;
        own_squares += a * a;
        their_squares += b * b;
        products += a * b;
    }
    return (similarity){.reference = (double)own_squares,
                        .given = (double)their_squares,
                        .product = (double)products,
                        .error = (double)(own_squares + their_squares - 2 * products)};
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
