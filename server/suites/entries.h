/* The cases of a suite's file: one to a line, one laid out over many, or the reply of `cases`. */
#pragma once

#include "api/codecs/json_document.h"

/* The suite in a folder that `cases` has filled. */
#define FOLDER_SUITE "cases.jsonl"

typedef struct {
    const char *path;
    size_t number;  /* its line, or its place in a list */
    byte_span text; /* still to be parsed, unless `document` has a root */
    json_document document;
} suite_entry;

typedef struct {
    suite_entry *items;
    size_t count;
} suite_entries;

bool read_entries(api_ctx *api, const char *path, suite_entries *entries);
