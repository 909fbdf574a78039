/* Finds, by name, the entry of a case's inputs or outputs that a part is about, or adds it. */
#pragma once

#include "api/case/file.h"
#include "ops/core/schema.h"

typedef struct tensor_slot {
    json_t *entry;
    bool is_output;
    size_t index;
    bool is_filled; /* from `source` */
    tensor_source source;
    struct tensor_slot *next;
} tensor_slot;

typedef struct {
    op_ctx *ctx;
    json_t *lists[2];   /* the inputs, then the outputs */
    const op_def *def;  /* NULL for a model, where any new name is an input's */
    json_t *by_name;    /* the case's own names, to their places */
    json_t *by_place;   /* to the slots */
    tensor_slot *slots; /* all that were asked for */
} case_slots;

/* Gives `root` the lists that it lacks. */
bool slots_start(op_ctx *ctx, json_t *root, const op_def *def, case_slots *slots);

bool slots_know(const case_slots *slots, const char *name);

/* Each is NULL on failure. */
tensor_slot *slot_named(case_slots *slots, const char *name);
tensor_slot *slot_of_input(case_slots *slots, size_t position);
tensor_slot *slot_of_output(case_slots *slots, const char *name);
