#include "ops/dialects/tflite/shared/complex.h"

#include <complex.h>
#include <string.h>

#include "ops/families/layout.h"

static void real_parts(const row *r)
{
    for (size_t i = 0; i < r->count; i++)
        ((float *)r->out)[i] = ((const complex64 *)r->in[0])[i].re;
}

static void imaginary_parts(const row *r)
{
    for (size_t i = 0; i < r->count; i++)
        ((float *)r->out)[i] = ((const complex64 *)r->in[0])[i].im;
}

/* As hypotf: in FP64, and infinite if either part is, even beside a NaN. */
static void moduli(const row *r)
{
    for (size_t i = 0; i < r->count; i++) {
        const complex64 x = ((const complex64 *)r->in[0])[i];
        const float modulus = (float)sqrt((double)x.re * x.re + (double)x.im * x.im);
        ((float *)r->out)[i] = isinf(x.re) || isinf(x.im) ? INFINITY : settled_f32(modulus);
    }
}

bool prepare_part_of_complex(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static row_fn *const rows[] = {
        [REAL_PART] = real_parts, [IMAGINARY_PART] = imaginary_parts, [MODULUS] = moduli};
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.row = rows[node->def->variant]});
}

/* C's own product may fuse, so it serves only to recover the infinities that two NaNs hide. */
static complex64 product_of(complex64 a, complex64 b)
{
    const complex64 plain = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    if (!isnan(plain.re) || !isnan(plain.im))
        return plain;
    float complex factors[2];
    memcpy(factors, (complex64[]){a, b}, sizeof factors);
    const float complex recovered = factors[0] * factors[1];
    return (complex64){crealf(recovered), cimagf(recovered)};
}

static void products(const row *r)
{
    const complex64 *first = r->in[0], *second = r->in[1];
    for (size_t i = 0; i < r->count; i++) {
        const complex64 product = product_of(first[i], second[i]);
        ((complex64 *)r->out)[i] = (complex64){settled_f32(product.re), settled_f32(product.im)};
    }
}

bool complex_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.row = products});
}

static void with_zero_imaginary_parts(const row *r)
{
    for (size_t i = 0; i < r->count; i++)
        ((complex64 *)r->out)[i] = (complex64){((const float *)r->in[0])[i], 0};
}

/* `node` as if its input were `reals`, which has that input's shape and no values yet. */
static op_node on_real_parts(const op_node *node, tensor *reals)
{
    *reals = (tensor){.name = node->in->name, .dtype = DT_F32, .shape = node->in->shape};
    op_node changed = *node;
    changed.in = reals;
    return changed;
}

static bool cast_real_parts(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *cast = state;
    tensor reals;
    const op_node changed = on_real_parts(node, &reals);
    if (!tensor_allocate(ctx, &reals))
        return false;
    real_parts(&(row){tensor_count(&reals), {node->in->data}, reals.data});
    return cast->execute(ctx, &changed, cast->state);
}

bool complex_cast_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                       bool (*of_reals)(op_ctx *ctx, const op_node *node, op_plan *plan))
{
    if (node->in->dtype == node->out->dtype)
        return prepare_plain_copy(ctx, node, plan);
    if (node->out->dtype == DT_C64)
        return elementwise_plan(ctx, node, plan,
                                &(elementwise_spec){.row = with_zero_imaginary_parts,
                                                    .operands = {{node->in, .lane = DT_F32}}});
    tensor reals;
    const op_node changed = on_real_parts(node, &reals);
    op_plan *cast = ctx_alloc(ctx, 1, sizeof *cast);
    *plan = (op_plan){cast, cast_real_parts};
    return cast && of_reals(ctx, &changed, cast);
}
