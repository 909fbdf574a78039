/* A device's arithmetic, operator by operator. See docs/profiles.md. */
#pragma once

#include "ops/runtime/registry.h"

enum { KIND_OPERANDS = 2 };

/* What a device picks a kernel by. */
typedef struct {
    const op_entry *op;
    /* Of its first inputs that are no axes, shapes or scales. DT_NONE past the last of those. */
    dtype operands[KIND_OPERANDS];
    bool is_per_channel; /* one of those has several scales */
} node_kind;

node_kind kind_of_call(const op_entry *op, const op_call *call);
bool kinds_equal(const node_kind *a, const node_kind *b);

/* "tflite.CONV_2D on INT8 and INT8 per channel" */
phrase kind_phrase(const node_kind *kind);

typedef struct {
    float scale;
    int32_t zero_point;
} code_meaning;

/* What the table of an 8-bit function depends on. */
typedef struct {
    code_meaning input, output;
    attr_value *attrs;
    size_t attr_count;
} table_setting;

/* False unless the call's first input and first output have one scale each. */
bool setting_of_call(const op_call *call, table_setting *setting);

typedef struct {
    node_kind kind;               /* an operand that is DT_NONE stands for any */
    bool takes_any_scales;        /* whatever kind.is_per_channel says */
    const table_setting *setting; /* NULL for any */
    op_arithmetic arithmetic;
    bool is_inexact; /* it was only the nearest to the device's results */
} profile_rule;

typedef struct {
    profile_rule *rules;
    size_t rule_count;
    const arithmetic_def *base; /* for the nodes that no rule covers */
} device_profile;

/* The first of the rules that covers the call, or NULL. */
const profile_rule *find_rule(op_ctx *ctx, const profile_rule *rules, size_t count,
                              const op_entry *op, const op_call *call);
