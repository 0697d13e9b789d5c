/* The module's state, and the userdata that stand for native handles.
 *
 * Two rules keep the binding safe:
 * - Lua's errors jump, so an object exists before the handle that it is to own.
 * - Whatever allocates in Lua may run finalizers, which may close any object. So a function reads
 *   handles after its last such call, or holds them with nl_hold(). */
#ifndef NL_OBJECT_H
#define NL_OBJECT_H

#include <lauxlib.h>
#include <lua.h>
#include <neap/neap.h>

typedef enum nl_kind {
    NL_TENSOR,
    NL_VALUE,
    NL_GRAPH,
    NL_PIPELINE,
    NL_CONTEXT,
    NL_ADVISORIES, /* scripts never see this kind, or those after it */
    NL_BUNDLE,
    NL_BATCH,
    NL_KIND_COUNT
} nl_kind;

typedef struct nl_object {
    nl_kind kind;
    void *handle; /* NULL while empty, and once closed */
    size_t slot;
    size_t bytes;            /* the native memory that it keeps alive */
    struct nl_object *graph; /* of a value, which has it as its user value too */
} nl_object;

/* The handle of an NL_BATCH: tensors that wait for objects of their own. */
typedef struct nl_batch {
    size_t count;
    neap_tensor *tensors[];
} nl_batch;

/* Lua does not finalize what is made while a state closes, so the module lists every handle. */
typedef struct nl_slot {
    void *handle;
    nl_kind kind;
    size_t next_free;
} nl_slot;

/* The first upvalue of every function. It lives until the state closes. */
typedef struct nl_module {
    neap_context *context; /* NULL once the state is closing */
    neap_immediate *immediate;
    const void *metatables[NL_KIND_COUNT];
    int metatable_refs[NL_KIND_COUNT];
    nl_slot *slots;
    size_t slot_count;
    size_t first_free; /* slot_count if there is none */
    void *spill;       /* scratch that did not fit on the C stack */
    size_t live_bytes;
    size_t settled_bytes;    /* the least that was live since the last full collection */
    size_t unreported_bytes; /* what the collector has not been told about */
} nl_module;

/* The running function's module. Raises if the state is closing. */
nl_module *nl_enter(lua_State *L);

/* "tensor" */
const char *nl_kind_name(nl_kind kind);

/* Pushes the metatable of a kind, with what all objects share. The module is at `module`. */
void nl_define_kind(lua_State *L, int module, nl_kind kind);

/* Pushes an empty object. */
nl_object *nl_new(lua_State *L, nl_module *m, nl_kind kind);

/* Gives an empty object a reference to own. If it raises, it has released the handle. */
void nl_adopt(lua_State *L, nl_module *m, nl_object *object, void *handle, size_t bytes);
void nl_adopt_tensor(lua_State *L, nl_module *m, nl_object *object, neap_tensor *tensor);

/* Pushes an empty object that closes when the running function ends, by return or by error.
 * It must stay where it is on the stack. */
nl_object *nl_guard(lua_State *L, nl_module *m, nl_kind kind);

/* Gives an empty NL_BATCH its places, all NULL. */
nl_batch *nl_fill_batch(lua_State *L, nl_module *m, nl_object *object, size_t count);

/* The object at `index`, open or closed, or NULL if it is something else. */
nl_object *nl_test(lua_State *L, const nl_module *m, int index);

/* Raises if the object is closed, or is a value of a closed graph. */
void *nl_handle(lua_State *L, const nl_object *object);

/* Names the first argument of a method. */
#define NL_SELF "the object before the ':'"

/* The handle of the object at `index`. `what` names the argument if it is of another kind. */
void *nl_check(lua_State *L, const nl_module *m, int index, nl_kind kind, const char *what);

/* Like nl_check() for a tensor, graph, pipeline or context, but pushes a guard that keeps the
 * handle valid until the running function ends. */
void *nl_hold(lua_State *L, nl_module *m, int index, nl_kind kind, const char *what);

/* The same for an optional context. nil gives the module's. */
neap_context *nl_hold_context(lua_State *L, nl_module *m, int index);

/* The method `close`. */
int nl_close(lua_State *L);

/* Releases every handle that objects still own. */
void nl_release_all(nl_module *m);

#endif
