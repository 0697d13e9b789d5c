/* libyaml says what it expected. A user needs to hear what to change. */
#include "formats/yaml/document.h"

#include <string.h>
#include <yaml.h>

/* This error has only a byte offset. */
static _Noreturn void explain_encoding(np_yaml_file *file, const yaml_parser_t *parser,
                                       const char *source)
{
    const char *bad = source + parser->problem_offset;
    bad -= strstr(parser->problem, "trailing") != NULL; /* the byte after a broken character */
    np_yaml_cursor cursor = {source, {1, 1}};
    for (np_yaml_cursor next = cursor; next.at <= bad;) {
        cursor = next;
        if (!*next.at) {
            break;
        }
        np_yaml_step(&next);
    }
    if (strstr(parser->problem, "control")) {
        np_yaml_fail(file, cursor.place, NEAP_ERROR_SYNTAX,
                     "YAML is text, and cannot hold the control character U+%04X",
                     (unsigned)parser->problem_value);
    }
    np_yaml_fail(file, cursor.place, NEAP_ERROR_SYNTAX,
                 "this is not UTF-8 or UTF-16 (%s); save the file as UTF-8", parser->problem);
}

/* Whether the line has a value that begins by `at` and looks like an expression. */
static bool is_in_expression(const char *line, const char *at)
{
    const char *value = line + strspn(line, " ");
    if (strncmp(value, "- ", 2) != 0) {
        value += strcspn(value, ":\r\n");
    }
    if (value >= at) {
        return false;
    }
    char sign = value[1 + strcspn(value + 1, "[(`+-*/%^<>=!\r\n")];
    return sign != '\0' && !np_yaml_is_blank(sign);
}

static const char *advice_for(const yaml_parser_t *parser, const char *line, const char *at)
{
    if (*at == '\t' || line[strspn(line, " ")] == '\t') {
        return "; YAML does not allow a tab here, so use spaces";
    }
    if (strncmp(line, "```", 3) == 0) {
        return "; remove the Markdown fence around the graph";
    }
    if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal")) {
        return "; a backslash is an escape between double quotes, so use single ones";
    }
    if (parser->context && strstr(parser->context, "quoted")) {
        return "; a quote is not closed";
    }
    if (is_in_expression(line, at)) {
        return "; if its brackets match, quote this expression";
    }
    if (parser->context && strstr(parser->context, "flow")) {
        return "; a bracket is not closed, or a comma is missing";
    }
    return "; check the indentation, and that each key has ': ' after it";
}

void np_yaml_explain(np_yaml_file *file, const yaml_parser_t *parser, const char *source)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) {
        np_raise(&file->load->trap, NEAP_ERROR_MEMORY, "out of memory in the YAML parser");
    }
    if (parser->error == YAML_READER_ERROR) {
        explain_encoding(file, parser, source);
    }
    bool lacks_colon = parser->context && strstr(parser->context, "simple key");
    yaml_mark_t mark = lacks_colon ? parser->context_mark : parser->problem_mark;
    np_yaml_cursor cursor = {source, {1, 1}};
    np_yaml_seek(&cursor, (np_yaml_place){(int)mark.line + 1, 1});
    const char *line = cursor.at;
    np_yaml_seek(&cursor, (np_yaml_place){(int)mark.line + 1, (int)mark.column + 1});

    const char *context = "";
    if (parser->context && parser->context_mark.line != mark.line) {
        context = np_region_print(file->region, " %s from line %zu", parser->context,
                                  parser->context_mark.line + 1);
    }
    np_yaml_fail(file, cursor.place, NEAP_ERROR_SYNTAX, "invalid YAML: %s%s%s", parser->problem,
                 context, advice_for(parser, line, cursor.at));
}
