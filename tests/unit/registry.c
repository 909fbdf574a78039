/* What must hold for every operator. An argument such as "onnx.Conv" narrows it to those names. */
#include <stdio.h>
#include <string.h>

#include "ops/core/byte_string.h"
#include "ops/families/in_place.h"
#include "ops/verify/generate.h"
#include "ops/verify/match.h"

#include "ops/runtime/arithmetics.h"
#include "tests/unit/support/unit.h"

enum { CASES = 40 };

static const char *name_prefix = "";

typedef void case_check(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index);

static bool is_selected(const op_entry *op)
{
    return strncmp(op->name, name_prefix, strlen(name_prefix)) == 0;
}

static void check_cases(op_ctx *ctx, const op_entry *op, op_arithmetic arithmetic,
                        case_check *check)
{
    for (uint64_t n = 0; n < CASES; n++) {
        arena_mark before = ctx->arena->top;
        case_constraints wanted = {.arithmetic = arithmetic, .max_size = n % 8 == 0 ? 70 : 0};
        if (arithmetic.is_custom)
            wanted.arithmetic.rounding = (rounding_mode)(n % ROUND_COUNT);
        generated_case c;
        assert_done(ctx, generate_case(ctx, op, &wanted, 1, n, &c));
        check(ctx, op, &c, n);
        arena_rewind(ctx->arena, before);
    }
}

static void for_generated_cases(op_ctx *ctx, case_check *check)
{
    for (size_t i = 0; i < registry_size(); i++) {
        const op_entry *op = registry_at(i);
        for (size_t k = 0; k < arithmetic_count() && is_selected(op); k++) {
            const arithmetic_def *base = arithmetic_at(k);
            if (!op_has_arithmetic(op, base))
                continue;
            check_cases(ctx, op, (op_arithmetic){base}, check);
            if (registry_default(op)->rescales)
                check_cases(ctx, op, (op_arithmetic){base, .is_custom = true}, check);
        }
    }
}

static void assert_isas_give(op_ctx *ctx, const op_entry *op, const op_call *call,
                             const op_node *wanted, uint64_t index)
{
    for (isa set = 0; set < ISA_COUNT; set++) {
        if (!isa_is_available(set))
            continue;
        op_ctx other = *ctx;
        other.isa = set;
        other.team = three_threads();
        op_node node;
        assert_done(&other, node_run(&other, op, call, &node));
        for (size_t i = 0; i < node.output_count; i++)
            if (!have_same_elements(&wanted->out[i], &node.out[i]))
                fail_msg("%s, %s, seed 1, case %d: %s differs", op->name,
                         arithmetic_name(&call->arithmetic), (int)index, isa_name(set));
    }
}

static void check_isas(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    assert_isas_give(ctx, op, &c->call, &c->node, index);
}

static void every_isa_gives_the_same_bits(void **state)
{
    for (isa set = 0; set < ISA_COUNT; set++)
        if (!isa_is_available(set))
            printf("Not run on this machine: %s\n", isa_name(set));
    for_generated_cases(&((api_ctx *)*state)->op, check_isas);
}

/* A float's bits for +infinity, and the one bit more that makes the plain, quiet NaN. */
typedef struct {
    uint64_t infinity, quiet_bit;
} special_bits;

static special_bits specials_of(dtype type)
{
    uint64_t infinity = 0, nan = 0;
    element_set_real(type, &infinity, 0, INFINITY);
    element_set_real(type, &nan, 0, NAN);
    return (special_bits){infinity, nan ^ infinity};
}

/* Makes one in `rarity` elements a signalling NaN, and as many an infinity or a zero. */
static void spoil(rng *r, tensor *t, uint64_t rarity)
{
    special_bits special = specials_of(t->dtype);
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        uint64_t sign = rng_next(r) << (8 * dtype_size(t->dtype) - 1);
        uint64_t payload = rng_next(r) % special.quiet_bit | 1;
        if (rng_one_in(r, rarity))
            element_set_bits(t->dtype, t->data, i, sign | special.infinity | payload);
        else if (rng_one_in(r, rarity))
            element_set_bits(t->dtype, t->data, i,
                             sign | (rng_one_in(r, 3) ? 0 : special.infinity));
    }
}

/* These convert an element or change its sign, so a NaN's payload passes through them. */
static bool keeps_payloads(const op_node *node)
{
    const char *meaning = node->def->meaning;
    if (strcmp(meaning, "dequantize") == 0)
        return node->in[0].dtype == DT_F16;
    return strcmp(meaning, "cast") == 0 || strcmp(meaning, "neg") == 0 ||
           strcmp(meaning, "abs") == 0;
}

static size_t settled_nans;

