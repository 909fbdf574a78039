/* A case with two models: B, its `model`, is judged against A, its `reference`. */
#pragma once

#include "api/models/call.h"
#include "ops/verify/pairing/pairs.h"

typedef struct {
    model_call a, b;
    element_map *maps; /* by B's input: how it holds A's */
    size_t *sources;   /* by B's input: the position of that input of A */
    bool is_led_by_b;  /* the case's inputs are in B's form, and A's were made from them */
    bool is_drawn;     /* the case gives no input */
} two_models;

bool case_has_reference(const api_case *c);

/* Finds both models, and gives them the same inputs, each in its own form. The case's are in the
 * form of either. */
bool case_to_two_models(api_ctx *api, api_case *c, two_models *m);

/* An input whose axes have one size, such as [1, 3, 3, 3], does not show its layout. This makes the
 * other model's inputs anew in the `choice`th way, from 1. `exists` is false past the last. */
bool choose_input_layout(op_ctx *ctx, two_models *m, size_t choice, bool *exists);

/* Runs both, and gives `p` its sides and inputs. */
bool start_pairing(op_ctx *ctx, const two_models *m, model_pairing *p);
