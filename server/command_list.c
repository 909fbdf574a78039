#include "server/command_list.h"

#include <stdlib.h>
#include <string.h>

#include "api/verb.h"

#define ENTRY(file) extern const cli_command command_##file;
#include "generated/commands.inc"
#undef ENTRY

static const cli_command *const commands[] = {
#define ENTRY(file) &command_##file,
#include "generated/commands.inc"
#undef ENTRY
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const cli_command *)a)->name, ((const cli_command *)b)->name);
}

command_list list_commands(void)
{
    command_list all = {0};
    for (const api_verb *verb;
         all.count < MAX_COMMANDS - COUNT_OF(commands) && (verb = verb_at(all.count));)
        all.items[all.count++] = (cli_command){verb->name, .summary = verb->summary,
                                               .run = run_verb_command, .takes_words = true};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        all.items[all.count++] = *commands[i];
    qsort(all.items, all.count, sizeof *all.items, by_name);
    return all;
}

const cli_command *command_named(const command_list *all, const char *name)
{
    return bsearch(&(cli_command){name}, all->items, all->count, sizeof *all->items, by_name);
}
