/* The verdict on two models, as JSON and as text. docs/two-models.md lists the keys. */
#pragma once

#include "api/models/two_models.h"
#include "api/reports/text.h"
#include "ops/verify/pairing/verdict.h"

void reply_pair_verdict(api_reply *reply, const two_models *m, const pair_verdict *v);
