#include "advice.h"

#include <stdlib.h>
#include <string.h>

/* These are about how the pipeline is called, which is up to the program. */
static const char *const callers_codes[] = {"output_allocated", "replanned"};

/* The code that CODE or CODE:NODE names, or NULL. */
static const char *code_of(const char *word)
{
    size_t length = strcspn(word, ":");
    const char *code = NULL;
    for (size_t i = 0; (code = neap_advisory_code(i)); i++) {
        if (strlen(code) == length && memcmp(code, word, length) == 0) {
            break;
        }
    }
    return code;
}

static bool fail_on_code(const char *word, neap_error *error)
{
    char *known = new_text("%s", neap_advisory_code(0));
    for (size_t i = 1; neap_advisory_code(i); i++) {
        char *longer = new_text("%s, %s", known, neap_advisory_code(i));
        free(known);
        known = longer;
    }
    fail(error, NULL, "unknown advisory '%.*s'; there are %s", (int)strcspn(word, ":"), word,
         known);
    free(known);
    return false;
}

bool check_silenced(const arguments *args, neap_error *error)
{
    for (size_t i = 0; i < args->silenced.count; i++) {
        if (!code_of(args->silenced.items[i])) {
            return fail_on_code(args->silenced.items[i], error);
        }
    }
    return true;
}

bool silence_advisories(const session *self, neap_error *error)
{
    neap_status status = NEAP_OK;
    for (size_t i = 0; !status && i < sizeof callers_codes / sizeof *callers_codes; i++) {
        status = neap_pipeline_silence(self->pipeline, callers_codes[i], NULL, error);
    }
    for (size_t i = 0; !status && i < self->args->silenced.count; i++) {
        const char *word = self->args->silenced.items[i];
        const char *colon = strchr(word, ':');
        status =
            neap_pipeline_silence(self->pipeline, code_of(word), colon ? colon + 1 : NULL, error);
    }
    return status == NEAP_OK;
}

void find_advisories(session *self)
{
    neap_advisories_release(self->advisories);
    self->advisories = NULL;
    neap_error error;
    if (neap_pipeline_advisories(self->pipeline, &self->advisories, &error) != NEAP_OK) {
        say("neap: cannot list the advisories: %s\n", error.message);
    }
}

const neap_advisory *session_advisory(const session *self, size_t index)
{
    return self->advisories ? neap_advisories_at(self->advisories, index) : NULL;
}

static void print_advisory(json *out, const neap_advisory *advisory)
{
    json_open(out, NULL, '{');
    json_text(out, "code", advisory->code);
    json_text(out, "severity", advisory->severity);
    json_text(out, "node", advisory->node);
    json_text(out, "file", advisory->file);
    json_integer(out, "line", advisory->line);
    json_text(out, "message", advisory->message);
    json_text(out, "fix", advisory->fix);
    json_number(out, "cost_us", advisory->cost_us);
    json_integer(out, "count", (int64_t)advisory->count);
    json_bool(out, "can_apply", advisory->can_apply);
    json_close(out, '}');
}

void print_advisories(const neap_advisories *list, json *out)
{
    if (out) {
        json_open(out, "advisories", '[');
    }
    const neap_advisory *advisory = NULL;
    for (size_t i = 0; list && (advisory = neap_advisories_at(list, i)); i++) {
        if (out) {
            print_advisory(out, advisory);
        } else {
            say("%s\n", advisory->text);
        }
    }
    if (out) {
        json_close(out, ']');
    }
}

void session_advise(session *self, json *out)
{
    find_advisories(self);
    print_advisories(self->advisories, out);
}

bool pass_strictly(const session *self, neap_error *error)
{
    if (!(self->args->flags & FLAG_STRICT) || (self->advisories && !session_advisory(self, 0))) {
        return true;
    }
    (void)fflush(stdout);
    return fail(error, NULL, "--strict allows no advisories; follow them, or use --silence CODE");
}