/* Arithmetic makes a NaN quiet. So one that still signals was only copied, and any other must be
 * the plain NaN. That holds a CPU to the others' bits without running them side by side. A 16-bit
 * NaN that is picked through FP32 turns quiet too, so there a payload proves nothing. */
static void assert_nans_are_settled(const op_node *node, const tensor *out, uint64_t index)
{
    special_bits special = specials_of(out->dtype);
    for (size_t i = 0, count = tensor_count(out); i < count; i++) {
        uint64_t bits = element_bits(out->dtype, out->data, i);
        bool may_be_picked = dtype_size(out->dtype) == 2 && bits % special.quiet_bit != 0;
        if (!isnan(tensor_real(out, i)) || !(bits & special.quiet_bit) || may_be_picked)
            continue;
        settled_nans++;
        if (bits != (special.infinity | special.quiet_bit))
            fail_msg("%s, %s, seed 1, case %d: %s holds the NaN %#llx; see ops/kernels/nan.h",
                     node->name, arithmetic_name(&node->arithmetic), (int)index, out->name,
                     (unsigned long long)bits);
    }
}

static void check_nans(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    rng r = {index};
    op_call call = c->call;
    call.inputs = ctx_copy(ctx, call.inputs, call.input_count * sizeof(tensor));
    bool is_spoilt = false;
    for (tensor *in = call.inputs; in < call.inputs + call.input_count; in++) {
        if (!dtype_in(in->dtype, ON_FLOATS))
            continue;
        in->data = ctx_copy(ctx, in->data, tensor_bytes(in));
        spoil(&r, in, index % 3 == 0 ? 3 : 20);
        is_spoilt = true;
    }
    op_ctx own = *ctx;
    op_node node;
    if (!is_spoilt || !node_run(&own, op, &call, &node))
        return;
    for (const tensor *out = node.out; out < node.out + node.output_count; out++)
        if (dtype_in(out->dtype, ON_FLOATS) && !keeps_payloads(&node))
            assert_nans_are_settled(&node, out, index);
    assert_isas_give(ctx, op, &call, &node, index);
}

static void nans_have_the_same_bits_everywhere(void **state)
{
    for_generated_cases(&((api_ctx *)*state)->op, check_nans);
    assert_true(settled_nans > 0 || *name_prefix);
}

static size_t overwritten;

static void check_in_place(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    op_call call = c->call;
    call.inputs = ctx_copy(ctx, call.inputs, call.input_count * sizeof(tensor));
    for (tensor *in = call.inputs; in < call.inputs + call.input_count; in++)
        in->data = in->data ? ctx_copy(ctx, in->data, tensor_bytes(in)) : NULL;
    op_node node;
    op_plan plan;
    assert_done(ctx, node_infer(ctx, op, &call, &node) && node_prepare(ctx, &node, &plan));
    if (!(node.out->data = overwritable_input(&node, &plan)))
        return;
    overwritten++;
    assert_done(ctx, node_execute(ctx, &node, &plan));
    if (next_mismatch(&(op_tolerance){0}, c->node.out, node.out, 0) != tensor_count(node.out))
        fail_msg("%s, seed 1, case %d differs in place", op->name, (int)index);
}

static void overwriting_an_input_changes_nothing(void **state)
{
    for_generated_cases(&((api_ctx *)*state)->op, check_in_place);
    assert_true(overwritten > 0 || *name_prefix);
}

static void check_trace(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    const tensor *out = &c->node.out[0];
    op_plan plan;
    assert_done(ctx, node_prepare(ctx, &c->node, &plan));
    if (!plan.trace && tensor_is_quantized(out))
        fail_msg("%s is quantized, but has no trace", op->name);
    for (size_t at = 0; plan.trace && at < tensor_count(out); at += 1 + tensor_count(out) / 7) {
        op_trace trace = {ctx};
        plan.trace(&c->node, plan.state, at, &trace);
        double last = -0.123;
        for (const trace_step *step = trace.first; step; step = step->next)
            last = step->is_constant ? last : tensor_real(&step->value, 0);
        double wanted = tensor_real(out, at);
        if (last != wanted && (last == last || wanted == wanted))
            fail_msg("%s, %s, seed 1, case %d: the trace of element %zu ends in %g, not %g",
                     op->name, arithmetic_name(&c->call.arithmetic), (int)index, at, last, wanted);
    }
}

static void every_trace_ends_in_the_result(void **state)
{
    for_generated_cases(&((api_ctx *)*state)->op, check_trace);
}

static void assert_compatible(const op_entry *op, uint64_t index, const shape *vague,
                              const shape *real)
{
    bool fits = vague->rank == RANK_UNKNOWN || vague->rank == real->rank;
    for (int axis = 0; fits && axis < vague->rank; axis++)
        fits = vague->dims[axis] == SIZE_UNKNOWN || vague->dims[axis] == real->dims[axis];
    if (!fits)
        fail_msg("%s, seed 1, case %d: inferred %s, but it gives %s", op->name, (int)index,
                 shape_phrase(vague).text, shape_phrase(real).text);
}

