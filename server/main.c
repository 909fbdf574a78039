#include <stdlib.h>
#include <string.h>

#include "api/codecs/json_fields.h"
#include "ops/core/attribute.h"
#include "ops/core/phrase.h"
#include "server/command_list.h"
#include "server/streams.h"

static void print_usage(FILE *to, const command_list *all)
{
    fprintf(to, "Usage: opserve COMMAND [FLAG...] [OPERAND...]\n\n");
    for (size_t i = 0; i < all->count; i++)
        fprintf(to, "  %-12s%s\n", all->items[i].name, all->items[i].summary);
    fprintf(to,
            "\nopserve COMMAND --help tells more. The exit status is 0 for success or a match,\n"
            "1 for a mismatch, and 2 for a refusal or wrong usage.\n");
}

static int refuse_command(const command_list *all, const char *name)
{
    const char *names[MAX_COMMANDS + 1] = {0};
    for (size_t i = 0; i < all->count; i++)
        names[i] = all->items[i].name;
    return complain("there is no command %s%s", quoted(name).text, suggestion(name, names).text);
}

int main(int argc, char **argv)
{
    guard_standard_streams();
    api_adopt_jansson();
    const command_list all = list_commands();
    if (argc < 2) {
        print_usage(stderr, &all);
        return EXIT_REFUSED;
    }
    const char *name = argv[1];
    if (strcmp(name, "help") == 0 && argc > 2) {
        name = argv[1] = argv[2];
        argv[2] = "--help";
    } else if (is_among(name, NAMES("--help", "-h", "help"))) {
        print_usage(stdout, &all);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        puts("opserve " OPSERVE_VERSION);
        return EXIT_SUCCESS;
    }
    const cli_command *command = command_named(&all, name);
    return command ? command->run(command, argc - 1, argv + 1) : refuse_command(&all, name);
}
