/* NAME.pattern, which picks a tensor's values out of any log. */
#include "api/codecs/text/readers.h"
#include "ops/core/regex.h"

static bool fits(const text_dump *dump, byte_span text)
{
    return dump->pattern != NULL;
}

/* Without the colours at its ends, so that ^ and $ mean what the user sees. */
static byte_span uncoloured(byte_span line)
{
    for (size_t length; (length = colour_length(line)) > 0;)
        line = span_after(line, length);
    const char *last = span_ends_with(line, "m") ? memrchr(line.bytes, '\x1b', line.size) : NULL;
    if (last && last + colour_length(span_between(last, span_end(line))) == span_end(line))
        line = span_between(line.bytes, last);
    return line;
}

static bool read_matches(dump_walk *w, byte_span text)
{
    regex *r = regex_compile(w->ctx, w->dump->pattern);
    if (!r)
        return false;
    size_t matches = 0;
    for (byte_span line, group; (line = take_line(&text)).size > 0;) {
        if (!regex_search(r, uncoloured(line), &group) || (group.bytes && !dump_scan(w, group)))
            return false;
        matches += group.bytes != NULL;
    }
    return matches > 0 ||
           fail_data(w->ctx, w->t, "no line matches the pattern %s", quoted(w->dump->pattern).text);
}

const dump_reader pattern_reader = {fits, read_matches, .may_meet_logs = true};
