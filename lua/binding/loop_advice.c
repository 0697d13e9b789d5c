/* Puts the hot lines of a script into words. For these advisories, a run is one pass over the line,
 * or one sweep over the tensor. */
#include "advisories.h"
#include "binding.h"
#include "check.h"
#include "errors.h"
#include <neap/lua.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const codes[NPL_LOOP_KINDS + 1] = {"eager_loop", "element_loop", NULL};

typedef struct words {
    char text[1024];
} words;

static NEAP_PRINTF(2, 3) void say(words *out, const char *format, ...)
{
    size_t length = strlen(out->text);
    va_list args;
    va_start(args, format);
    (void)vsnprintf(out->text + length, sizeof out->text - length, format, args);
    va_end(args);
}

static void say_parts(words *out, const npl_loop *loop)
{
    for (int i = 0; i < loop->part_count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < loop->part_count ? ", " : " and ";
        say(out, "%s%s", separator, loop->parts[i].text);
    }
}

static void say_shape(words *out, const neap_spec *spec)
{
    say(out, "{");
    for (int axis = 0; axis < spec->rank; axis++) {
        say(out, "%s %lld", axis ? "," : "", (long long)spec->shape[axis]);
    }
    say(out, spec->rank ? " }" : "}");
}

static const char *variable_in(const npl_loop *loop)
{
    return loop->variable[0] ? loop->variable : "tensor";
}

static void word_eager(const npl_loop *loop, words *message, words *fix)
{
    say(message, "the line computes ");
    say_parts(message, loop);
    say(message, loop->part_count > 1 ? " one by one, each into a new tensor"
                                      : " on its own, into a new tensor each time");
    if (loop->is_in_callback) {
        say(fix, "give the operation this line in 'build' instead of 'run', so that it fuses with "
                 "the nodes around it");
        return;
    }
    say(fix, "move the line into a graph, before the loop");
    if (loop->spec.type != NEAP_NO_TYPE) {
        say(fix, ", over inputs such as g:input(\"%s\", \"%s\", ", variable_in(loop),
            neap_type_name(loop->spec.type));
        say_shape(fix, &loop->spec);
        say(fix, ")");
    }
    say(fix, "; compile it once, and in the loop call p:run(inputs, outputs) with the same two "
             "tables");
}

static void word_elements(const npl_loop *loop, words *message, words *fix)
{
    char spec[NEAP_SPEC_TEXT];
    const char *name = variable_in(loop);
    say(message, "the line calls ");
    say_parts(message, loop);
    say(message, " for one element of %s at a time",
        neap_spec_format(&loop->spec, spec, sizeof spec));
    if (!loop->writes) {
        say(fix,
            "use all of '%s' at once, as in %s * 2, %s:sum() or %s:compact(mask); if Lua needs "
            "every element, take %s:totable() before the loop",
            name, name, name, name, name);
        return;
    }
    say(fix, "compute all of '%s' at once, with the same arithmetic on whole tensors; ", name);
    say(fix, "neap.coordinates(");
    say_shape(fix, &loop->spec);
    say(fix, ") gives the indices, and neap.where() stands for an 'if'%s",
        loop->reads ? "" : "; for values that only Lua has, use neap.tensor(list)");
}

static uint64_t count_runs(const npl_loop *loop)
{
    double runs = loop->calls / loop->part_count;
    for (int axis = 0; loop->kind == NPL_ELEMENT_LOOP && axis < loop->spec.rank; axis++) {
        runs /= (double)loop->spec.shape[axis];
    }
    return runs < 1 ? 1 : (uint64_t)(runs + 0.5);
}

static neap_status add_advisory(neap_advisories *list, const npl_loop *loop, neap_error *error)
{
    words message = {""}, fix = {""};
    (loop->kind == NPL_EAGER_LOOP ? word_eager : word_elements)(loop, &message, &fix);
    uint64_t runs = count_runs(loop);
    neap_site site = {.file = loop->file, .line = loop->line};
    return neap_advisories_add(list, codes[loop->kind], &site, message.text, fix.text,
                               npl_loss_per_run(loop, runs), runs, error);
}

/* Of the hot ones among `count` lines. */
static neap_status gather(npl_module *m, const npl_loop *lines, size_t count, bool only_new,
                          neap_advisories **list, neap_error *error)
{
    neap_advisories *made = NULL;
    neap_status status = neap_advisories_create(m->context, &made, error);
    for (const npl_loop *loop = lines; status == NEAP_OK && loop < lines + count; loop++) {
        if (npl_is_hot(&m->loops, loop) && !(only_new && loop->is_received)) {
            status = add_advisory(made, loop, error);
        }
    }
    if (status != NEAP_OK) {
        neap_advisories_release(made);
        made = NULL;
    }
    *list = made;
    return status;
}

/* Pushes a guard, and then a table of the advisories. */
static void receive(lua_State *L, npl_module *m, npl_loop *lines, size_t count)
{
    neap_error error;
    neap_advisories *list;
    npl_object *guard = npl_guard(L, m, NPL_ADVISORIES);
    npl_try(L, gather(m, lines, count, false, &list, &error), &error);
    npl_adopt(L, m, guard, list, 0);
    for (npl_loop *loop = lines; loop < lines + count; loop++) {
        loop->is_received = npl_is_hot(&m->loops, loop);
    }
    npl_push_advisories(L, list, 0);
}

bool npl_push_new_loop_advisory(lua_State *L, npl_module *m)
{
    for (npl_loop *loop = m->loops.lines; loop < m->loops.lines + NPL_LOOP_LINES; loop++) {
        if (!loop->is_received && npl_is_hot(&m->loops, loop)) {
            receive(L, m, loop, 1);
            return lua_rawgeti(L, -1, 1) != LUA_TNIL;
        }
    }
    return false;
}

static int list_advisories(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 0);
    receive(L, m, m->loops.lines, NPL_LOOP_LINES);
    return 1;
}

static int silence(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    const char *code = npl_check_text(L, 1, "the code");
    for (int kind = 0; kind < NPL_LOOP_KINDS; kind++) {
        if (strcmp(code, codes[kind]) == 0) {
            m->loops.is_silenced[kind] = true;
            return 0;
        }
    }
    for (size_t i = 0; neap_advisory_code(i); i++) {
        if (strcmp(code, neap_advisory_code(i)) == 0) {
            npl_fail(L, "'%s' is about a pipeline; write p:silence(\"%s\")", code, code);
        }
    }
    npl_fail_unknown(L, "advisory code", code, codes);
}

neap_status neap_lua_advisories(lua_State *L, neap_advisories **list, neap_error *error)
{
    npl_module *m = L && lua_checkstack(L, 1) ? npl_find_module(L) : NULL;
    if (!m || !list) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "cannot list advisories: %s",
                              m ? "there is no place for them"
                                : "neap is not open in this Lua state");
    }
    return gather(m, m->loops.lines, NPL_LOOP_LINES, true, list, error);
}

const luaL_Reg npl_advice_functions[] = {
    {"advisories", list_advisories}, {"silence", silence}, {"on_advisory", npl_set_handler}, {0}};
