/* The verbs, and the files of server/commands. */
#pragma once

#include "server/command.h"

enum { MAX_COMMANDS = 32 };

typedef struct {
    cli_command items[MAX_COMMANDS]; /* in order of name */
    size_t count;
} command_list;

command_list list_commands(void);

/* NULL if there is none. */
const cli_command *command_named(const command_list *all, const char *name);
