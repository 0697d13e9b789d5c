/* What the JIT asks of the system, and what happens when that is refused. */
#define _DEFAULT_SOURCE
#include "backends/cpu/jit/jit.h"

#include "support/map_case.h"
#include "support/scratch.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool refuses;
static int requests;

/* The linker sends the library's calls here. */
int __real_mprotect(void *pages, size_t size, int protection);
int __wrap_mprotect(void *pages, size_t size, int protection);

int __wrap_mprotect(void *pages, size_t size, int protection)
{
    if (protection & PROT_EXEC) {
        assert_int_equal(protection, PROT_READ | PROT_EXEC);
        requests++;
        if (refuses) {
            errno = EACCES;
            return -1;
        }
    }
    return __real_mprotect(pages, size, protection);
}

static test_sink t;
static map_case c;

static void begin(int64_t columns, const np_origin *origin)
{
    if (!open_sink(&t, NK_ISA_AVX2)) {
        skip();
    }
    refuses = false;
    requests = 0;
    c = (map_case){.rows = 50, .columns = columns};
    int x = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
    int root = case_add(&c, (np_instruction){NK_SQRT, NK_LANE_F32, {x}, .origin = origin});
    case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, root);
}

/* Returns the interpreter's code. */
static np_map_code add(np_map_code *code)
{
    np_program program = case_program(&c);
    np_map_hints hints = {c.columns, c.rows * c.columns};
    np_interpret(&t.sink, &program, hints, code);
    assert_true(np_jit_supports(t.context, &program));
    np_map_code interpreted = *code;
    if (np_jit_helps(hints)) {
        np_jit_add(&t.sink, &program, hints, code);
    }
    return interpreted;
}

static void maps_once_for_a_plan_and_unmaps_with_it(void **state)
{
    (void)state;
    begin(37, NULL);
    np_map_code codes[3];
    np_map_code interpreted = add(&codes[0]);
    add(&codes[1]);
    add(&codes[2]);
    assert_true(codes[0].run == interpreted.run);
    assert_true(np_jit_finish(&t.sink));
    assert_int_equal(requests, 1);
    np_region_free(&t.work);
    for (int i = 0; i < 3; i++) {
        assert_true(codes[i].run != interpreted.run);
        check_case(&c, &codes[i], 1);
    }
    void *page = NULL;
    memcpy(&page, &codes[0].run, sizeof page);
    assert_int_equal(msync(page, 1, MS_ASYNC), 0);
    close_sink(&t);
    assert_int_equal(msync(page, 1, MS_ASYNC), -1);
    assert_int_equal(errno, ENOMEM);
}

static void keeps_the_interpreter_when_refused(void **state)
{
    (void)state;
    begin(37, NULL);
    refuses = true;
    np_map_code code;
    np_map_code interpreted = add(&code);
    assert_false(np_jit_finish(&t.sink));
    assert_true(code.run == interpreted.run);
    check_case(&c, &code, 1);
    close_sink(&t);
}

static void leaves_many_short_rows_to_the_interpreter(void **state)
{
    (void)state;
    begin(3, NULL);
    np_map_code code;
    add(&code);
    assert_true(np_jit_finish(&t.sink));
    assert_int_equal(requests, 0);
    check_case(&c, &code, 1);
    close_sink(&t);
}

static void dumps_code_under_a_harmless_name(void **state)
{
    (void)state;
    begin(37, &(np_origin){.site.node = "../a b\n%s"});
    char folder[] = "dump";
    t.context->jit_dump_folder = folder;
    np_map_code code;
    add(&code);
    np_jit_pending function = ((np_jit_batch *)t.sink.backend_state)->items[0];
    const char *perf_map = np_region_print(&t.work, "/tmp/perf-%ld.map", (long)getpid());
    (void)remove(perf_map);
    assert_true(np_jit_finish(&t.sink));
    t.context->jit_dump_folder = NULL;

    const char *name = np_region_print(&t.work, "neap____a_b__s_%ld_0", (long)getpid());
    const char *path = np_region_print(&t.work, "dump/%s.bin", name);
    char text[4096];
    assert_int_equal(scratch_load(path, text, sizeof text), function.size);
    assert_memory_equal(text, function.bytes, function.size);
    text[scratch_load(perf_map, text, sizeof text)] = '\0';
    unsigned long long start = 0;
    memcpy(&start, &code.run, sizeof code.run);
    assert_string_equal(text,
                        np_region_print(&t.work, "%llx %zx %s\n", start, function.size, name));
    assert_int_equal(remove(perf_map) | remove(path) | remove(folder), 0);
    close_sink(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_once_for_a_plan_and_unmaps_with_it),
        cmocka_unit_test(keeps_the_interpreter_when_refused),
        cmocka_unit_test(leaves_many_short_rows_to_the_interpreter),
        cmocka_unit_test(dumps_code_under_a_harmless_name),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
