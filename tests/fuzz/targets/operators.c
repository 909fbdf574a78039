/* Any operator. The input picks one, seeds a valid case for it, and then spells out changes that
 * make the case extreme. The case goes in as JSON, so whatever this finds, a client can send. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/case/write.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/generate.h"
#include "tests/fuzz/support/fuzz.h"

enum { MAX_CHANGES = 6, MAX_ELEMENTS = 2048, MAX_LIST = 2 * MAX_RANK + 1 };

typedef struct {
    op_ctx *ctx;
    const uint8_t *at, *end;
} choices;

static size_t choose(choices *c, size_t count)
{
    return c->at < c->end && count > 0 ? *c->at++ % count : 0;
}

static int64_t choose_integer(choices *c)
{
    static const int64_t edges[] = {127,       128,        255,           256,       32767,
                                    65536,     INT32_MAX,  1LL << 31,     1LL << 32, 1LL << 62,
                                    INT64_MAX, -129,       -32769,        INT32_MIN, INT64_MIN,
                                    1 << 30,   -(1 << 30), INT64_MAX - 1, -INT64_MAX};
    return choose(c, 2) ? edges[choose(c, COUNT_OF(edges))] : (int64_t)choose(c, 44) - 9;
}

static double choose_real(choices *c)
{
    static const double edges[] = {0, -0.0, -1, FLT_MAX, -FLT_MAX, 1e-45, INFINITY, -INFINITY, NAN};
    if (choose(c, 4) == 0)
        return edges[choose(c, COUNT_OF(edges))];
    double fraction = 1 + (double)choose(c, 256) / 256;
    return ldexp(fraction, (int)choose(c, 256) - 128);
}

/* Repeats the old bytes. A tensor that has grown too large goes without, which suits `shapes`. */
static void refill(op_ctx *ctx, tensor *t, const tensor *old)
{
    t->data = NULL;
    if (!shape_is_known(&t->shape) || tensor_count(t) > MAX_ELEMENTS)
        return;
    size_t size = tensor_bytes(t), old_size = old->data ? tensor_bytes(old) : 0;
    uint8_t *bytes = t->data = ctx_zeroed(ctx, size, 1);
    for (size_t i = 0; i < size && old_size > 0; i++)
        bytes[i] = ((uint8_t *)old->data)[i % old_size] & (t->dtype == DT_BOOL ? 1 : 255);
}

static void change_shape(choices *c, shape *s)
{
    if (s->rank <= 0 || choose(c, 3) == 0) {
        int rank = (int)choose(c, MAX_RANK + 2) - 1;
        for (int axis = s->rank > 0 ? s->rank : 0; axis < rank; axis++)
            s->dims[axis] = 1;
        s->rank = rank;
    } else {
        int64_t size = choose_integer(c);
        s->dims[choose(c, (size_t)s->rank)] = size < SIZE_UNKNOWN ? 0 : size;
    }
}

static void change_element(choices *c, tensor *t)
{
    if (!t->data || tensor_count(t) == 0 || t->dtype == DT_BOOL)
        return;
    size_t index = choose(c, tensor_count(t));
    if (dtype_in(t->dtype, ON_FLOATS))
        element_set_real(t->dtype, t->data, index, choose_real(c));
    else
        element_set_bits(t->dtype, t->data, index, (uint64_t)choose_integer(c));
}

static void change_quantization(choices *c, quantization *q)
{
    if (q->count == 0)
        *q = (quantization){1, .scales = ctx_copy(c->ctx, &(double){1}, sizeof(double)),
                            .zero_points = ctx_zeroed(c->ctx, 1, sizeof(int64_t))};
    size_t channel = choose(c, q->count), kind = choose(c, 8);
    double *scales = ctx_copy(c->ctx, q->scales, q->count * sizeof *scales);
    int64_t *zero_points = ctx_copy(c->ctx, q->zero_points, q->count * sizeof *zero_points);
    q->scales = scales;
    q->zero_points = zero_points;
    if (kind == 0) {
        q->per_channel = true;
        q->axis = (int)choose(c, MAX_RANK);
    } else if (kind < 3) {
        zero_points[channel] = choose_integer(c);
    } else {
        scales[channel] = choose_real(c);
    }
}

static void change_tensor(choices *c, tensor *t)
{
    /* No request can change a container's words or a string's pointer, or give other bytes such a
     * datatype. */
    if (!tensor_is_present(t) || tensor_is_container(t) || t->dtype == DT_BYTES)
        return;
    const tensor old = *t;
    size_t kind = choose(c, 8);
    if (kind < 2)
        change_quantization(c, &t->quant);
    else if (kind < 5)
        change_shape(c, &t->shape);
    else if (kind == 5)
        t->dtype = (dtype)(1 + choose(c, DT_SEQUENCE - 1));
    t->bounds = NULL;
    refill(c->ctx, t, &old);
    if (kind > 5)
        change_element(c, t);
}

/* Keeps the inputs alike, as most operators require. */
static void change_all_inputs(choices *c, op_node *node, size_t count)
{
    choices start = *c;
    for (size_t i = 0; i < count; i++) {
        *c = start;
        change_tensor(c, &node->in[i]);
    }
}

