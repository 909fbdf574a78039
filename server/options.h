/* Command-line flags, and the OPSERVE_* variables that stand in for them. */
#pragma once

#include "api/context.h"

/* Each with the C type of its target. */
typedef enum {
    OPTION_SWITCH, /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_COUNT,  /* size_t */
    OPTION_BYTES,  /* size_t; takes K, M and G, for powers of 1024 */
} option_kind;

/* The default of a number for which 0 is a value too. */
#define NOT_GIVEN SIZE_MAX

/* A list of these ends with {0}. A target's value before parsing is the default. */
typedef struct {
    const char *name; /* without dashes */
    option_kind kind;
    void *target;
    const char *help;  /* NULL for a second name, which --help leaves out */
    size_t min, max;   /* of a number; no maximum if 0 */
    char letter;       /* optional short form */
    bool has_variable; /* OPSERVE_ and the name, in capitals with underscores */
    /* Optional, for a text that was given: called before the exit if any flag is wrong. */
    void (*on_wrong_usage)(const char *text);
    const char *machines_default; /* for the man page, if the default depends on the machine */
} cli_option;

typedef struct {
    char **words; /* what is left after the flags */
    size_t count;
} cli_operands;

enum { EXIT_MISMATCH = 1, EXIT_REFUSED = 2 };

struct cli_command;

/* Reads the flags of `own` and those of the kernels and the limits, which fill `env`. argv[0] is
 * the command's name. Exits after --help, and on wrong usage. */
cli_operands parse_options(const struct cli_command *command, int argc, char **argv,
                           const cli_option *own, api_env *env);

/* The same for a command that computes nothing, and so has neither kernels nor limits. */
cli_operands parse_own_options(const struct cli_command *command, int argc, char **argv,
                               const cli_option *own);
