/* What this process may use: the machine's resources, or less if its control group says so. */
#pragma once

#include <stddef.h>

size_t machine_memory(void);
size_t machine_cores(void);
