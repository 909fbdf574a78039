/* A command's flags, told to a person, to a shell or to the man page. */
#pragma once

#include "ops/core/phrase.h"
#include "server/options.h"

typedef struct {
    const cli_option *const *items;
    size_t count;
    size_t own_count; /* the rest are those of the kernels and the limits */
} flag_table;

/* `form` is what follows --help=, or NULL for a person. "words" gives the flags' names for a
 * shell, "man" the command's section of the man page, and "man-shared" the flags that are not its
 * own. False for any other. */
bool print_help(const struct cli_command *command, const flag_table *flags, const char *form);

/* OPSERVE_MAX_BODY for max-body. */
phrase variable_of(const cli_option *option);
