#include "arguments.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct flag {
    const char *name;
    const char *short_name;
    const char *expects; /* NULL for a flag without a value */
    bool (*set)(arguments *args, const char *value);
    unsigned bit;
} flag;

static bool add_word(words *list, const char *word)
{
    list->items[list->count++] = word;
    return true;
}

static bool add_input(arguments *args, const char *value)
{
    return add_word(&args->ports[NEAP_INPUTS], value);
}

static bool add_param(arguments *args, const char *value)
{
    return add_word(&args->ports[NEAP_PARAMS], value);
}

static bool add_output(arguments *args, const char *value)
{
    return add_word(&args->ports[NEAP_OUTPUTS], value);
}

static bool parse_count(const char *text, int *count)
{
    double number = 0;
    bool valid = text[strspn(text, "0123456789")] == '\0' && parse_number(text, &number) &&
                 number >= 1 && number <= INT_MAX;
    *count = valid ? (int)number : 0;
    return valid;
}

static bool set_threads(arguments *args, const char *value)
{
    return parse_count(value, &args->context.threads);
}

static bool set_block(arguments *args, const char *value)
{
    return parse_count(value, &args->block);
}

static bool set_rate(arguments *args, const char *value)
{
    return parse_count(value, &args->rate);
}

static bool set_encoding(arguments *args, const char *value)
{
    args->encoding = value;
    return true;
}

static bool set_tuning(arguments *args, const char *value)
{
    args->context.tuning_file = value;
    return true;
}

static bool set_isa(arguments *args, const char *value)
{
    args->context.isa = value;
    return true;
}

static bool parse_switch(const char *text, neap_switch *value)
{
    *value = strcasecmp(text, "on") == 0 ? NEAP_ON : NEAP_OFF;
    return *value == NEAP_ON || strcasecmp(text, "off") == 0;
}

static bool set_jit(arguments *args, const char *value)
{
    return parse_switch(value, &args->context.jit);
}

static bool set_fallback(arguments *args, const char *value)
{
    return parse_switch(value, &args->fallback);
}

static bool set_fusion(arguments *args, const char *value)
{
    args->context.fusion = neap_fusion_parse(value);
    return args->context.fusion != NEAP_FUSION_DEFAULT;
}

static bool set_device(arguments *args, const char *value)
{
    args->context.device = value;
    return true;
}

static bool set_memory_limit(arguments *args, const char *value)
{
    return neap_size_parse(value, &args->context.memory_limit) && args->context.memory_limit > 0;
}

static bool parse_time(const char *text, double *time)
{
    return parse_number(text, time) && *time > 0 && isfinite(*time);
}

static bool set_seconds(arguments *args, const char *value)
{
    return parse_time(value, &args->seconds);
}

static bool set_budget(arguments *args, const char *value)
{
    return parse_time(value, &args->budget_ms);
}

static bool add_silenced(arguments *args, const char *value)
{
    return add_word(&args->silenced, value);
}

static bool add_tap(arguments *args, const char *value)
{
    return add_word(&args->taps, value);
}

static bool set_html(arguments *args, const char *value)
{
    args->html = value;
    return true;
}

static bool set_trace(arguments *args, const char *value)
{
    args->trace = value;
    return true;
}

static bool set_dot(arguments *args, const char *value)
{
    args->dot = value;
    return true;
}

enum { FLAG_JSON = 1 << 24, FLAG_HELP = 1 << 25, FLAG_VERSION = 1 << 26 };

