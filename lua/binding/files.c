/* Reading and writing images and tensor files. */
#include "binding.h"

#include "check.h"
#include "collector.h"
#include "errors.h"
#include <neap/media.h>
#include <stdlib.h>
#include <string.h>

static bool is_safetensors(const char *path)
{
    const char *extension = strrchr(path, '.');
    const char *expected = ".safetensors";
    if (!extension || strlen(extension) != strlen(expected)) {
        return false;
    }
    for (size_t i = 1; expected[i]; i++) {
        if (extension[i] != expected[i] && extension[i] != expected[i] - 'a' + 'A') {
            return false;
        }
    }
    return true;
}

static void push_safetensors(lua_State *L, npl_module *m, neap_context *context, const char *path)
{
    neap_error error;
    neap_bundle *bundle;
    npl_object *guard = npl_guard(L, m, NPL_BUNDLE);
    neap_status status = neap_safetensors_read(context, path, &bundle, &error);
    if (status != NEAP_OK && npl_reclaim(L, m, context, &error)) {
        status = neap_safetensors_read(context, path, &bundle, &error);
    }
    npl_try(L, status, &error);
    npl_adopt(L, m, guard, bundle, 0);
    lua_newtable(L);
    const neap_named_tensor *entry;
    for (size_t i = 0; (entry = neap_bundle_at(bundle, i)) != NULL; i++) {
        npl_object *object = npl_new(L, m, NPL_TENSOR);
        npl_adopt_tensor(L, m, object, neap_tensor_retain(entry->tensor));
        lua_setfield(L, -2, entry->name);
    }
}

static int read_file(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    const char *path = npl_check_text(L, 1, "the path");
    int option = npl_spread_options(L, 2, (const char *const[]){"context", NULL});
    neap_context *context = npl_hold_context(L, m, option);
    npl_collect(L, m, context);

    neap_media_facts facts = {.size = sizeof facts, .format = "safetensors"};
    if (is_safetensors(path)) {
        push_safetensors(L, m, context, path);
    } else {
        neap_error error;
        neap_tensor *tensor;
        npl_object *object = npl_new(L, m, NPL_TENSOR);
        neap_status status = neap_media_read(context, path, &tensor, &facts, &error);
        if (status != NEAP_OK && npl_reclaim(L, m, context, &error)) {
            status = neap_media_read(context, path, &tensor, &facts, &error);
        }
        npl_try(L, status, &error);
        npl_adopt_tensor(L, m, object, tensor);
    }
    npl_push_facts(L);
    npl_set_text(L, "format", facts.format);
    if (facts.rate > 0) {
        npl_set_count(L, "rate", (uint64_t)facts.rate);
        npl_set_count(L, "channels", (uint64_t)facts.channels);
        npl_set_count(L, "frames", (uint64_t)facts.frames);
    }
    return 2;
}

static void write_safetensors(lua_State *L, npl_module *m, const char *path, int table)
{
    if (!lua_istable(L, table)) {
        npl_fail_kind(L, table, "what goes into a .safetensors file", "a table of tensors by name");
    }
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    neap_named_tensor *tensors = npl_scratch(&args, npl_count_entries(L, table), sizeof *tensors);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
        tensors[count].name = npl_check_text(L, -2, "a tensor's name");
        tensors[count].tensor = npl_check(L, m, -1, NPL_TENSOR, "each entry of the table");
    }
    /* The order of a Lua table changes from run to run, and the file's bytes should not. */
    qsort(tensors, count, sizeof *tensors, npl_compare_names);
    neap_error error;
    neap_status status = neap_safetensors_write(m->context, path, tensors, count, &error);
    npl_arguments_end(m);
    npl_try(L, status, &error);
}

static int write_file(lua_State *L)
{
    enum { QUALITY = 3, RATE, ENCODING };
    static const char *const names[] = {"format", "channels", "frames", "quality",
                                        "rate",   "encoding", NULL};
    npl_module *m = npl_enter(L);
    npl_refuse_in_sandbox(L, m, "write files");
    /* Facts pass for options, as in neap.write(path, neap.read(other)), and have three more keys.
     */
    bool has_facts = lua_gettop(L) == 3 && npl_is_facts(L, 3);
    if (!has_facts) {
        npl_take_arguments(L, 3);
    }
    const char *path = npl_check_text(L, 1, "the path");
    int skipped = has_facts ? 0 : QUALITY;
    int first = npl_spread_options(L, 3, names + skipped) - skipped;
    neap_media_options options = {
        .size = sizeof options,
        .quality = npl_optional_count(L, first + QUALITY, "option 'quality'"),
        .encoding = npl_optional_text(L, first + ENCODING, "option 'encoding'"),
        .rate = npl_optional_count(L, first + RATE, "option 'rate'")};
    if (is_safetensors(path)) {
        write_safetensors(L, m, path, 2);
        return 0;
    }
    neap_error error;
    const neap_tensor *tensor = npl_check(L, m, 2, NPL_TENSOR, "what is written");
    npl_try(L, neap_media_write(m->context, path, tensor, &options, &error), &error);
    return 0;
}

const luaL_Reg npl_file_functions[] = {{"read", read_file}, {"write", write_file}, {0}};
