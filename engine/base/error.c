#include "base/error.h"

#include "base/checked.h"
#include "base/text.h"
#include <string.h>

/* Kept free for the line that counts the problems which do not fit. */
#define COUNT_LINE_BYTES 64

const char *neap_version(void)
{
    return NEAP_VERSION;
}

const char *neap_status_name(neap_status status)
{
    static const char *const names[] = {"ok",          "argument", "type",  "shape", "name",
                                        "syntax",      "cycle",    "range", "file",  "format",
                                        "unsupported", "memory",   "limit", "busy",  "system",
                                        "cancelled",   "callback"};
    return (size_t)status < NP_COUNT(names) ? names[status] : "?";
}

static void copy_text(char *buffer, size_t capacity, const char *chars)
{
    np_text text = np_text_over(buffer, capacity);
    if (chars) {
        np_text_add(&text, chars, strlen(chars));
    }
}

static void add_place(np_text *text, const neap_error *error)
{
    if (error->file[0]) {
        np_text_print(text, "%s:", error->file);
    }
    if (error->line > 0) {
        np_text_print(text, "%d:", error->line);
        if (error->column > 0) {
            np_text_print(text, "%d:", error->column);
        }
    }
    if (text->length > 0) {
        np_text_add(text, " ", 1);
    }
    if (error->node[0]) {
        np_text_print(text, "node '%s': ", error->node);
    }
}

neap_status np_error_set_list(neap_error *error, neap_status code, const neap_site *site,
                              const char *format, va_list args)
{
    if (!error) {
        return code;
    }
    const neap_site place = site ? *site : (neap_site){0};
    neap_error made; /* apart, because the site and the arguments may point into `error` */
    made.code = code;
    made.line = place.line;
    made.column = place.column;
    copy_text(made.file, sizeof made.file, place.file);
    copy_text(made.node, sizeof made.node, place.node);
    np_text text = np_text_over(made.message, sizeof made.message);
    add_place(&text, &made);
    np_text_print_list(&text, format, args);
    memcpy(error, &made, offsetof(neap_error, message) + text.length + 1);
    return code;
}

neap_status neap_error_set(neap_error *error, neap_status code, const neap_site *site,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    np_error_set_list(error, code, site, format, args);
    va_end(args);
    return code;
}

void np_error_place(neap_error *error, const neap_site *site)
{
    if (!error || !site || error->file[0]) {
        return;
    }
    neap_site place = *site;
    if (!place.file && error->line > 0) {
        return;
    }
    char node[sizeof error->node];
    copy_text(node, sizeof node, error->node);
    if (node[0]) {
        place.node = NULL; /* the message names it already */
    }
    neap_error_set(error, error->code, &place, "%s", error->message);
    if (node[0]) {
        copy_text(error->node, sizeof error->node, node);
    }
}

static void show_problem(np_problems *problems, const neap_error *problem)
{
    neap_error *error = problems->error;
    const size_t room = sizeof error->message - COUNT_LINE_BYTES;
    const size_t length = strlen(problem->message);
    np_text text = {.chars = error->message, .length = problems->length, .capacity = room};
    if (problems->count == 1) {
        memcpy(error, problem, offsetof(neap_error, message));
    } else if (problems->shown + 1 == problems->count && text.length + length + 1 < room) {
        np_text_add(&text, "\n", 1);
    } else {
        size_t hidden = problems->count - problems->shown;
        text.capacity = sizeof error->message;
        np_text_print(&text, "\nand %zu more problem%s", hidden, hidden == 1 ? "" : "s");
        return;
    }
    np_text_add(&text, problem->message, length);
    problems->length = text.length;
    problems->shown++;
}

static void count_problem(np_problems *problems, neap_status code)
{
    if (problems->count++ == 0) {
        problems->first = code;
    }
}

void np_problems_add(np_problems *problems, neap_status code, const neap_site *site,
                     const char *format, ...)
{
    count_problem(problems, code);
    if (problems->error) {
        neap_error problem;
        va_list args;
        va_start(args, format);
        np_error_set_list(&problem, code, site, format, args);
        va_end(args);
        show_problem(problems, &problem);
    }
}

void np_problems_take(np_problems *problems, const neap_error *other)
{
    count_problem(problems, other->code);
    if (problems->error) {
        show_problem(problems, other);
    }
}
