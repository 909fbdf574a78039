#include "server/devices/words.h"

#include <ctype.h>
#include <string.h>

#include "api/codecs/chain.h"

#define SHELL_OPERATORS "|&;<>`"

/* Copies one word from `*text` to `*to`, and moves both past it. */
static bool copy_word(op_ctx *ctx, const char **text, char **to)
{
    const char *at = *text;
    char quote = '\0';
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        const bool escapes =
            *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
        if (escapes)
            *(*to)++ = *++at;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (!quote && strchr(SHELL_OPERATORS, *at))
            return fail(ctx, ERR_MALFORMED, "",
                        "--runner has a shell's %c, but no shell reads it; put the commands in a "
                        "script, and give that {model} {inputs} {outputs}",
                        *at);
        else
            *(*to)++ = *at;
    }
    *(*to)++ = '\0';
    *text = at;
    return !quote || fail(ctx, ERR_MALFORMED, "", "--runner opens a %c and never closes it", quote);
}

char **split_command(op_ctx *ctx, const char *text)
{
    const size_t length = strlen(text);
    char *room = ctx_alloc(ctx, length + 1, 1);
    char **words = ctx_zeroed(ctx, length + 1, sizeof(char *));
    if (!room || !words)
        return NULL;
    for (char **next = words;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return words;
        *next++ = room;
        if (!copy_word(ctx, &text, &room))
            return NULL;
    }
}

static char *fill_word(op_ctx *ctx, const char *word, const char *const *marks,
                       const char *const *values)
{
    byte_chain filled = {ctx};
    while (*word) {
        size_t i = 0;
        while (marks[i] && strncmp(word, marks[i], strlen(marks[i])) != 0)
            i++;
        if (marks[i])
            chain_text(&filled, values[i]);
        else
            chain_write(&filled, word, 1);
        word += marks[i] ? strlen(marks[i]) : 1;
    }
    return chain_join(&filled);
}

char **fill_marks(op_ctx *ctx, char *const *words, const char *const *marks,
                  const char *const *values)
{
    size_t count = 0;
    while (words[count])
        count++;
    char **filled = ctx_zeroed(ctx, count + 1, sizeof(char *));
    for (size_t i = 0; filled && i < count; i++)
        filled[i] = fill_word(ctx, words[i], marks, values);
    return ctx_check_memory(ctx) ? filled : NULL;
}
