/* The case: the one document that every verb takes. See docs/cases.md. */
#pragma once

#include "api/case/tensor.h"
#include "ops/core/schema.h"

typedef struct {
    json_t *root; /* for the keys that only one verb reads: index, error, cause */
    const char *op, *model;
    byte_span model_file;     /* a model that came with the request, if `bytes` is set */
    const char *model_path;   /* from the command line; model_file is then empty, not NULL */
    byte_span reference_file; /* these two likewise, for the model that it is compared with */
    const char *reference_path;
    /* Models that the calling program keeps open; their files above are then empty, not NULL. */
    struct model *open_model, *open_reference;
    bool is_lent; /* its tensors lie in a program's own buffers, which nothing may overwrite */
    int opset;
    op_arithmetic arithmetic;
    struct case_profile *profile; /* NULL without one */
    attr_value *attrs;
    size_t attr_count;
    case_tensor *inputs, *outputs;
    size_t input_count, output_count;
    bool has_tolerance;
    op_tolerance tolerance;
    bool wants_binary;
    /* Optional, by name: the text of words such as steps=5, which only the model can tell from a
     * tensor's values. */
    json_t *unsettled_words;
} api_case;

/* The keys of a model's case that give way to a tensor of the same name. It ends with NULL. */
extern const char *const yielding_keys[];

/* Sets one of those keys from the text of its word. */
bool case_set_model_key(api_ctx *api, json_t *root, const char *key, byte_span text);

/* `binary` is what follows the JSON, and the tensors must use all of it. Both, and the document,
 * must outlive the case. */
bool case_read(op_ctx *ctx, const json_document *document, byte_span binary, api_case *c);

/* Parses `text`, then reads the case. */
bool case_parse(api_ctx *api, byte_span text, byte_span binary, api_case *c);

/* Each reads the value of the key of that name. `document` serves attributes that are tensors. */
bool read_attributes(op_ctx *ctx, const json_document *document, json_t *object, attr_value **attrs,
                     size_t *count);
bool read_arithmetic(op_ctx *ctx, json_t *value, op_arithmetic *arithmetic);
bool read_tolerance(op_ctx *ctx, json_t *object, op_tolerance *tolerance);
