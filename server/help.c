#include "server/help.h"

#include <ctype.h>
#include <string.h>

#include "server/command.h"

enum { HELP_COLUMN = 30 };

static const char *const placeholders[] = {"", " TEXT", " N", " SIZE"};

phrase variable_of(const cli_option *option)
{
    phrase name = {0};
    phrase_add(&name, "OPSERVE_%s", option->name);
    for (char *c = name.text; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    return name;
}

static phrase flag_phrase(const cli_option *option)
{
    phrase flag = {0};
    if (option->letter)
        phrase_add(&flag, "-%c, ", option->letter);
    phrase_add(&flag, "--%s", option->name);
    return flag;
}

/* In brackets, after a space; empty if there is none. */
static phrase default_phrase(const cli_option *option)
{
    phrase text = {0};
    if (option->kind == OPTION_TEXT && *(const char **)option->target)
        phrase_add(&text, " [%s]", *(const char **)option->target);
    else if (option->kind == OPTION_COUNT && *(size_t *)option->target > 0 &&
             *(size_t *)option->target != NOT_GIVEN)
        phrase_add(&text, " [%zu]", *(size_t *)option->target);
    else if (option->kind == OPTION_BYTES && *(size_t *)option->target > 0)
        phrase_add(&text, " [%s]", bytes_phrase(*(size_t *)option->target).text);
    return text;
}

static void print_for_person(const cli_command *command, const flag_table *flags)
{
    printf("Usage: opserve %s [FLAG...] %s\n\n%s.\n\n", command->name, command->operands,
           command->summary);
    if (command->details)
        printf("%s\n", command->details);
    for (size_t i = 0; i < flags->count; i++) {
        const cli_option *option = flags->items[i];
        phrase flag = flag_phrase(option);
        phrase_add(&flag, "%s", placeholders[option->kind]);
        if (option->help)
            printf("  %-*s%s%s\n", HELP_COLUMN, flag.text, option->help,
                   default_phrase(option).text);
    }
    printf("\nSettings also come from variables, such as OPSERVE_MAX_BODY or OPSERVE_PORT.\n");
}

static void print_for_shell(const flag_table *flags)
{
    puts("--help");
    for (size_t i = 0; i < flags->count; i++)
        if (flags->items[i]->help)
            printf("--%s\n", flags->items[i]->name);
}

/* Up to the end of the line. Unescaped, roff would print typographic dashes and quotes. */
static void print_roff(const char *text)
{
    for (; *text && *text != '\n'; text++) {
        const char *escaped = *text == '-'    ? "\\-"
                              : *text == '\'' ? "\\(aq"
                              : *text == '\\' ? "\\e"
                                              : NULL;
        escaped ? fputs(escaped, stdout) : putchar(*text);
    }
}

/* The mark in front keeps a line that starts with a dot from being a request. */
static void print_roff_line(const char *text)
{
    fputs("\\&", stdout);
    print_roff(text);
    putchar('\n');
}

/* Indented lines are examples, and keep their breaks. */
static void print_details_for_man(const char *details)
{
    bool in_example = false;
    for (const char *line = details; line && *line; line = strchr(line, '\n') + 1) {
        if ((*line == ' ') != in_example)
            puts(in_example ? ".EE\n.PP" : ".PP\n.EX");
        in_example = *line == ' ';
        print_roff_line(line);
    }
    if (in_example)
        puts(".EE");
}

static void print_flag_for_man(const cli_option *option)
{
    if (!option->help)
        return;
    fputs(".TP\n\\fB", stdout);
    print_roff(flag_phrase(option).text);
    printf("\\fI%s\\fR\n", placeholders[option->kind]);
    phrase text = {0};
    if (option->machines_default)
        phrase_add(&text, "%s [%s].", option->help, option->machines_default);
    else
        phrase_add(&text, "%s%s.", option->help, default_phrase(option).text);
    print_roff_line(text.text);
    if (option->has_variable)
        printf("Also\n.BR %s .\n", variable_of(option).text);
}

static void print_for_man(const cli_command *command, const flag_table *flags)
{
    printf(".SS %s\n\\fBopserve %s\\fR [FLAG...] ", command->name, command->name);
    print_roff(command->operands);
    fputs("\n.PP\n", stdout);
    print_roff(command->summary);
    puts(".");
    if (command->is_like) {
        printf("Its operands and flags are those of\n.BR %s .\n", command->is_like);
        return;
    }
    print_details_for_man(command->details);
    for (size_t i = 0; i < flags->own_count; i++)
        print_flag_for_man(flags->items[i]);
}

bool print_help(const cli_command *command, const flag_table *flags, const char *form)
{
    if (!form)
        print_for_person(command, flags);
    else if (strcmp(form, "words") == 0)
        print_for_shell(flags);
    else if (strcmp(form, "man") == 0)
        print_for_man(command, flags);
    else if (strcmp(form, "man-shared") == 0)
        for (size_t i = flags->own_count; i < flags->count; i++)
            print_flag_for_man(flags->items[i]);
    else
        return false;
    return true;
}
