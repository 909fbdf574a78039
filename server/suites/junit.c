#include "server/suites/junit.h"

#include <string.h>

#include "api/reports/text.h"
#include "server/files.h"

/* Keeps line ends. XML has no way to write other control characters, U+FFFE or U+FFFF. */
static void add_escaped(byte_chain *out, const char *text)
{
    char *copy = ctx_string(out->ctx, text, strlen(text));
    if (!copy)
        return;
    make_printable(copy);
    for (size_t i = 0; copy[i]; i++) {
        if (strncmp(copy + i, "\xef\xbf\xbe", 3) == 0 || strncmp(copy + i, "\xef\xbf\xbf", 3) == 0)
            memset(copy + i, '?', 3);
        const char *entity = text[i] == '\n'  ? "&#10;"
                             : copy[i] == '&' ? "&amp;"
                             : copy[i] == '<' ? "&lt;"
                             : copy[i] == '>' ? "&gt;"
                             : copy[i] == '"' ? "&quot;"
                                              : NULL;
        chain_write(out, entity ? entity : copy + i, entity ? strlen(entity) : 1);
    }
}

static void open_case(junit_report *report, const char *file, const char *name)
{
    report->count++;
    chain_text(&report->cases, "    <testcase classname=\"");
    add_escaped(&report->cases, file);
    chain_text(&report->cases, "\" name=\"");
    add_escaped(&report->cases, name);
}

void junit_pass(junit_report *report, const char *file, const char *name)
{
    open_case(report, file, name);
    chain_text(&report->cases, "\"/>\n");
}

void junit_skip(junit_report *report, const char *file, const char *name)
{
    report->skipped++;
    open_case(report, file, name);
    chain_text(&report->cases, "\"><skipped/></testcase>\n");
}

void junit_fail(junit_report *report, const char *file, const char *name, const char *message,
                const char *details)
{
    report->failures++;
    open_case(report, file, name);
    chain_text(&report->cases, "\"><failure message=\"");
    add_escaped(&report->cases, message);
    chain_text(&report->cases, "\">");
    add_escaped(&report->cases, details);
    chain_text(&report->cases, "</failure></testcase>\n");
}

bool junit_write(const junit_report *report, const char *verdict, const char *path)
{
    byte_chain out = {report->cases.ctx};
    chain_text(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    text_line(&out,
              "  <testsuite name=\"opserve check\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
              "skipped=\"%zu\">",
              report->count, report->failures, report->skipped);
    for (size_t i = 0; i < report->cases.count; i++)
        chain_attach(&out, report->cases.parts[i].bytes, report->cases.parts[i].size);
    chain_text(&out, "    <system-out>");
    add_escaped(&out, verdict);
    chain_text(&out, "</system-out>\n  </testsuite>\n</testsuites>\n");
    return write_file(&out, path);
}
