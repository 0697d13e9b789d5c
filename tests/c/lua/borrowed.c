/* A host's memory in its scripts, and a script's objects in its host. */
#define _DEFAULT_SOURCE
#include "states.h"
#include <pthread.h>
#include <sys/mman.h>

enum { COUNT = 1 << 16 };

typedef struct particle {
    float position[2];
    int32_t id;
} particle;

/* Once a loan has ended its pages are locked, so that any later touch crashes. */
typedef struct host {
    neap_context *context;
    lua_State *L;
    particle *particles;
    neap_tensor *tensor;
    int releases;
} host;

static neap_error error;

static void count_release(void *h)
{
    ((host *)h)->releases++;
}

static int detach_for_script(lua_State *L)
{
    host *h = lua_touserdata(L, lua_upvalueindex(1));
    neap_status status = neap_lua_detach(L, h->tensor, NULL);
    if (status == NEAP_OK) {
        assert_int_equal(mprotect(h->particles, COUNT * sizeof(particle), PROT_NONE), 0);
    }
    lua_pushstring(L, neap_status_name(status));
    return 1;
}

/* The positions become the global `t`. */
static void lend(host *h, bool read_only)
{
    *h = (host){0};
    assert_ok(neap_context_create(
        &(neap_context_options){sizeof(neap_context_options), .threads = 3}, &h->context, &error));
    h->L = open_state((neap_lua_options){.context = h->context});
    h->particles = mmap(NULL, COUNT * sizeof(particle), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < COUNT; i++) {
        h->particles[i] = (particle){{(float)i, 1}, i};
    }
    neap_wrap_options options = {sizeof options, (int64_t[]){sizeof(particle), sizeof(float)},
                                 read_only, count_release, h};
    assert_ok(neap_tensor_wrap(h->context, &(neap_spec){NEAP_F32, 2, {COUNT, 2}}, h->particles,
                               &options, &h->tensor, &error));
    assert_ok(neap_lua_push_tensor(h->L, h->tensor, &error));
    lua_setglobal(h->L, "t");
    lua_pushlightuserdata(h->L, h);
    lua_pushcclosure(h->L, detach_for_script, 1);
    lua_setglobal(h->L, "detach");
    run_lua(h->L, "function pipeline(build)\n"
                  "  g = neap.graph()\n"
                  "  g:output('y', build(g:input('x', 'f32', {'N', 2})))\n"
                  "  return g:compile()\n"
                  "end");
}

/* Nothing in Lua may retain the tensor any more. */
static void finish(host *h)
{
    run_lua(h->L, "assert(detach() == 'ok')");
    assert_int_equal(h->releases, 0);
    neap_tensor_release(h->tensor);
    assert_int_equal(h->releases, 1);
    lua_close(h->L);
    neap_context_release(h->context);
    munmap(h->particles, COUNT * sizeof(particle));
}

static void a_script_works_on_a_field_in_place(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    run_lua(h.L, "assert(t:get(7, 0) == 7 and not t.read_only)\n"
                 "t:set(0, 1, 5)\n"
                 "pipeline(function(x) return x * 2 end):run({x = t}, {y = t})");
    for (int i = 0; i < COUNT; i++) {
        const particle *p = &h.particles[i];
        assert_true(p->position[0] == (float)(2 * i) && p->position[1] == (i ? 2 : 10) &&
                    p->id == i);
    }
    finish(&h);
}

static void read_only_memory_is_not_written(void **state)
{
    (void)state;
    host h;
    lend(&h, true);
    assert_int_equal(mprotect(h.particles, COUNT * sizeof(particle), PROT_READ), 0);
    run_lua(h.L, "local p = pipeline(function(x) g:state('s', t); return -x end)\n"
                 "assert(t.read_only and t:to('cpu').read_only and not t:copy().read_only)\n"
                 "fails('read-only', t.set, t, 0, 0, 1)\n"
                 "fails('read-only', p.run, p, {x = t}, {y = t})\n"
                 "fails('read-only', p.start, p, {x = t}, {y = t})\n"
                 "fails('read-only', p.state, p, 's', t)\n"
                 "assert(p:run({x = t}).y:get(3, 0) == -3)");
    finish(&h);
}

static void what_shares_the_memory_is_detached_and_copies_last(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    assert_ok(neap_lua_push_tensor(h.L, h.tensor, &error));
    lua_setglobal(h.L, "again");
    run_lua(h.L, "local p = pipeline(function(x)\n"
                 "  return x + t + g:constant(t) + g:param('p', t) + g:state('s', t)\n"
                 "end)\n"
                 "p:set('p', t)\n"
                 "p:set_state('s', t)\n"
                 "p:run({x = t})\n"
                 "local shared, copy, same = t:to('cpu'), t:copy(), t:identity()\n"
                 "assert(detach() == 'ok')\n"
                 "for _, kept in ipairs({t, again, shared}) do\n"
                 "  for _, use in ipairs({'bytes', 'totable', 'copy', 'neg', 'item'}) do\n"
                 "    fails('detached', kept[use], kept)\n"
                 "  end\n"
                 "  fails('detached', kept.set, kept, 0, 0, 1)\n"
                 "  fails('detached', p.run, p, {x = kept})\n"
                 "  fails('detached', p.run, p, {x = copy}, {y = kept})\n"
                 "  assert(tostring(kept) == 'detached tensor')\n"
                 "end\n"
                 "assert(p:run({x = same}).y:get(9, 0) == 45 and copy:get(9, 0) == 9)\n"
                 "kept_pipeline = p");
    finish(&h);
}

