/* The verdict on a model's dump, as JSON and as text. docs/compare-models.md lists the keys. */
#pragma once

#include "api/models/runtime_fits.h"
#include "api/reports/text.h"
#include "ops/verify/diagnose.h"

typedef struct {
    dump_call dumped;
    localization found;
    runtime_fits runtimes;
    /* The rest are about the first mismatch. */
    op_run run; /* of the kernel that wrote it; `op` is NULL if that cannot run alone */
    tensor_comparison detailed;
    diagnosis diagnosis;
    size_t *unchecked, unchecked_count;
} model_verdict;

void reply_model_verdict(api_reply *reply, const model_verdict *v);

/* {"node", "op", "tensor"}, where the node is the group's operator and the tensor its codes. */
json_t *group_site_json(const graph *g, const qdq_group *group);
