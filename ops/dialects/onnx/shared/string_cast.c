#include "ops/dialects/onnx/shared/string_cast.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "ops/core/span.h"
#include "ops/families/layout.h"
#include "ops/kernels/nan.h"

static phrase number_as_text(const tensor *t, size_t index)
{
    const double real = tensor_real(t, index);
    phrase p = {0};
    if (t->dtype == DT_U64)
        phrase_add(&p, "%" PRIu64, element_bits(t->dtype, t->data, index));
    else if (!dtype_is_float(t->dtype))
        phrase_add(&p, "%" PRId64, tensor_integer(t, index));
    else if (isfinite(real))
        phrase_add(&p, "%.8g", real);
    else
        phrase_add(&p, "%s", isnan(real) ? "NaN" : real > 0 ? "INF" : "-INF");
    return p;
}

static bool write_numbers(op_ctx *ctx, const op_node *node, const void *state)
{
    for (size_t i = 0, count = tensor_count(node->out); i < count; i++) {
        const phrase text = number_as_text(node->in, i);
        if (!element_set_string(ctx, node->out->data, i, span_of(text.text)) ||
            !ctx_check_time(ctx))
            return false;
    }
    return true;
}

/* Reads the number that `text` starts with, as C does. */
static bool store_number(const char *text, const tensor *out, size_t index)
{
    char *end;
    errno = 0;
    if (dtype_is_float(out->dtype)) {
        const double real = settled_f64(strtod(text, &end));
        const float single = (float)real;
        element_set_real(out->dtype, out->data, index, out->dtype == DT_F64 ? real : single);
    } else {
        const uint64_t bits = dtype_is_signed_integer(out->dtype)
                                  ? (uint64_t)strtoll(text, &end, 10)
                                  : strtoull(text, &end, 10);
        element_set_bits(out->dtype, out->data, index, out->dtype == DT_BOOL ? bits != 0 : bits);
    }
    return end != text && errno != ERANGE;
}

static bool read_numbers(op_ctx *ctx, const op_node *node, const void *state)
{
    for (size_t i = 0, count = tensor_count(node->out); i < count && ctx_check_time(ctx); i++) {
        const byte_span text = tensor_string(node->in, i);
        if (!store_number(text.bytes, node->out, i))
            return fail_data(ctx, node->in,
                             "string %zu is %s; give a number within the range of 64 bits", i,
                             quoted_span(text.bytes, text.size).text);
    }
    return ctx_check_time(ctx);
}

bool string_cast_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype from = node->in[0].dtype, to = node->out[0].dtype;
    if (from == to)
        return prepare_plain_copy(ctx, node, plan);
    if (dtype_in(from, ON_NARROW) || dtype_in(to, ON_NARROW))
        return fail_key(
            ctx, ERR_UNSUPPORTED, node->in[0].path, "datatype",
            "opserve lacks casts between strings and narrow datatypes; go through FP32");
    plan->execute = to == DT_BYTES ? write_numbers : read_numbers;
    return true;
}

void draft_numerals(op_draft *draft, tensor *t)
{
    static const char *const numerals[] = {"7", "-3", "100.5", " 1e-3", "300", "0", "+12 m"};
    if (!tensor_allocate(draft->ctx, t))
        return;
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        element_set_string(draft->ctx, t->data, i,
                           span_of(numerals[rng_next(draft->rng) % COUNT_OF(numerals)]));
}
