/* Options, the environment, the container's limits and the floating-point mode. */
#define _POSIX_C_SOURCE 200809L
#include "base/checked.h"
#include "base/container.h"
#include "base/float_mode.h"
#include "support/scratch.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static neap_status try_options(neap_context_options options, neap_error *error)
{
    neap_context *context;
    options.size = sizeof options;
    neap_status status = neap_context_create(&options, &context, error);
    neap_context_release(context);
    return status;
}

static void options_win_over_variables(void **state)
{
    (void)state;
    static const char *const variables[][2] = {{"NEAP_THREADS", "3"},
                                               {"NEAP_ISA", "Scalar"},
                                               {"NEAP_JIT", "off"},
                                               {"NEAP_FUSION", "on"},
                                               {"NEAP_MEMORY_LIMIT", "1.5G"}};
    for (size_t i = 0; i < NP_COUNT(variables); i++) {
        setenv(variables[i][0], variables[i][1], true);
    }
    neap_error error;
    neap_context *context;
    neap_limits limits = {sizeof limits, .plans = 2};
    neap_context_options options = {sizeof options, .threads = 5, .limits = &limits};
    assert_ok(neap_context_create(&options, &context, &error));
    const neap_context_info *info = neap_context_describe(context);
    assert_int_equal(info->threads, 5);
    assert_string_equal(info->isa, "scalar");
    assert_false(info->jit);
    assert_int_equal(info->fusion, NEAP_FUSION_ON);
    assert_int_equal(info->memory_limit, 3U << 29);
    assert_int_equal(info->limits->plans, 2);
    assert_int_equal(info->limits->nodes, 1000000);
    neap_context_release(context);

    options = (neap_context_options){sizeof options, .ignore_environment = true};
    assert_ok(neap_context_create(&options, &context, &error));
    info = neap_context_describe(context);
    assert_int_equal(info->threads, info->usable_cores);
    assert_true(info->jit && info->fusion == NEAP_FUSION_MAX && info->cache_bytes[0] > 0);
    neap_context_release(context);

    for (size_t i = 0; i < NP_COUNT(variables); i++) {
        setenv(variables[i][0], "2x", true);
        assert_fails(neap_context_create(NULL, &context, &error), NEAP_ERROR_ARGUMENT,
                     variables[i][0]);
        unsetenv(variables[i][0]);
    }
}

static void bad_options_are_named(void **state)
{
    (void)state;
    neap_error error;
    assert_fails(try_options((neap_context_options){.threads = -1}, &error), NEAP_ERROR_ARGUMENT,
                 "threads is -1");
    assert_fails(try_options((neap_context_options){.isa = "mmx"}, &error), NEAP_ERROR_ARGUMENT,
                 "'mmx'");
    assert_fails(try_options((neap_context_options){.device = "tpu:0"}, &error),
                 NEAP_ERROR_UNSUPPORTED, "'tpu:0'");
    assert_fails(try_options((neap_context_options){.memory_limit = 10}, &error), NEAP_ERROR_LIMIT,
                 "limit of 10");
#ifdef __x86_64__
    assert_fails(try_options((neap_context_options){.isa = "neon"}, &error), NEAP_ERROR_UNSUPPORTED,
                 "has: scalar");
#endif
}

static void older_and_newer_structs_are_read(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context;
    struct {
        neap_context_options known;
        int64_t later;
    } newer = {{sizeof newer}, 1};
    assert_fails(neap_context_create(&newer.known, &context, &error), NEAP_ERROR_UNSUPPORTED,
                 "field");
    newer.later = 0;
    assert_ok(neap_context_create(&newer.known, &context, &error));
    neap_context_release(context);
    neap_context_options older = {offsetof(neap_context_options, isa), 2, "not read"};
    assert_ok(neap_context_create(&older, &context, &error));
    neap_context_release(context);
    older.size = 0;
    assert_fails(neap_context_create(&older, &context, &error), NEAP_ERROR_ARGUMENT, "'size'");
}

static void sizes_have_units(void **state)
{
    (void)state;
    size_t bytes;
    assert_true(neap_size_parse("4096", &bytes) && bytes == 4096);
    assert_true(neap_size_parse("64k", &bytes) && bytes == 65536);
    assert_true(neap_size_parse("512 MiB", &bytes) && bytes == 1U << 29);
    static const char *const wrong[] = {"", "M", "-1", "1,5G", "1x", "inf", "1e30", "2GG", "."};
    for (size_t i = 0; i < NP_COUNT(wrong); i++) {
        assert_false(neap_size_parse(wrong[i], &bytes));
    }
}

static void plant(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char folder[256] = {0};
        mkdir(memcpy(folder, path, (size_t)(slash - path)), 0700);
    }
    scratch_save(path, text, strlen(text));
}

static void the_tightest_control_group_counts(void **state)
{
    (void)state;
    assert_true(np_container_read("absent").cores == INT64_MAX);

    plant("v2/proc/self/cgroup", "0::/games/one\n");
    plant("v2/sys/fs/cgroup/games/cpu.max", "250000 100000\n");
    plant("v2/sys/fs/cgroup/games/memory.max", "max\n");
    plant("v2/sys/fs/cgroup/games/one/cpu.max", "max 100000\n");
    plant("v2/sys/fs/cgroup/games/one/memory.max", "1048576\n");
    assert_int_equal(np_container_read("v2").cores, 3);
    assert_int_equal(np_container_read("v2").memory_bytes, 1048576);

    plant("v1/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/box/7\n3:memory:/box/7\n0::/\n");
    plant("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    plant("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    plant("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    assert_int_equal(np_container_read("v1").cores, 1);
    assert_int_equal(np_container_read("v1").memory_bytes, 4096);
    plant("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_true(np_container_read("v1").cores == INT64_MAX);
}

static void the_float_mode_is_set_and_restored(void **state)
{
    (void)state;
    volatile float one = 1;
    volatile float tiny = 0x1p-126F;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    np_float_mode saved = np_float_mode_enter(true);
    volatile float inside[] = {one + tiny, tiny / 2};
    np_float_mode_leave(saved);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    volatile float outside[] = {one + tiny, tiny / 2};
    fesetround(FE_TONEAREST);
    assert_int_equal(flags, 0);
    assert_true(inside[0] == 1 && inside[1] == 0);
    assert_true(outside[0] > 1 && outside[1] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_win_over_variables),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(older_and_newer_structs_are_read),
        cmocka_unit_test(sizes_have_units),
        cmocka_unit_test(the_tightest_control_group_counts),
        cmocka_unit_test(the_float_mode_is_set_and_restored),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