static void change_list(choices *c, attr_value *value)
{
    int64_t *values = ctx_zeroed(c->ctx, MAX_LIST, sizeof *values);
    size_t count = value->kind == VALUE_INTS ? value->ints.count : 0;
    for (size_t i = 0; i < MAX_LIST; i++)
        values[i] = i < count ? value->ints.values[i] : 1;
    if (count == 0 || count > MAX_LIST || choose(c, 4) == 0)
        count = choose(c, MAX_LIST + 1);
    size_t index = choose(c, count);
    values[index] = choose_integer(c);
    *value = (attr_value){value->name, VALUE_INTS, .ints = {count, values}};
}

static void change_attribute(choices *c, const attr_def *defs, op_call *call)
{
    size_t count = 0;
    while (defs && defs[count].name)
        count++;
    if (count == 0)
        return;
    const attr_def *def = &defs[choose(c, count)];
    attr_value value = {def->name, VALUE_INT};
    for (size_t i = 0; i < call->attr_count; i++)
        if (strcmp(call->attrs[i].name, def->name) == 0)
            value = call->attrs[i];
    if (def->type == ATTR_INTS)
        change_list(c, &value);
    else if (def->type == ATTR_INT)
        value = (attr_value){def->name, VALUE_INT, .integer = choose_integer(c)};
    else if (def->type == ATTR_BOOL || def->type == ATTR_ENUM)
        value = (attr_value){def->name, VALUE_INT, .integer = (int64_t)choose(c, 6)};
    else
        value = (attr_value){def->name, VALUE_REAL, .real = choose_real(c)};
    /* Of two with one name, the later is written. */
    attr_value *attrs = ctx_alloc(c->ctx, call->attr_count + 1, sizeof *attrs);
    for (size_t i = 0; i < call->attr_count; i++)
        attrs[i] = call->attrs[i];
    attrs[call->attr_count++] = value;
    call->attrs = attrs;
}

static void change_arithmetic(choices *c, op_arithmetic *arithmetic)
{
    *arithmetic = (op_arithmetic){arithmetic_at(choose(c, arithmetic_count()))};
    arithmetic->is_custom = choose(c, 2);
    arithmetic->rounding = (rounding_mode)(1 + choose(c, ROUND_COUNT - 1));
    arithmetic->precision = (ratio_precision)choose(c, RATIO_COUNT);
    arithmetic->multiplier_bits = (int)choose(c, 33);
}

static void change(choices *c, op_call *call, op_node *node)
{
    size_t kind = choose(c, 16);
    if (kind < 5 && call->input_count > 0)
        change_tensor(c, &node->in[choose(c, call->input_count)]);
    else if (kind < 7)
        change_all_inputs(c, node, call->input_count);
    else if (kind < 9)
        change_tensor(c, &node->out[choose(c, node->output_count)]);
    else if (kind < 13)
        change_attribute(c, node->def->attrs, call);
    else if (kind < 15)
        change_arithmetic(c, &node->arithmetic);
    else if (node->opset > 0 && choose(c, 2))
        node->opset = 1 + (int)choose(c, 32);
    else if (call->input_count > 0)
        node->in[choose(c, call->input_count)] = (tensor){0};
}

static void post(choices *c, const char *path, const generated_case *generated)
{
    api_reply reply = {c->ctx};
    /* Writing a tolerance by terms would run the node, which nothing has checked since it changed.
     */
    op_node node = generated->node;
    node.tolerance.by_terms = false;
    reply.root = case_json(&reply, &generated->call, &node);
    if (generated->node.tolerance.by_terms)
        json_object_set_new(json_object_get(reply.root, "tolerance"), "by_terms", json_true());
    if (strstr(path, "trace"))
        json_object_set_new(reply.root, "index", json_integer((json_int_t)choose(c, 8)));
    byte_chain out = {c->ctx};
    const char *text = reply_write(&reply, false, &out, NULL) ? chain_join(&out) : NULL;
    if (!text)
        return;
    if (getenv("FUZZ_SHOW"))
        fprintf(stderr, "POST %s\n%s\n", path, text);
    fuzz_serve(&(fuzz_request){"POST", path, .body = {text, out.size},
                               .compares_isas = strstr(path, "run") != NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, SIZE_MAX);
    api_begin(&api, fuzz_env(), &memory);
    choices c = {&api.op, data, data + size};
    size_t index = choose(&c, 256);
    index += 256 * choose(&c, 256);
    size_t verb = choose(&c, 16), seed = choose(&c, 256);
    generated_case generated;
    if (generate_case(&api.op, registry_at(index % registry_size()),
                      &(case_constraints){.max_size = 4}, seed, 0, &generated)) {
        for (int i = 0; i < MAX_CHANGES && c.at < c.end; i++)
            change(&c, &generated.call, &generated.node);
        /* The verbs that run a case many times get fewer turns. */
        post(&c, fuzz_verb_path((uint8_t)(verb < 5 ? verb : verb < 8)), &generated);
    }
    arena_release(&memory);
    return 0;
}
