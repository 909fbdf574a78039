/* Cuts a text dump into values, and checks what stands between them. */
#pragma once

#include "api/codecs/chain.h"

typedef struct {
    op_ctx *ctx;
    const tensor *t; /* for errors */
    const char *text, *at, *end;
    dtype declared_type;  /* of a C declaration, or DT_NONE */
    shape declared_shape; /* RANK_UNKNOWN unless the declaration states every size */
    bool is_declared;
    /* Final once the values have ended; RANK_UNKNOWN if the brackets nest unevenly. */
    shape nesting;
    bool has_failed;

    int depth, value_depth;
    int64_t lengths[MAX_RANK + 1];
    bool is_uneven, has_ended, follows_item;
    const char *last_end;
    unsigned line_separators;
    size_t count;
} dump_scanner;

/* Reads the C declaration, if there is one. A copy of the scanner can go over the values again. */
bool dump_scanner_start(op_ctx *ctx, byte_span text, const tensor *t, dump_scanner *s);

/* False at the end, and on an error, which sets has_failed. */
bool dump_scanner_next(dump_scanner *s, byte_span *value);

/* Puts the line and column of `at` before the context's error, and is false. */
bool dump_scanner_locate(dump_scanner *s, const char *at);
