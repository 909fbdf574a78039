#include <stdlib.h>
#include <string.h>

#include "api/codecs/json_fields.h"
#include "ops/runtime/arithmetics.h"
#include "server/command_list.h"

/* Each script asks `opserve completion words`, so it never goes out of date. The shell picks those
 * that start with what was typed. */

/* Bash splits a word at =, so the words come from the line. It offers files only if nothing else is
 * offered, so a file that fits takes the place of operators. */
static const char for_bash[] =
    "_opserve() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} words typed word\n"
    "    read -ra words <<<\"$line\"\n"
    "    [[ $line == *' ' ]] && words+=('')\n"
    "    typed=${words[-1]}\n"
    "    COMPREPLY=()\n"
    "    ((${#words[@]} > 2)) && [[ $typed != -* && $(compgen -f -- \"$typed\") ]] && return\n"
    "    while read -r word; do\n"
    "        [[ ${word,,} == \"${typed,,}\"* ]] || continue\n"
    "        [[ $typed == *=* ]] && word=${word#*=}\n"
    "        [[ $word == *[=.] ]] || word+=' '\n"
    "        COMPREPLY+=(\"$word\")\n"
    "    done < <(\"$1\" completion words \"${words[@]:1}\" 2>/dev/null)\n"
    "    ((${#COMPREPLY[@]} == 0)) || compopt -o nospace\n"
    "}\n"
    "complete -o default -F _opserve opserve\n";

static const char for_zsh[] =
    "#compdef opserve\n"
    "_opserve() {\n"
    "    local -a found=(${(f)\"$($words[1] completion words \"${(@)words[2,CURRENT]}\" "
    "2>/dev/null)\"})\n"
    "    compadd -M 'm:{a-zA-Z}={A-Za-z}' -S '' -- ${(M)found:#*[=.]}\n"
    "    compadd -M 'm:{a-zA-Z}={A-Za-z}' -- ${found:#*[=.]}\n"
    "    compset -P '*='\n"
    "    ((CURRENT == 2)) || _files\n"
    "}\n"
    "if [[ $funcstack[1] == _opserve ]]; then _opserve; else compdef _opserve opserve; fi\n";

static const char for_fish[] =
    "function __opserve_words\n"
    "    set -l typed (commandline -ct)\n"
    "    opserve completion words (commandline -opc)[2..] \"$typed\" 2>/dev/null\n"
    "end\n"
    "complete -c opserve -a '(__opserve_words)'\n"
    "complete -c opserve -n __fish_use_subcommand -f\n";

/* The dialects alone, until one is typed. Each one's operators are together in the registry. */
static void offer_operators(const char *typed)
{
    const bool has_dialect = strchr(typed, '.') != NULL;
    for (size_t i = 0; i < registry_size(); i++) {
        const op_entry *op = registry_at(i);
        if (has_dialect)
            puts(op->name);
        else if (i == 0 || registry_at(i - 1)->home != op->home)
            printf("%s.\n", op->dialect);
    }
}

static void offer_names(const op_def *def)
{
    for (const char *const *name = NAMES("arithmetic", "tolerance", "rtol", "atol"); *name; name++)
        printf("%s=\n", *name);
    if (!def)
        return;
    puts("output=");
    for (const port_def *port = def->inputs; port && port->name; port++)
        printf("%s=\n", port->name);
    for (const attr_def *attr = def->attrs; attr && attr->name; attr++)
        printf("%s=\n", attr->name);
}

/* `prefix` goes before each. */
static void offer_values(const op_def *def, const char *name, const char *prefix)
{
    const attr_def *attr = def ? attr_find(def->attrs, name) : NULL;
    const char *const *choices = attr                              ? attr->names
                                 : strcmp(name, "arithmetic") == 0 ? arithmetic_names()
                                                                   : NULL;
    for (; choices && *choices; choices++)
        if (**choices)
            printf("%s%s\n", prefix, *choices);
    const char *dot = strrchr(name, '.');
    if (!attr && is_among(dot ? dot + 1 : name, NAMES("datatype", "dtype", "output-datatype")))
        for (dtype type = DT_BOOL; type < DT_COUNT; type++)
            printf("%s%s\n", prefix, dtype_name(type));
}

static const op_def *operator_among(char **words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const op_entry *op = registry_lookup(words[i]);
        if (op)
            return registry_default(op);
    }
    return NULL;
}

/* `words` are those between the command and the one being typed. */
static void offer_operands(const cli_command *command, char **words, size_t count,
                           const char *typed)
{
    const op_def *def = operator_among(words, count);
    const char *equals = strchr(typed, '='), *last = count > 0 ? words[count - 1] : "";
    if (is_among(last, NAMES("--arithmetic", "--datatype", "--output-datatype"))) {
        offer_values(NULL, last + strlen("--"), "");
    } else if (equals) {
        phrase name = {0}, prefix = {0};
        phrase_add(&name, "%.*s", (int)(equals - typed), typed);
        phrase_add(&prefix, "%s=", name.text);
        offer_values(def, name.text, prefix.text);
    } else if (strcmp(command->name, "ops") == 0) {
        offer_operators(typed);
    } else if (command->takes_words) {
        if (!def)
            offer_operators(typed);
        if (count > 0)
            offer_names(def);
    }
}

/* The last of `words` is being typed, and may be empty. */
static int offer_words(char **words, size_t count)
{
    const command_list all = list_commands();
    if (count <= 1 || strcmp(words[0], "help") == 0) {
        for (size_t i = 0; i < all.count; i++)
            puts(all.items[i].name);
        return EXIT_SUCCESS;
    }
    const cli_command *command = command_named(&all, words[0]);
    if (command && words[count - 1][0] == '-')
        return command->run(command, 2, (char *[]){words[0], "--help=words", NULL});
    if (command && strcmp(command->name, "completion") == 0)
        puts("bash\nfish\nzsh");
    else if (command)
        offer_operands(command, words + 1, count - 2, words[count - 1]);
    return EXIT_SUCCESS;
}

static int run(const cli_command *self, int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "words") == 0)
        return offer_words(argv + 2, (size_t)argc - 2);
    const cli_operands shells = parse_own_options(self, argc, argv, NULL);
    const char *shell = shells.count == 1 ? shells.words[0] : "";
    const char *script = strcmp(shell, "bash") == 0   ? for_bash
                         : strcmp(shell, "zsh") == 0  ? for_zsh
                         : strcmp(shell, "fish") == 0 ? for_fish
                                                      : NULL;
    if (!script)
        return complain("completion takes one of bash, zsh and fish");
    fputs(script, stdout);
    return EXIT_SUCCESS;
}

const cli_command command_completion = {
    "completion", "bash|zsh|fish", "Print the script that completes commands, flags and operators",
    "The Debian package installs these. Otherwise, put one line in your shell's start-up file:\n"
    "  source <(opserve completion bash)\n"
    "  source <(opserve completion zsh)     after compinit\n"
    "  opserve completion fish | source\n",
    run};
