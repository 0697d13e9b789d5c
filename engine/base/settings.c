#include "base/settings.h"

#include "base/checked.h"
#include "base/float_mode.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

typedef struct chooser {
    neap_context *context;
    const neap_context_options *options;
    np_trap trap;
} chooser;

neap_status np_options_read(const void *given, void *ours, size_t size, const char *what,
                            neap_error *error)
{
    memset(ours, 0, size);
    size_t given_size = given ? *(const size_t *)given : 0;
    if (given && (given_size < sizeof(size_t) || given_size > 4096)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "%s: the field 'size' is %zu; set it to the size of the struct", what,
                              given_size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                                  "%s: a field is set that Neap %s does not have", what,
                                  NEAP_VERSION);
        }
    }
    if (given) {
        memcpy(ours, given, given_size < size ? given_size : size);
    }
    memcpy(ours, &size, sizeof size);
    return NEAP_OK;
}

neap_fusion neap_fusion_parse(const char *text)
{
    return text ? (neap_fusion)(np_word_index("max|on|off", text) + 1) : NEAP_FUSION_DEFAULT;
}

const char *neap_fusion_name(neap_fusion fusion)
{
    static const char *const names[] = {"default", "max", "on", "off"};
    return (size_t)fusion < NP_COUNT(names) ? names[fusion] : "?";
}

/* How many bits the unit shifts by, or -1. */
static int unit_shift(const char *unit)
{
    if (!unit[0] || np_same_word(unit, "b")) {
        return 0;
    }
    int power = np_word_index("k|m|g|t", (const char[]){unit[0], '\0'}) + 1;
    return power > 0 && np_word_index("|b|ib", unit + 1) >= 0 ? 10 * power : -1;
}

bool neap_size_parse(const char *text, size_t *bytes)
{
    if (!text || !(np_is_digit(text[0]) || text[0] == '.')) {
        return false;
    }
    double amount;
    size_t length = np_parse_float(text, strlen(text), &amount);
    int shift = unit_shift(text + length + (text[length] == ' '));
    if (length == 0 || shift < 0) {
        return false;
    }
    np_float_mode mode = np_float_mode_enter(false);
    amount *= (double)(UINT64_C(1) << shift);
    bool fits = amount < (double)(SIZE_MAX / 2);
    if (fits) {
        *bytes = (size_t)amount;
    }
    np_float_mode_leave(mode);
    return fits;
}

const char *np_settings_variable(const neap_context_options *options, const char *name)
{
    const char *value = options->ignore_environment ? NULL : getenv(name);
    return value && value[0] ? value : NULL;
}

static _Noreturn void reject(chooser *c, const char *name, const char *value, const char *expected)
{
    np_raise(&c->trap, NEAP_ERROR_ARGUMENT, "%s is '%s', but must be %s", name, value, expected);
}

static void check_between(chooser *c, const char *name, int value, int most)
{
    if (value < 0 || value > most) {
        np_raise(&c->trap, NEAP_ERROR_ARGUMENT,
                 "%s is %d, but must be from 1 to %d, or 0 for the default", name, value, most);
    }
}

static int choose_threads(chooser *c)
{
    check_between(c, "threads", c->options->threads, NP_MOST_THREADS);
    if (c->options->threads > 0) {
        return c->options->threads;
    }
    int64_t threads = np_least(c->context->cpu.usable_cores, NP_MOST_THREADS);
    const char *text = np_settings_variable(c->options, "NEAP_THREADS");
    if (text && (np_parse_int(text, strlen(text), &threads) != strlen(text) || threads < 1 ||
                 threads > NP_MOST_THREADS)) {
        np_raise(&c->trap, NEAP_ERROR_ARGUMENT,
                 "NEAP_THREADS is '%s', but must be a whole number from 1 to %d", text,
                 NP_MOST_THREADS);
    }
    return (int)threads;
}

