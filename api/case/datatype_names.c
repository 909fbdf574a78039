#include "api/case/datatype_names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "ops/core/context.h"

enum { LONGEST_NAME = 32 };

static const char *without_library(const char *name)
{
    static const char *const prefixes[] = {"np.",  "numpy.", "torch.", "tf.",
                                           "jnp.", "DT_",    "kTfLite"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

/* A kind's letter and the bits, as MLIR, Rust and safetensors write them, or C's name. */
static bool is_short_for(const char *name, dtype type)
{
    char letter_and_bits[LONGEST_NAME], in_c[LONGEST_NAME];
    const char *kind = dtype_is_float(type) ? "f" : dtype_is_signed_integer(type) ? "i" : "u";
    snprintf(letter_and_bits, sizeof letter_and_bits, "%s%d", kind, (int)dtype_bits(type));
    snprintf(in_c, sizeof in_c, "%s_t", dtype_numpy_name(type));
    return strcasecmp(name, letter_and_bits) == 0 || strcmp(name, in_c) == 0;
}

dtype dtype_from_spelling(const char *name)
{
    static const struct {
        const char *name;
        dtype type;
    } others[] = {{"float", DT_F32}, {"single", DT_F32}, {"double", DT_F64},
                  {"half", DT_F16},  {"short", DT_I16},  {"boolean", DT_BOOL}};
    dtype type = dtype_from_name(name);
    if (type != DT_NONE)
        return type;
    const char *bare = without_library(name);
    const bool is_numpys = bare != name && *name == 'n';
    if (is_numpys && strcmp(bare, "float") == 0)
        return DT_NONE; /* it was FP64, and NumPy has dropped it */
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcasecmp(bare, others[i].name) == 0)
            return others[i].type;
    for (type = DT_I8; type <= DT_F64; type++)
        if (type != DT_BF16 && is_short_for(bare, type))
            return type;
    return dtype_from_name(bare);
}

dtype_set dtypes_meant_by(const char *name)
{
    const char *bare = without_library(name);
    if (strcasecmp(bare, "int") == 0 || strcasecmp(bare, "long") == 0)
        return ON_I32 | ON_I64;
    if (strcasecmp(bare, "char") == 0 || strcasecmp(bare, "byte") == 0)
        return ON_I8 | ON_U8;
    if (strcasecmp(bare, "float") == 0)
        return ON_F32 | ON_F64;
    return ON_ALL | ON_NARROW | ON_COMPOUND;
}
