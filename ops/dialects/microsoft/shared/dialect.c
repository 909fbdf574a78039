#include "ops/core/schema.h"

const op_dialect microsoft_dialect = {.name = "com.microsoft", .domain = "com.microsoft"};