static nk_isa choose_isa(chooser *c)
{
    bool given = c->options->isa && c->options->isa[0];
    const char *source = given ? "isa" : "NEAP_ISA";
    const char *name = given ? c->options->isa : np_settings_variable(c->options, source);
    if (!name) {
        return c->context->best_isa;
    }
    char present[64];
    np_text list = np_text_over(present, sizeof present);
    nk_isa named = NK_ISA_COUNT;
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        named = np_same_word(name, nk_isa_name(isa)) ? isa : named;
        if (c->context->cpu.runs[isa]) {
            np_text_print(&list, "%s%s", list.length > 0 ? ", " : "", nk_isa_name(isa));
        }
    }
    if (named == NK_ISA_COUNT) {
        reject(c, source, name, "scalar, avx2, avx512 or neon");
    }
    if (!c->context->cpu.runs[named]) {
        np_raise(&c->trap, NEAP_ERROR_UNSUPPORTED,
                 "%s is '%s', which cannot run here; this machine has: %s", source, name, present);
    }
    return named;
}

static bool choose_jit(chooser *c)
{
    check_between(c, "jit", (int)c->options->jit, NEAP_OFF);
    const char *text = np_settings_variable(c->options, "NEAP_JIT");
    if (c->options->jit != NEAP_DEFAULT || !text) {
        return c->options->jit != NEAP_OFF;
    }
    int index = np_word_index("off|on|0|1|false|true", text);
    if (index < 0) {
        reject(c, "NEAP_JIT", text, "on or off");
    }
    return index % 2 == 1;
}

static neap_fusion choose_fusion(chooser *c)
{
    check_between(c, "fusion", (int)c->options->fusion, NEAP_FUSION_OFF);
    if (c->options->fusion != NEAP_FUSION_DEFAULT) {
        return c->options->fusion;
    }
    const char *text = np_settings_variable(c->options, "NEAP_FUSION");
    neap_fusion fusion = text ? neap_fusion_parse(text) : NEAP_FUSION_MAX;
    if (fusion == NEAP_FUSION_DEFAULT) {
        reject(c, "NEAP_FUSION", text, "max, on or off");
    }
    return fusion;
}

static size_t choose_memory_limit(chooser *c)
{
    if (c->options->memory_limit > 0) {
        return c->options->memory_limit;
    }
    size_t bytes = c->context->cpu.memory_bytes;
    const char *text = np_settings_variable(c->options, "NEAP_MEMORY_LIMIT");
    if (text && (!neap_size_parse(text, &bytes) || bytes == 0)) {
        reject(c, "NEAP_MEMORY_LIMIT", text, "a size such as 512M or 2G");
    }
    return bytes;
}

static void default_to(size_t *limit, size_t value)
{
    *limit = *limit > 0 ? *limit : value;
}

static void choose_limits(chooser *c, neap_limits *limits)
{
    np_check(&c->trap, np_options_read(c->options->limits, limits, sizeof *limits, "neap_limits",
                                       c->trap.error));
    default_to(&limits->nodes, 1000000);
    default_to(&limits->yaml_bytes, (size_t)64 << 20);
    default_to(&limits->yaml_nesting, 64);
    default_to(&limits->yaml_values, 10000000);
    default_to(&limits->expression_nesting, 200);
    default_to(&limits->graph_nesting, 32);
    default_to(&limits->image_pixels, (size_t)1 << 28);
    default_to(&limits->plans, 16);
    default_to(&limits->packed_bytes, (size_t)256 << 20);
    /* Each level is a call, and these fit a stack of 1 MB. */
    limits->yaml_nesting = limits->yaml_nesting < 1024 ? limits->yaml_nesting : 1024;
    limits->expression_nesting =
        limits->expression_nesting < 1024 ? limits->expression_nesting : 1024;
    limits->graph_nesting = limits->graph_nesting < 128 ? limits->graph_nesting : 128;
}

static void choose_all(void *argument)
{
    chooser *c = argument;
    neap_context *context = c->context;
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        context->best_isa = context->cpu.runs[isa] ? isa : context->best_isa;
    }
    context->isa = choose_isa(c);
    context->kernels = nk_kernels_for(context->isa);
    choose_limits(c, &context->limits);
    check_between(c, "arena", (int)c->options->arena, NEAP_OFF);

    neap_context_info *info = &context->info;
    info->isa = nk_isa_name(context->isa);
    info->threads = choose_threads(c);
    info->jit = choose_jit(c);
    info->fusion = choose_fusion(c);

    info->memory_limit = choose_memory_limit(c);
    info->arena = c->options->arena != NEAP_OFF;
    info->flush_denormals = c->options->flush_denormals;
}

neap_status np_settings_choose(neap_context *context, const neap_context_options *options,
                               neap_error *error)
{
    chooser c = {context, options, {.error = error}};
    return np_protect(&c.trap, choose_all, &c);
}
