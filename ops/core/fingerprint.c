#include "ops/core/fingerprint.h"

#include <string.h>

/* The hash is defined by these numbers, and by the offsets and rotations below. They mean nothing
 * else. */
static const uint64_t PRIMES[] = {0xc3a5c85c97cb3127, 0xb492b66fbe98f273, 0x9ae16a3b2f90404f};

enum { CHUNK = 64, LONG_SEED = 81 };

static uint64_t bits_at(const char *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

static uint64_t word_at(const char *bytes)
{
    return bits_at(bytes, sizeof(uint64_t));
}

static uint64_t rotated(uint64_t word, unsigned by)
{
    return word >> by | word << (64 - by);
}

static uint64_t folded(uint64_t word)
{
    return word ^ word >> 47;
}

static uint64_t mixed(uint64_t u, uint64_t v, uint64_t factor)
{
    return folded((v ^ folded((u ^ v) * factor)) * factor) * factor;
}

static uint64_t of_up_to_16(const char *s, size_t size)
{
    const uint64_t factor = PRIMES[2] + 2 * size;
    if (size >= 8) {
        const uint64_t head = word_at(s) + PRIMES[2], tail = word_at(s + size - 8);
        return mixed(rotated(tail, 37) * factor + head, (rotated(head, 25) + tail) * factor,
                     factor);
    }
    if (size >= 4)
        return mixed(size + (bits_at(s, 4) << 3), bits_at(s + size - 4, 4), factor);
    if (size == 0)
        return PRIMES[2];
    const uint64_t head = bits_at(s, 1) + (bits_at(s + size / 2, 1) << 8);
    const uint64_t tail = size + (bits_at(s + size - 1, 1) << 2);
    return folded(head * PRIMES[2] ^ tail * PRIMES[0]) * PRIMES[2];
}

static uint64_t of_up_to_64(const char *s, size_t size)
{
    const char *end = s + size;
    const uint64_t factor = PRIMES[2] + 2 * size;
    const uint64_t a = word_at(s) * PRIMES[size <= 32 ? 1 : 2], b = word_at(s + 8);
    const uint64_t c = word_at(end - 8) * factor, d = word_at(end - 16) * PRIMES[2];
    const uint64_t outer = rotated(a + b, 43) + rotated(c, 30) + d;
    const uint64_t of_ends = mixed(outer, a + rotated(b + PRIMES[2], 18) + c, factor);
    if (size <= 32)
        return of_ends;
    const uint64_t e = word_at(s + 16) * factor, f = word_at(s + 24);
    const uint64_t g = (outer + word_at(end - 32)) * factor;
    const uint64_t h = (of_ends + word_at(end - 24)) * factor;
    return mixed(rotated(e + f, 43) + rotated(g, 30) + h, e + rotated(f + a, 18) + g, factor);
}

typedef struct {
    uint64_t first, second;
} word_pair;

static word_pair of_half_chunk(const char *s, uint64_t a, uint64_t b)
{
    const uint64_t head = a + word_at(s), tail = word_at(s + 24);
    const uint64_t sum = head + word_at(s + 8) + word_at(s + 16);
    return (word_pair){sum + tail, rotated(b + head + tail, 21) + rotated(sum, 44) + head};
}

typedef struct {
    uint64_t x, y, z;
    word_pair v, w;
} long_hash;

/* `weight` is 1 for all chunks but the last. */
static void absorb(long_hash *h, const char *s, uint64_t factor, uint64_t weight)
{
    const uint64_t x =
        rotated(h->x + h->y + h->v.first + word_at(s + 8), 37) * factor ^ h->w.second * weight;
    const uint64_t y = rotated(h->y + h->v.second + word_at(s + 48), 42) * factor +
                       h->v.first * weight + word_at(s + 40);
    const uint64_t z = rotated(h->z + h->w.first, 33) * factor;
    *h = (long_hash){z, y, x, of_half_chunk(s, h->v.second * factor, x + h->w.first),
                     of_half_chunk(s + CHUNK / 2, z + h->w.second, y + word_at(s + 16))};
}

static uint64_t of_long(const char *s, size_t size)
{
    long_hash h = {LONG_SEED * PRIMES[2] + word_at(s), LONG_SEED * PRIMES[1] + 113};
    h.z = folded(h.y * PRIMES[2] + 113) * PRIMES[2];
    for (size_t start = 0; start + CHUNK < size; start += CHUNK)
        absorb(&h, s + start, PRIMES[1], 1);
    const uint64_t factor = PRIMES[1] + (h.z % 256 << 1);
    h.w.first += (size - 1) % CHUNK;
    h.v.first += h.w.first;
    h.w.first += h.v.first;
    absorb(&h, s + size - CHUNK, factor, 9);
    return mixed(mixed(h.v.first, h.w.first, factor) + folded(h.y) * PRIMES[0] + h.z,
                 mixed(h.v.second, h.w.second, factor) + h.x, factor);
}

uint64_t fingerprint(byte_span text)
{
    return text.size <= 16      ? of_up_to_16(text.bytes, text.size)
           : text.size <= CHUNK ? of_up_to_64(text.bytes, text.size)
                                : of_long(text.bytes, text.size);
}
