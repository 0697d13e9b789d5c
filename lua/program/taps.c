#include "taps.h"

#include "folders.h"

#include <stdlib.h>
#include <string.h>

/* Whether `word` is NAME, or NAME=PATH where `end` is '='. */
static bool begins_with(const char *word, const char *name, char end)
{
    return strncmp(word, name, strlen(name)) == 0 && word[strlen(name)] == end;
}

static bool is_output(const session *self, const words *taps, const char *word, char end)
{
    const neap_port *port = NULL;
    for (size_t i = 0; (port = neap_graph_port(self->graph, NEAP_OUTPUTS, i)); i++) {
        if (begins_with(word, port->name, end)) {
            return true;
        }
    }
    for (size_t i = 0; i < taps->count; i++) {
        if (begins_with(word, taps->items[i], end)) {
            return true;
        }
    }
    return false;
}

static words list_taps(const session *self)
{
    const words *asked = &self->args->taps;
    const words *written = &self->args->ports[NEAP_OUTPUTS];
    words taps = {allocate_zeros(asked->count + written->count, sizeof *taps.items)};
    for (size_t i = 0; i < asked->count; i++) {
        if (!is_output(self, &taps, asked->items[i], '\0')) {
            taps.items[taps.count++] = new_text("%s", asked->items[i]);
        }
    }
    for (size_t i = 0; i < written->count; i++) {
        const char *word = written->items[i];
        if (!is_output(self, &taps, word, '=') && seems_named(word)) {
            taps.items[taps.count++] = new_text("%.*s", (int)strcspn(word, "="), word);
        }
    }
    return taps;
}

/* A name that no node has may be a misspelt output, which is the likelier slip. */
static void suggest_output(const session *self, const words *taps, neap_error *error)
{
    neap_pipeline *plain = NULL;
    if (neap_pipeline_create(self->graph, NULL, &plain, NULL) != NEAP_OK) {
        return;
    }
    for (size_t i = 0; i < taps->count; i++) {
        char *quoted = new_text("'%s'", taps->items[i]);
        size_t index = 0;
        neap_error other;
        if (strstr(error->message, quoted) && !strstr(error->message, "did you mean") &&
            neap_pipeline_find(plain, NEAP_OUTPUTS, taps->items[i], &index, &other) != NEAP_OK &&
            strstr(other.message, "did you mean")) {
            *error = other;
        }
        free(quoted);
    }
    neap_pipeline_release(plain);
}

bool create_with_taps(const session *self, neap_compile_options options, neap_pipeline **pipeline,
                      neap_error *error)
{
    words taps = list_taps(self);
    options.taps = taps.items;
    options.tap_count = taps.count;
    neap_status status = neap_pipeline_create(self->graph, &options, pipeline, error);
    if (status == NEAP_ERROR_NAME) {
        suggest_output(self, &taps, error);
    }
    if (status == NEAP_ERROR_NAME && !error->file[0]) {
        fail(error, self->args->subject, "%s", error->message);
    }
    for (size_t i = 0; i < taps.count; i++) {
        free((char *)taps.items[i]);
    }
    free(taps.items);
    return status == NEAP_OK;
}
