/* The search runs on a sample of the operators; or on all of them, with as many cases of each as an
 * argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops/verify/diagnose.h"
#include "ops/verify/generate.h"
#include "ops/verify/tolerance.h"

#include "tests/unit/support/unit.h"

static uint64_t cases = 1;
static size_t stride = 9;

typedef struct {
    op_run run;
    tensor given;
    tensor_comparison *outputs;
    diagnosis diagnosis;
} inquiry;

/* Element i of the user's output is element source(i) of the right one. */
typedef size_t source_rule(size_t index, size_t count);

static size_t mirrored(size_t index, size_t count)
{
    return count - 1 - index;
}

static size_t scattered(size_t index, size_t count)
{
    return (index * index + 1) % count;
}

/* docs/datatypes.md says that no cause is sought at such a node. */
static bool has_strings_or_complex_numbers(const op_node *node)
{
    for (size_t i = 0; i < node->input_count + node->output_count; i++) {
        const tensor *t = i < node->input_count ? &node->in[i] : &node->out[i - node->input_count];
        if (t->dtype == DT_BYTES || t->dtype == DT_C64)
            return true;
    }
    return false;
}

/* False if the operator has no case with an output to spoil. */
static bool inquire(op_ctx *ctx, const op_entry *op, uint64_t index, source_rule *source,
                    inquiry *q)
{
    generated_case c;
    if (!generate_case(ctx, op, &(case_constraints){.max_elements = 300}, 0, index, &c) ||
        c.node.output_count == 0 || tensor_is_container(c.node.out) ||
        has_strings_or_complex_numbers(&c.node) ||
        (c.node.input_count > 0 && tensor_is_container(c.node.in)))
        return false;
    assert_done(ctx, run_call(ctx, op, &c.call, &q->run));
    const tensor *right = q->run.node.out;
    q->given = *right;
    assert_done(ctx, tensor_allocate(ctx, &q->given));
    for (size_t i = 0, count = tensor_count(right); i < count; i++)
        memcpy(element_at(&q->given, i), element_at(right, source(i, count)),
               dtype_size(right->dtype));
    q->outputs = ctx_zeroed(ctx, q->run.node.output_count, sizeof *q->outputs);
    const op_tolerance *tolerances = output_tolerances(ctx, &q->run.node, NULL);
    assert_done(ctx, q->outputs && tolerances &&
                         compare_tensors(ctx, tolerances, right, &q->given, &q->run, q->outputs) &&
                         diagnose(ctx, &q->run, q->outputs, &q->diagnosis));
    return true;
}

static void a_mirrored_output_of_any_operator_is_explained(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    int unexplained = 0, explained = 0;
    for (size_t i = 0; i < registry_size() * cases; i += stride) {
        arena_mark before = ctx->arena->top;
        inquiry q;
        if (inquire(ctx, registry_at(i / cases), i % cases, mirrored, &q) &&
            q.outputs->mismatches > 0) {
            if (q.diagnosis.causes.count + q.diagnosis.also_fit.count > 0)
                explained++;
            else
                unexplained += printf("%s, case %d\n", q.run.op->name, (int)(i % cases)) > 0;
        }
        arena_rewind(ctx->arena, before);
    }
    assert_int_equal(unexplained, 0);
    assert_true(explained > 0);
}

/* With no cause to find, every hypothesis and many pairs are tried. */
static void the_whole_search_ends_on_any_operator(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    for (size_t i = 0; i < registry_size() * cases; i += 2 * stride - 1) {
        arena_mark before = ctx->arena->top;
        inquiry q;
        if (inquire(ctx, registry_at(i / cases), i % cases, scattered, &q) &&
            q.outputs->mismatches > 0)
            assert_true(q.diagnosis.tried[KIND_STORAGE] > 0);
        arena_rewind(ctx->arena, before);
    }
}

int main(int argc, char **argv)
{
    cases = argc > 1 ? strtoull(argv[1], NULL, 10) : cases;
    stride = argc > 1 ? 1 : stride;
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(a_mirrored_output_of_any_operator_is_explained),
        REQUEST_TEST(the_whole_search_ends_on_any_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
