/* What the files that turn a form into a case share. */
#pragma once

#include "api/case/form.h"
#include "api/case/slots.h"

typedef struct {
    api_ctx *api;
    op_ctx *ctx;
    const case_form *form;
    const json_document *document;
    json_t *root;
    json_t *seen; /* the names of the parts so far */
    size_t text_size, next_position;
    size_t stated_inputs; /* how many the case itself has, before any part adds one */
    byte_span model_file, reference_file;
    json_t *unsettled_words;
    const char *model_path, *reference_path;
    case_slots slots;
    attr_value *tensor_attrs;
    size_t tensor_attr_count;
} form_builder;

/* form_builder.c: what a part holds. */

bool form_names_path(const form_builder *b, const form_part *part);

/* Makes a part that holds a path hold that file. As with curl, the path may start with @. */
bool form_open_file(form_builder *b, form_part *part);

/* Makes a part whose value is text hold that text, even if it is given as @PATH. */
bool form_open_text(form_builder *b, form_part *part);

/* Refuses a file's name where its contents belong, and no path can be read. */
bool form_check_uploaded(form_builder *b, const form_part *part);

/* Adds it if it is absent. */
json_t *form_object_within(json_t *parent, const char *key);

/* form_settings.c: the parts that say what to compute. */

bool form_is_setting(const form_part *part);

/* Starts the document from them, and the slots from its operator. */
bool form_take_settings(form_builder *b);

/* `rtol` or `atol`, which sets that key of the tolerance. */
bool form_take_bound(form_builder *b, form_part *part);

/* form_tensors.c: the parts about tensors. */

bool form_take_tensor(form_builder *b, form_part *part);
bool form_take_archive(form_builder *b, form_part *part);
bool form_take_wanted_outputs(form_builder *b, form_part *part);

/* `key` is the end of the part's name, after the dot. */
bool form_take_property(form_builder *b, form_part *part, const char *key);

/* Gives the tensors of the case, once that is read, the values that the parts hold. */
bool form_fill_tensors(const form_builder *b, api_case *c);
