/* The lines of the graph's YAML files that the page shows. */
#include "advice.h"
#include "report.h"

#include "platform.h"

#include <stdlib.h>
#include <string.h>

/* A longer file is shown only around its advisories. */
enum { WHOLE_FILE_LINES = 400, CONTEXT_LINES = 3, MOST_CHARACTERS = 400 };

static bool has_lines(const neap_profile *profile, const char *path)
{
    const neap_profile_node *node = NULL;
    for (size_t i = 0; (node = neap_profile_node_at(profile, i)); i++) {
        if (node->line > 0 && strcmp(node->file, path) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_near_advisory(const session *source, const char *path, int line)
{
    const neap_advisory *advisory = NULL;
    for (size_t i = 0; (advisory = session_advisory(source, i)); i++) {
        if (abs(advisory->line - line) <= CONTEXT_LINES && strcmp(advisory->file, path) == 0) {
            return true;
        }
    }
    return false;
}

static size_t line_bytes(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    return length + (strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0');
}

static void print_lines(const session *source, const char *path, char *text, json *out)
{
    int count = 0;
    for (const char *at = text; *at; at += line_bytes(at)) {
        count++;
    }
    json_open(out, NULL, '{');
    json_text(out, "file", path);
    json_open(out, "lines", '[');
    for (int line = 1; line <= count; line++) {
        char *next = text + line_bytes(text);
        text[strcspn(text, "\r\n")] = '\0';
        if (count <= WHOLE_FILE_LINES || is_near_advisory(source, path, line)) {
            char *clean = legible(text, MOST_CHARACTERS);
            json_open(out, NULL, '[');
            json_integer(out, NULL, line);
            json_text(out, NULL, clean);
            json_close(out, ']');
            free(clean);
        }
        text = next;
    }
    json_close(out, ']');
    json_close(out, '}');
}

/* A pipe cannot be read twice, and UTF-16 is left out. */
static void print_file(const session *source, const char *path, json *out)
{
    void *text = NULL;
    size_t bytes = 0;
    if (!inspect_path(path).is_regular ||
        neap_file_read(source->context, path, &text, &bytes, NULL) != NEAP_OK) {
        return;
    }
    if (strlen(text) == bytes) {
        print_lines(source, path, text, out);
    }
    neap_free(text);
}

void print_sources(const report *found, json *out)
{
    json_open(out, "sources", '[');
    const char *path = NULL;
    for (size_t i = 0; (path = neap_graph_file(found->source->graph, i)); i++) {
        if (has_lines(found->profile, path)) {
            print_file(found->source, path, out);
        }
    }
    json_close(out, ']');
}