static void check_unknowns(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    rng r = {index};
    op_call call = c->call;
    call.inputs = ctx_copy(ctx, call.inputs, call.input_count * sizeof(tensor));
    for (tensor *in = call.inputs; in < call.inputs + call.input_count; in++) {
        if (rng_one_in(&r, 3) || !tensor_is_present(in))
            continue;
        in->data = NULL;
        for (int axis = 0; axis < in->shape.rank; axis++)
            in->shape.dims[axis] = rng_one_in(&r, 3) ? SIZE_UNKNOWN : in->shape.dims[axis];
        in->shape.rank = rng_one_in(&r, 6) ? RANK_UNKNOWN : in->shape.rank;
    }
    op_node node;
    assert_done(ctx, node_infer(ctx, op, &call, &node));
    for (size_t i = 0; i < node.output_count && i < c->node.output_count; i++)
        assert_compatible(op, index, &node.out[i].shape, &c->node.out[i].shape);
}

static void inference_with_unknowns_agrees_with_the_result(void **state)
{
    for_generated_cases(&((api_ctx *)*state)->op, check_unknowns);
}

static void check_empty(op_ctx *ctx, const op_entry *op, const generated_case *c, uint64_t index)
{
    rng r = {index};
    op_call call = c->call;
    call.inputs = ctx_copy(ctx, call.inputs, call.input_count * sizeof(tensor));
    int64_t emptied = rng_between(&r, 1, 5);
    for (tensor *in = call.inputs; in < call.inputs + call.input_count; in++)
        for (int axis = 0; axis < in->shape.rank; axis++)
            in->shape.dims[axis] = in->shape.dims[axis] == emptied ? 0 : in->shape.dims[axis];
    op_ctx own = *ctx;
    own.error.code = ERR_NONE;
    op_node node;
    bool ran = node_run(&own, op, &call, &node);
    assert_true(ran ? shape_is_known(&node.out[0].shape) : own.error.code != ERR_NONE);
}

static void empty_tensors_run_or_are_refused(void **state)
{
    for_generated_cases(&((api_ctx *)*state)->op, check_empty);
}

static void every_operator_is_described_and_has_an_example(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    for (size_t i = 0; i < registry_size(); i++) {
        const op_entry *op = registry_at(i);
        if (!is_selected(op))
            continue;
        for (const op_def *def = op->versions; def->name; def++)
            if (!def->summary || !def->verified || !def->meaning)
                fail_msg("%s lacks summary, verified or meaning", op->name);
        assert_ptr_equal(registry_find(ctx, op->name), op);
        generated_case c;
        assert_done(ctx, generate_case(ctx, op, &(case_constraints){.is_example = true}, 1, 0, &c));
    }
}

/* The generator passes over a draft that is refused, which would hide a datatype that never runs.
 */
static void every_accepted_datatype_runs(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    size_t failures = 0;
    for (size_t i = 0; i < registry_size(); i++) {
        const op_entry *op = registry_at(i);
        const op_def *def = registry_default(op);
        /* These two refuse integers, with the reason. */
        const bool is_exempt = strstr(op->name, "onnx.ReduceLogSum") != NULL;
        if (!is_selected(op) || is_exempt || !def->inputs || !def->inputs->name)
            continue;
        const dtype_set types = def->types[def->inputs->type].accepted & ON_ALL;
        for (dtype type = 0; type < DT_COUNT; type++) {
            const arena_mark before = ctx->arena->top;
            const case_constraints wanted = {.dtypes = DT_BIT(type)};
            generated_case c;
            if (dtype_in(type, types) && !generate_case(ctx, op, &wanted, 1, 0, &c)) {
                print_error("%s, %s: %s\n", op->name, dtype_name(type), ctx->error.message);
                failures++;
            }
            arena_rewind(ctx->arena, before);
        }
    }
    assert_int_equal(failures, 0);
}

int main(int argc, char **argv)
{
    name_prefix = argc > 1 ? argv[1] : "";
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(every_operator_is_described_and_has_an_example),
        REQUEST_TEST(every_accepted_datatype_runs),
        REQUEST_TEST(every_isa_gives_the_same_bits),
        REQUEST_TEST(nans_have_the_same_bits_everywhere),
        REQUEST_TEST(overwriting_an_input_changes_nothing),
        REQUEST_TEST(every_trace_ends_in_the_result),
        REQUEST_TEST(inference_with_unknowns_agrees_with_the_result),
        REQUEST_TEST(empty_tensors_run_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