static const flag flags[] = {
    {"--input", "-i", "NAME=PATH", add_input, FLAG_INPUT},
    {"--param", "-p", "NAME=VALUE", add_param, FLAG_PARAM},
    {"--output", "-o", "NAME=PATH", add_output, FLAG_OUTPUT},
    {"--seconds", NULL, "a number above 0", set_seconds, FLAG_SECONDS},
    {"--block", NULL, "a number of frames above 0", set_block, FLAG_BLOCK},
    {"--rate", NULL, "a number of frames per second", set_rate, FLAG_RATE},
    {"--encoding", NULL, "f32, i16, i24 or i32", set_encoding, FLAG_ENCODING},
    {"--budget-ms", NULL, "a number above 0", set_budget, FLAG_BUDGET},
    {"--silence", NULL, "CODE or CODE:NODE", add_silenced, FLAG_SILENCE},
    {"--tap", NULL, "the name of a node", add_tap, FLAG_TAP},
    {"--html", NULL, "a path", set_html, FLAG_HTML},
    {"--trace", NULL, "a path", set_trace, FLAG_TRACE},
    {"--dot", NULL, "a path", set_dot, FLAG_DOT},
    {"--threads", NULL, "a whole number above 0", set_threads},
    {"--isa", NULL, "an instruction set", set_isa},
    {"--jit", NULL, "on or off", set_jit},
    {"--fusion", NULL, "max, on or off", set_fusion},
    {"--device", NULL, "a device", set_device},
    {"--fallback", NULL, "on or off", set_fallback, FLAG_FALLBACK},
    {"--memory-limit", NULL, "a size such as 512M", set_memory_limit},
    {"--tuning", NULL, "a path, or off", set_tuning},
    {"--align", .bit = FLAG_ALIGN},
    {"--strict", .bit = FLAG_STRICT},
    {"--check-finite", .bit = FLAG_CHECK_FINITE},
    {"--watch", .bit = FLAG_WATCH},
    {"--dump-passes", .bit = FLAG_DUMP_PASSES},
    {"--json", .bit = FLAG_JSON},
    {"--help", "-h", .bit = FLAG_HELP},
    {"--version", .bit = FLAG_VERSION},
    {NULL},
};

/* `value` receives what follows "--name=". */
static const flag *find_flag(const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    for (const flag *known = flags; known->name; known++) {
        if (known->short_name && strcmp(word, known->short_name) == 0) {
            return known;
        }
        if (strlen(known->name) == length && memcmp(word, known->name, length) == 0) {
            *value = word[length] ? word + length + 1 : NULL;
            return known;
        }
    }
    return NULL;
}

static bool take_flag(arguments *args, int *index, neap_error *error)
{
    const char *word = args->all[*index];
    const char *value = NULL;
    const flag *known = find_flag(word, &value);
    if (!known) {
        return fail(error, NULL, "unknown flag '%s'", word);
    }
    args->flags |= known->bit;
    if (!known->expects) {
        return !value || fail(error, NULL, "%s takes no value", known->name);
    }
    if (!value && *index + 1 < args->count) {
        value = args->all[++*index];
    }
    if (!value || !*value) {
        return fail(error, NULL, "%s needs a value: %s", word, known->expects);
    }
    return known->set(args, value) ||
           fail(error, NULL, "%s takes %s, not '%s'", known->name, known->expects, value);
}

static bool take_word(arguments *args, int index, neap_error *error)
{
    const char *word = args->all[index];
    if (!args->command) {
        args->command = word;
    } else if (!args->subject) {
        args->subject = word;
        bool is_script = strcmp(args->command, "run") == 0 && has_extension(word, ".lua");
        args->script = is_script ? index : 0;
    } else {
        return fail(error, NULL, "unexpected argument '%s'%s", word,
                    args->flags & FLAG_INPUT ? "; for a batch, quote the pattern: -i 'in/*.png'"
                                             : "");
    }
    return true;
}

bool arguments_parse(arguments *args, int count, char **all, neap_error *error)
{
    *args = (arguments){all, count, .context = {sizeof args->context}};
    for (int kind = NEAP_INPUTS; kind <= NEAP_OUTPUTS; kind++) {
        args->ports[kind].items = allocate_zeros((size_t)count, sizeof(char *));
    }
    args->silenced.items = allocate_zeros((size_t)count, sizeof(char *));
    args->taps.items = allocate_zeros((size_t)count, sizeof(char *));
    bool flags_ended = false;
    for (int i = 1; i < count && !args->script; i++) {
        bool is_flag = all[i][0] == '-' && !flags_ended;
        if (is_flag && strcmp(all[i], "--") == 0) {
            flags_ended = true;
        } else if (!(is_flag ? take_flag(args, &i, error) : take_word(args, i, error))) {
            return false;
        }
    }
    args->json = args->flags & FLAG_JSON;
    args->help = args->flags & FLAG_HELP;
    args->version = args->flags & FLAG_VERSION;
    args->flags &= FLAG_JSON - 1;
    return true;
}

void arguments_free(arguments *args)
{
    for (int kind = NEAP_INPUTS; kind <= NEAP_OUTPUTS; kind++) {
        free(args->ports[kind].items);
    }
    free(args->silenced.items);
    free(args->taps.items);
}

bool arguments_allow(const arguments *args, unsigned allowed, const char *taker, neap_error *error)
{
    for (const flag *known = flags; known->name; known++) {
        if (known->bit & args->flags & ~allowed) {
            return fail(error, NULL, "%s does not take %s", taker,
                        known->short_name ? known->short_name : known->name);
        }
    }
    return true;
}
