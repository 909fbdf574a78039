/* The registry as JSON. */
#pragma once

#include "api/codecs/reply.h"

/* {"ops": [...]}, a few facts about each. */
void describe_operators(api_reply *reply);

/* All that is known of one, with an example that runs. */
bool describe_operator(const char *name, api_reply *reply);