static void jobs_that_use_the_memory_are_cancelled(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    run_lua(h.L, "local function slow(x) return x:noise({octaves = 8}):unsqueeze(1) + x end\n"
                 "local own = t:copy()\n"
                 "local reading = pipeline(slow):start({x = t})\n"
                 "local writing = pipeline(slow):begin({x = own}, {y = t})\n"
                 "local other = pipeline(neap.neg):start({x = own})\n"
                 "t:close()\n"
                 "assert(detach() == 'ok' and reading:done())\n"
                 "fails('detached', reading.wait, reading)\n"
                 "fails('detached', writing.step, writing, 1)\n"
                 "assert(other:wait().y:get(2, 0) == -2)\n"
                 "kept_jobs = {reading, writing, pipeline(slow):start({x = own})}");
    finish(&h);
}

static void a_callback_cannot_take_memory_from_its_run(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    run_lua(h.L, "local p = pipeline(neap.define_op('meddle', {run = function(x)\n"
                 "  assert(detach() == 'busy')\n"
                 "  return x\n"
                 "end}))\n"
                 "p:run({x = t}, {y = t})\n"
                 "local job = p:begin({x = t}, {y = t})\n"
                 "t:close()\n"
                 "job:wait()");
    finish(&h);
}

static void a_finalizer_may_detach_during_a_call(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    run_lua(h.L, "collectgarbage()\n"
                 "setmetatable({}, {__gc = detach})\n"
                 "local ok, rows = pcall(t.totable, t)\n"
                 "assert(ok and rows[#rows][1] == #rows - 1 or rows:find('detached'))\n"
                 "assert(tostring(t) == 'detached tensor')");
    finish(&h);
}

static void misuse_by_the_host_is_refused(void **state)
{
    (void)state;
    host h;
    lend(&h, false);
    lua_State *bare = luaL_newstate();
    assert_fails(neap_lua_push_tensor(bare, h.tensor, &error), NEAP_ERROR_ARGUMENT, "not open");
    assert_fails(neap_lua_push_tensor(h.L, NULL, &error), NEAP_ERROR_ARGUMENT, "NULL");
    assert_fails(neap_lua_detach(NULL, h.tensor, &error), NEAP_ERROR_ARGUMENT, "NULL");
    assert_ok(neap_lua_detach(bare, h.tensor, &error));
    assert_int_equal(lua_gettop(bare) + lua_gettop(h.L), 0);
    lua_close(bare);
    finish(&h);
}

static void *run_elsewhere(void *pipeline)
{
    neap_tensor *output = NULL;
    return neap_pipeline_run(pipeline, NULL, &output, NULL) == NEAP_ERROR_CALLBACK ? pipeline
                                                                                   : NULL;
}

static void a_host_keeps_what_a_script_made(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){0});
    run_lua(L, "local plain, calling = neap.graph(), neap.graph()\n"
               "plain:output('y', plain:param('p', 2) * 21)\n"
               "local same = neap.define_op('same', {run = function(x) return x end})\n"
               "calling:output('y', same(calling:param('p', 2)))\n"
               "return plain:compile(), calling:compile(), plain, neap.tensor(5)");
    neap_pipeline *plain = neap_pipeline_retain(neap_lua_to_pipeline(L, 1));
    neap_pipeline *calling = neap_pipeline_retain(neap_lua_to_pipeline(L, 2));
    assert_int_equal(neap_graph_port_count(neap_lua_to_graph(L, -2), NEAP_PARAMS), 1);
    assert_int_equal(neap_tensor_get_int(neap_lua_to_tensor(L, -1), 0), 5);
    assert_null(neap_lua_to_tensor(L, 1));

    pthread_t thread;
    void *was_refused;
    assert_int_equal(pthread_create(&thread, NULL, run_elsewhere, calling), 0);
    assert_int_equal(pthread_join(thread, &was_refused), 0);
    assert_non_null(was_refused);
    lua_close(L);

    neap_tensor *output = NULL;
    assert_fails(neap_pipeline_run(calling, NULL, &output, &error), NEAP_ERROR_CALLBACK,
                 "its own Lua state");
    assert_ok(neap_pipeline_run(plain, NULL, &output, &error));
    assert_int_equal(neap_tensor_get_int(output, 0), 42);
    neap_tensor_release(output);
    neap_pipeline_release(plain);
    neap_pipeline_release(calling);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_works_on_a_field_in_place),
        cmocka_unit_test(read_only_memory_is_not_written),
        cmocka_unit_test(what_shares_the_memory_is_detached_and_copies_last),
        cmocka_unit_test(jobs_that_use_the_memory_are_cancelled),
        cmocka_unit_test(a_callback_cannot_take_memory_from_its_run),
        cmocka_unit_test(a_finalizer_may_detach_during_a_call),
        cmocka_unit_test(misuse_by_the_host_is_refused),
        cmocka_unit_test(a_host_keeps_what_a_script_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
