#include "ports.h"
#include "check.h"
#include "errors.h"
#include <string.h>

enum { FEW_PORTS = 8 };

static int table_of(neap_port_kind kind)
{
    return kind == NEAP_INPUTS ? NPL_INPUTS_AT : NPL_OUTPUTS_AT;
}

bool npl_has_ports(lua_State *L, neap_port_kind kind)
{
    int index = table_of(kind);
    int type = lua_type(L, index);
    if (type != LUA_TNIL && type != LUA_TTABLE) {
        npl_fail_kind(L, index, kind == NEAP_INPUTS ? "the inputs" : "the outputs",
                      "a table by name");
    }
    return type == LUA_TTABLE;
}

size_t npl_find_port(lua_State *L, const neap_pipeline *pipeline, neap_port_kind kind)
{
    const char *name =
        npl_check_text(L, -2, kind == NEAP_INPUTS ? "an input's name" : "an output's name");
    /* Among a few, this is quicker than the engine's search, which must hold off a reload. */
    const size_t count = neap_pipeline_port_count(pipeline, kind);
    for (size_t i = 0; count <= FEW_PORTS && i < count; i++) {
        const char *known = neap_pipeline_port(pipeline, kind, i)->name;
        if (known[0] == name[0] && strcmp(known, name) == 0) {
            return i;
        }
    }
    neap_error error;
    size_t index;
    npl_try(L, neap_pipeline_find(pipeline, kind, name, &index, &error), &error);
    return index;
}

_Noreturn void npl_fail_missing(lua_State *L, const neap_port *input)
{
    char text[1024];
    npl_fail(L, "input '%s' is missing; it takes %s", input->name,
             neap_pattern_format(&input->pattern, text, sizeof text));
}

static npl_ports read_tensors(npl_arguments *args, const neap_pipeline *pipeline,
                              neap_port_kind kind)
{
    lua_State *L = args->L;
    size_t count = neap_pipeline_port_count(pipeline, kind);
    npl_ports found = {npl_scratch(args, count, sizeof(neap_tensor *)), count, count};
    for (size_t i = 0; i < count; i++) {
        found.tensors[i] = NULL;
    }
    if (!npl_has_ports(L, kind)) {
        return found;
    }
    for (lua_pushnil(L); lua_next(L, table_of(kind)); lua_pop(L, 1)) {
        npl_tick(&args->timer);
        size_t index = npl_find_port(L, pipeline, kind);
        const npl_object *object = npl_test(L, args->module, -1);
        if (!object || object->kind != NPL_TENSOR) {
            int entry = lua_gettop(L);
            const char *word = kind == NEAP_INPUTS ? "input" : "output";
            npl_fail_kind(L, entry, lua_pushfstring(L, "%s '%s'", word, lua_tostring(L, -2)),
                          "a tensor");
        }
        found.missing -= found.tensors[index] == NULL;
        found.tensors[index] = npl_handle(L, object);
    }
    return found;
}

npl_ports npl_read_inputs(npl_arguments *args, const neap_pipeline *pipeline)
{
    npl_ports inputs = read_tensors(args, pipeline, NEAP_INPUTS);
    for (size_t i = 0; inputs.missing && i < inputs.count; i++) {
        if (!inputs.tensors[i]) {
            npl_fail_missing(args->L, neap_pipeline_port(pipeline, NEAP_INPUTS, i));
        }
    }
    return inputs;
}

npl_ports npl_read_outputs(npl_arguments *args, const neap_pipeline *pipeline)
{
    return read_tensors(args, pipeline, NEAP_OUTPUTS);
}
