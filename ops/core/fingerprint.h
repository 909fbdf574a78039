#pragma once

#include "ops/core/byte_string.h"

/* FarmHash's Fingerprint64, by Geoff Pike, on which TensorFlow builds its hashing operators. */
uint64_t fingerprint(byte_span text);
