#include "server/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "ops/core/phrase.h"
#include "server/command.h"
#include "server/help.h"

enum { MAX_OPTIONS = 64, OPERAND = 1, FIRST_OPTION = 256 };

typedef struct {
    const cli_option *items[MAX_OPTIONS];
    size_t count, own_count;
    bool is_wrong; /* the usage is. Reading goes on, so that every flag is known by the exit */
} option_list;

static bool parse_number(const cli_option *option, const char *text, size_t *number)
{
    char *unit;
    errno = 0;
    long double value = strtold(text, &unit);
    if (!isdigit((unsigned char)*text) || errno != 0)
        return false;
    const char *units = "KMGT",
               *power = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    if (power && option->kind == OPTION_BYTES) {
        value = ldexpl(value, 10 * (int)(power - units + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 3 : strcasecmp(unit + 1, "B") == 0 ? 2 : 1;
    }
    if (*unit || value != truncl(value) || value < option->min ||
        value > (option->max > 0 ? option->max : SIZE_MAX))
        return false;
    *number = (size_t)value;
    return true;
}

/* Complains if it is false. */
static bool assign(const cli_option *option, const char *origin, const char *text)
{
    if (option->kind == OPTION_TEXT) {
        *(const char **)option->target = text;
    } else if (option->kind == OPTION_SWITCH) {
        bool on = !text || strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
        if (!on && strcmp(text, "0") != 0 && strcasecmp(text, "false") != 0) {
            complain("%s is %s; give 1 or 0", origin, quoted(text).text);
            return false;
        }
        *(bool *)option->target = on;
    } else if (!parse_number(option, text, option->target)) {
        phrase range = {0};
        phrase_add(&range, option->max > 0 ? "from %zu to %zu" : "of %zu or more", option->min,
                   option->max);
        complain("%s is %s; give a whole number %s%s", origin, quoted(text).text, range.text,
                 option->kind == OPTION_BYTES ? ", or a size such as 64M" : "");
        return false;
    }
    return true;
}

static void read_variable(option_list *list, const cli_option *option)
{
    const phrase name = variable_of(option);
    const char *value = getenv(name.text);
    if (value && *value && !assign(option, name.text, value))
        list->is_wrong = true;
}

static void refuse_flag(const cli_command *command, const char *word, const option_list *list)
{
    enum { CLOSE = 2 };
    phrase name = {0}, cure = {0};
    const char *bare = word + strspn(word, "-");
    phrase_add(&name, "%.*s", (int)strcspn(bare, "="), bare);
    for (size_t i = 0; i < list->count && !*cure.text; i++)
        if (name_distance(name.text, list->items[i]->name) <= CLOSE)
            phrase_add(&cure, "did you mean --%s? Or ", list->items[i]->name);
    if (!*cure.text && command->takes_words)
        phrase_add(&cure, "write an attribute or a setting as NAME=VALUE, with no dashes, or ");
    complain("%s is not a flag here; %ssee opserve %s --help", quoted(word).text, cure.text,
             command->name);
}

static bool is_negative_number(const char *word)
{
    return word[0] == '-' && (isdigit((unsigned char)word[1]) || word[1] == '.');
}

/* Complains if it is false. */
static bool take_flag(const cli_command *command, const char *word, int found,
                      const option_list *list)
{
    if (found == 'h') {
        if (!print_help(command, &(flag_table){list->items, list->count, list->own_count}, optarg))
            exit(complain("--help takes no value"));
        exit(list->is_wrong ? EXIT_REFUSED : EXIT_SUCCESS);
    }
    if (found == ':') {
        complain("%s needs a value; see opserve %s --help", quoted(word).text, command->name);
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (found != FIRST_OPTION + (int)i && found != list->items[i]->letter)
            continue;
        phrase origin = {0};
        phrase_add(&origin, "--%s", list->items[i]->name);
        return assign(list->items[i], origin.text, optarg);
    }
    /* Each unknown letter of a word such as -xyz comes here in turn. */
    if (!list->is_wrong)
        refuse_flag(command, word, list);
    return false;
}

static void exit_if_wrong(const option_list *list)
{
    if (!list->is_wrong)
        return;
    for (size_t i = 0; i < list->count; i++) {
        const cli_option *option = list->items[i];
        if (option->on_wrong_usage && *(const char **)option->target)
            option->on_wrong_usage(*(const char **)option->target);
    }
    exit(EXIT_REFUSED);
}

/* Gathers the operands in argv, after the command's name. */
static cli_operands read_flags(const cli_command *command, int argc, char **argv, option_list *list)
{
    struct option flags[MAX_OPTIONS + 2] = {{"help", optional_argument, NULL, 'h'}};
    phrase letters = {"-:h"}; /* the dash has getopt return each operand in its turn */
    for (size_t i = 0; i < list->count; i++) {
        const cli_option *option = list->items[i];
        bool takes_value = option->kind != OPTION_SWITCH;
        flags[i + 1] = (struct option){option->name, takes_value, NULL, FIRST_OPTION + (int)i};
        if (option->letter)
            phrase_add(&letters, "%c%s", option->letter, takes_value ? ":" : "");
    }
    cli_operands operands = {argv + 1};
    for (bool has_ended = false; optind < argc;) {
        char *word = argv[optind];
        if (has_ended || is_negative_number(word)) {
            operands.words[operands.count++] = argv[optind++];
            continue;
        }
        int found = getopt_long(argc, argv, letters.text, flags, NULL);
        has_ended = found == -1;
        if (found == OPERAND)
            operands.words[operands.count++] = word;
        else if (!has_ended && !take_flag(command, word, found, list))
            list->is_wrong = true;
    }
    return operands;
}

/* Complains if it is false. */
static bool choose_isa(const char *name, isa *chosen)
{
    *chosen = isa_from_name(name);
    if (*chosen < ISA_COUNT && isa_is_available(*chosen))
        return true;
    phrase available = {0};
    for (isa set = 0; set < ISA_COUNT; set++)
        if (isa_is_available(set))
            phrase_add(&available, " %s", isa_name(set));
    complain("--isa %s does not run on this machine; it has%s", quoted(name).text, available.text);
    return false;
}

static void add_own(option_list *list, const cli_option *own, size_t room)
{
    for (; own && own->name && list->count < room; own++) {
        list->items[list->count++] = own;
        if (own->has_variable)
            read_variable(list, own);
    }
    list->own_count = list->count;
}

cli_operands parse_own_options(const cli_command *command, int argc, char **argv,
                               const cli_option *own)
{
    option_list list = {0};
    add_own(&list, own, MAX_OPTIONS);
    cli_operands operands = read_flags(command, argc, argv, &list);
    exit_if_wrong(&list);
    return operands;
}

cli_operands parse_options(const cli_command *command, int argc, char **argv, const cli_option *own,
                           api_env *env)
{
    *env = (api_env){.limits = default_limits};
    api_limits *limits = &env->limits;
    const char *set = isa_name(isa_best());
    cli_option common[] = {
        {"isa", OPTION_TEXT, &set, "Kernels: scalar, avx2, avx512, avx512vnni, neon or neondot",
         .machines_default = "the best that runs"},
        {"max-body", OPTION_BYTES, &limits->max_body, "One request's body, decompressed", 1},
        {"max-request-memory", OPTION_BYTES, &limits->max_request_memory,
         "One request's memory, outputs included", 1},
        {"max-json-depth", OPTION_COUNT, &limits->max_json_depth, "Nesting of JSON", 1, 2048},
        {"max-json-size", OPTION_BYTES, &limits->max_json_size, "JSON outside data", 1, 1 << 30},
        {"max-work", OPTION_COUNT, &limits->max_work, "One request's multiply-adds", 1},
        {"max-cases", OPTION_COUNT, &limits->max_cases, "Cases in one generated suite", 1},
        {"max-plans", OPTION_COUNT, &limits->max_plans, "Plans kept for one loaded model", 1},
        {"max-graph-depth", OPTION_COUNT, &limits->max_graph_depth,
         "Nesting of a model's subgraphs", 1, 128},
    };
    option_list list = {0};
    add_own(&list, own, MAX_OPTIONS - COUNT_OF(common));
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        common[i].has_variable = true;
        list.items[list.count++] = &common[i];
        read_variable(&list, &common[i]);
    }
    cli_operands operands = read_flags(command, argc, argv, &list);
    list.is_wrong |= !choose_isa(set, &env->isa);
    exit_if_wrong(&list);
    return operands;
}
