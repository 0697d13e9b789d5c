/* The module's state, and the userdata that stand for native handles.
 *
 * Two rules keep the binding safe:
 * - Lua's errors jump, so an object exists before the handle that it is to own.
 * - Whatever allocates in Lua may run finalizers, which may close any object. So a function reads
 *   handles after its last such call, or holds them with npl_hold(). */
#ifndef NPL_OBJECT_H
#define NPL_OBJECT_H

#include "links.h"
#include "loops.h"
#include <lauxlib.h>
#include <lua.h>
#include <neap/neap.h>

typedef enum npl_kind {
    NPL_TENSOR,
    NPL_VALUE,
    NPL_GRAPH,
    NPL_PIPELINE,
    NPL_CONTEXT,
    NPL_JOB,
    NPL_ADVISORIES, /* scripts never see this kind, or those after it */
    NPL_PROFILE,
    NPL_BUNDLE,
    NPL_BATCH,
    NPL_LOAN, /* the kind of a slot only */
    NPL_KIND_COUNT
} npl_kind;

typedef struct npl_loan npl_loan;
typedef struct npl_gate npl_gate;

typedef struct npl_object {
    npl_kind kind;
    void *handle; /* NULL while empty, and once closed */
    size_t slot;
    size_t bytes;             /* the native memory that it keeps alive */
    struct npl_object *graph; /* of a value, which has it as its user value too */
    npl_loan *loan;           /* of a tensor that was lent */
} npl_object;

/* The handle of an NPL_BATCH: tensors that wait for objects of their own. */
typedef struct npl_batch {
    size_t count;
    neap_tensor *tensors[];
} npl_batch;

/* Lua does not finalize what is made while a state closes, so the module lists every handle. */
typedef struct npl_slot {
    void *handle;
    npl_kind kind;
    uint64_t serial; /* counts the handles taken before it */
    size_t next;     /* in the list of free slots, or that of postponed ones */
} npl_slot;

/* The first upvalue of every function. It lives until the state closes. */
typedef struct npl_module {
    neap_context *context;     /* NULL once the state is closing */
    neap_immediate *immediate; /* NULL until it is needed */
    const void *metatables[NPL_KIND_COUNT];
    int metatable_refs[NPL_KIND_COUNT];
    npl_slot *slots;
    size_t slot_count;
    size_t first_free; /* slot_count if there is none */
    uint64_t serial;
    npl_link loans, jobs;
    npl_gate *gate;

    /* An engine call that has called back may be using any handle older than itself. Closing one
     * of those postpones its release. */
    lua_State *caller;    /* of the innermost engine call; NULL outside them */
    uint64_t call_serial; /* likewise, or 0 */
    int callback_depth;
    bool has_called_back; /* the latest engine call */
    size_t first_postponed;
    size_t postponed_count;

    void *spill; /* scratch that did not fit on the C stack */
    size_t live_bytes;
    size_t settled_bytes;    /* the least that was live since the last full collection */
    size_t unreported_bytes; /* what the collector has not been told about */
    bool is_repeating;       /* a function that has run out of memory */

    bool has_advice; /* that a handler may be waiting for */
    bool is_delivering;
    lua_Integer handler_count;
    npl_loops loops;
} npl_module;

/* The running function's module. Raises if the state is closing. */
npl_module *npl_enter(lua_State *L);

/* Releases what callbacks have closed. No engine call may be in progress. */
void npl_release_postponed(npl_module *m);

/* "tensor" */
const char *npl_kind_name(npl_kind kind);

/* Pushes the metatable of a kind, with what all objects share. The module is at `module`. */
void npl_define_kind(lua_State *L, int module, npl_kind kind);

/* Pushes an empty object. */
npl_object *npl_new(lua_State *L, npl_module *m, npl_kind kind);

/* Gives an empty object a reference to own. If it raises, it has released the handle. */
void npl_adopt(lua_State *L, npl_module *m, npl_object *object, void *handle, size_t bytes);
void npl_adopt_tensor(lua_State *L, npl_module *m, npl_object *object, neap_tensor *tensor);

/* The same, for a handle that is not of the object's own kind. */
void npl_adopt_as(lua_State *L, npl_module *m, npl_object *object, npl_kind kind, void *handle,
                  size_t bytes);

/* Pushes an empty object that closes when the running function ends, by return or by error.
 * It must stay where it is on the stack. */
npl_object *npl_guard(lua_State *L, npl_module *m, npl_kind kind);

/* Gives an empty NPL_BATCH its places, all NULL. */
npl_batch *npl_fill_batch(lua_State *L, npl_module *m, npl_object *object, size_t count);

/* The object at `index`, open or closed, or NULL if it is something else. */
npl_object *npl_test(lua_State *L, const npl_module *m, int index);

/* "closed" for a closed object or a value of a closed graph, "detached", or NULL if it is open. */
const char *npl_ending(const npl_object *object);

/* Raises unless the object is open. */
void *npl_handle(lua_State *L, const npl_object *object);

/* Names the first argument of a method. */
#define NPL_SELF "the object before the ':'"

/* The handle of the object at `index`. `what` names the argument if it is of another kind. */
void *npl_check(lua_State *L, const npl_module *m, int index, npl_kind kind, const char *what);

/* Like npl_check() for a graph, pipeline, context or tensor that is not lent, but pushes a guard
 * that keeps the handle valid until the running function ends. */
void *npl_hold(lua_State *L, npl_module *m, int index, npl_kind kind, const char *what);

/* The same for an optional context. nil gives the module's. */
neap_context *npl_hold_context(lua_State *L, npl_module *m, int index);

/* The method `close`. */
int npl_close(lua_State *L);

/* Releases every handle that objects still own. */
void npl_release_all(npl_module *m);

#endif
