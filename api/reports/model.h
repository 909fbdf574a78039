/* Models as JSON and as text. docs/models.md lists the keys. */
#pragma once

#include "api/models/call.h"
#include "api/reports/text.h"

/* Its inputs, outputs, nodes and tensors, and every node that cannot run. */
bool describe_model(api_reply *reply, const model *m);

/* The same in the arithmetics that the case chooses, and whether those implementations run it. */
bool describe_model_for_case(api_reply *reply, const model *m, const api_case *c);

/* The id, which may be NULL, and the model's name. */
void start_model_reply(api_reply *reply, const model *m, json_t *id);

/* The start of a verb's reply: the case's id, the model, the arithmetic, and after a run the nodes
 * that fell back to the reference. */
void reply_about_model(api_reply *reply, const api_case *c, const model_call *call);

json_t *fallbacks_json(const model_call *call);

/* A sentence that names those nodes, or an empty one. */
phrase fallbacks_phrase(const model_call *call);

/* An unrolled run has a node of the file many times. `seen` starts as an empty object. */
bool is_first_mention(json_t *seen, const graph *g, size_t index);

/* {"node", "op"}, and in an unrolled run its "step" and "turn", where it has those. */
json_t *node_json(const graph *g, size_t index);

/* That and "tensor", for a tensor that a node writes. */
json_t *site_json(const graph *g, size_t tensor_index);
