#define _POSIX_C_SOURCE 200809L
#include "base/tuning.h"
#include "support/pipelines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const np_cpu sample_cpu = {"Sample CPU @ 2.50GHz", .cache_bytes = {49152, 2097152, 1}};

static size_t load_sample(char text[NP_TUNING_FILE_BYTES])
{
    memset(text, 0, NP_TUNING_FILE_BYTES);
    return scratch_load(NEAP_SOURCE_DIR "/tests/samples/version-1.tuning", text,
                        NP_TUNING_FILE_BYTES);
}

static void version_1_stays_readable(void **state)
{
    (void)state;
    char text[NP_TUNING_FILE_BYTES];
    size_t length = load_sample(text);
    neap_tuning tuning = {0};
    assert_null(np_tuning_parse(&sample_cpu, NK_ISA_AVX2, text, length, &tuning));
    assert_memory_equal(&tuning, (&(neap_tuning){sizeof tuning, 65536, 2097152, 16384}),
                        sizeof tuning);

    np_cpu others[] = {sample_cpu, sample_cpu};
    others[0].name[3] = '\0';
    others[1].cache_bytes[1] /= 2;
    for (int i = 0; i < 2; i++) {
        assert_non_null(np_tuning_parse(&others[i], NK_ISA_AVX2, text, length, &tuning));
    }
    assert_non_null(np_tuning_parse(&sample_cpu, NK_ISA_AVX512, text, length, &tuning));
}

static void every_cut_and_stray_byte_is_noticed(void **state)
{
    (void)state;
    char text[NP_TUNING_FILE_BYTES];
    size_t length = load_sample(text);
    neap_tuning tuning = {0};
    for (size_t at = 0; at + 1 < length; at++) {
        char *exact = memcpy(malloc(at + !at), text, at);
        assert_non_null(np_tuning_parse(&sample_cpu, NK_ISA_AVX2, exact, at, &tuning));
        free(exact);
        char old = text[at];
        text[at] = (char)(at % 2 ? '\0' : '~');
        assert_non_null(np_tuning_parse(&sample_cpu, NK_ISA_AVX2, text, length, &tuning));
        text[at] = old;
    }
    assert_int_equal(tuning.depth_bytes, 0);
}

static char warning[512];

static void keep_warning(void *user, neap_log_level level, const char *message)
{
    (void)user;
    assert_int_equal(level, NEAP_LOG_WARNING);
    (void)snprintf(warning, sizeof warning, "%s", message);
}

/* The values in force in a new context. */
static neap_tuning tuning_with(neap_context_options options, const neap_tuning *to_save)
{
    neap_error error;
    neap_context *context = NULL;
    options.size = sizeof options;
    options.log = &(neap_log){sizeof(neap_log), .write = keep_warning};
    warning[0] = '\0';
    assert_ok(neap_context_create(&options, &context, &error));
    if (to_save) {
        assert_ok(neap_tuning_save(context, to_save, &error));
    }
    neap_tuning values = *neap_context_tuning(context)->values;
    neap_context_release(context);
    return values;
}

#define TUNING(...) tuning_with((neap_context_options){0, __VA_ARGS__}, NULL)

static void options_come_before_the_file_and_that_before_the_defaults(void **state)
{
    neap_tuning defaults = *neap_context_tuning(*state)->defaults;
    assert_int_equal(defaults.block_bytes, neap_context_describe(*state)->cache_bytes[1] / 2);
    neap_tuning saved = {sizeof saved, 111, .thread_cycles = 333}, given = {sizeof given, 7};
    tuning_with((neap_context_options){.tuning_file = "new/folder/t"}, &saved);
    neap_tuning found = TUNING(.tuning = &given, .tuning_file = "new/folder/t");
    assert_memory_equal(&found, (&(neap_tuning){sizeof found, 7, defaults.block_bytes, 333}),
                        sizeof found);

    setenv("NEAP_TUNING", "new/folder/t", 1);
    assert_int_equal(TUNING(1).depth_bytes, 111);
    assert_int_equal(TUNING(.tuning_file = "off").depth_bytes, defaults.depth_bytes);
    assert_int_equal(TUNING(.ignore_environment = true).depth_bytes, defaults.depth_bytes);
    assert_int_equal(TUNING(.tuning_file = "absent").depth_bytes, defaults.depth_bytes);
    assert_string_equal(warning, "");

    neap_error error;
    neap_context *context = NULL;
    given.block_bytes = SIZE_MAX;
    neap_context_options options = {sizeof options, .tuning = &given};
    assert_fails(neap_context_create(&options, &context, &error), NEAP_ERROR_ARGUMENT,
                 "block_bytes");
    assert_null(context);
}

static neap_status refuse_reading(void *user, const char *path, const void **contents,
                                  size_t *bytes, neap_error *error)
{
    (void)path, (void)contents, (void)error;
    *bytes = 0;
    ++*(int *)user;
    return NEAP_ERROR_FILE;
}

static void the_usual_place_needs_the_environment_and_no_reader(void **state)
{
    (void)state;
    unsetenv("NEAP_TUNING");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "home", 1);
    tuning_with((neap_context_options){0}, &(neap_tuning){sizeof(neap_tuning), 111});
    assert_int_equal(TUNING(1).depth_bytes, 111);
    assert_int_not_equal(TUNING(.ignore_environment = true).depth_bytes, 111);
    int reads = 0;
    neap_reader reader = {sizeof reader, &reads, refuse_reading};
    assert_int_not_equal(TUNING(.reader = &reader).depth_bytes, 111);
    assert_int_equal(reads, 0);
    TUNING(.reader = &reader, .tuning_file = "t");
    assert_int_equal(reads, 1);
}

static void assert_ignored(const char *path, const char *reason)
{
    assert_int_not_equal(TUNING(.tuning_file = path).depth_bytes, 65536 + 1);
    assert_non_null(strstr(warning, path));
    assert_non_null(strstr(warning, reason));
}

static void a_bad_file_is_a_warning(void **state)
{
    (void)state;
    tuning_with((neap_context_options){.tuning_file = "t"}, &(neap_tuning){sizeof(neap_tuning)});
    char good[NP_TUNING_FILE_BYTES] = "";
    int head = (int)(scratch_load("t", good, sizeof good) - strlen("end\n"));
    const char *const lines[] = {"block_bytes 0",          "block_bytes -4",
                                 "block_bytes 1073741825", "block_bytes 99999999999999999999",
                                 "depth_bytes 1",          "tiles 4"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        char text[2 * NP_TUNING_FILE_BYTES];
        (void)snprintf(text, sizeof text, "%.*sdepth_bytes 65537\n%s\nend\n", head, good, lines[i]);
        assert_ignored(save_text("t", text), "a line is not");
    }
    assert_ignored(NEAP_SOURCE_DIR "/tests/samples/version-1.tuning", "another CPU");
    assert_ignored(save_text("t", "neap tuning 2\nend\n"), "later release");
    assert_ignored(save_text("t", ""), "empty");
    assert_ignored(NEAP_SOURCE_DIR "/README.md", "too long");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_ignored("pipe", "not a regular file");

    /* It is cut off inside a character, and so short of the buffer's end. */
    char path[1100] = "";
    for (size_t at = 0; at + 2 < sizeof path; at += 2) {
        memcpy(path + at, "é", sizeof "é");
    }
    neap_context *context = NULL;
    neap_error error;
    neap_context_options options = {sizeof options, .tuning_file = path};
    assert_ok(neap_context_create(&options, &context, &error));
    assert_null(neap_context_tuning(context)->path);
    neap_context_release(context);
}

static void no_tuning_changes_a_bit(void **state)
{
    (void)state;
    static const char graph[] = "inputs: {a: {}, b: {}, image: {}, filters: {}, qa: {}, qb: {}}\n"
                                "nodes:\n  product: tanh(matmul(a, b))\n  row: matmul(a[0], b)\n"
                                "  features: relu(conv(image, filters, pads=[1, 1, 1, 1]))\n"
                                "  whole: matmul_integer(qa, qb)\n  total: sum(softmax(b))\n"
                                "outputs: [product, row, features, whole, total]\n";
    const neap_arg inputs[] = {
        RANDOM("f32[37, 301]", -1, 1),       RANDOM("f32[301, 83]", -1, 1),
        RANDOM("f32[2, 35, 13, 11]", -1, 1), RANDOM("f32[41, 35, 3, 3]", -1, 1),
        RANDOM("u8[29, 203]", 0, 255),       RANDOM("i8[203, 70]", -128, 127)};
    const size_t values[] = {0, 1, 777, 4099, 50021, NEAP_TUNING_MOST};
    const size_t count = sizeof values / sizeof *values;
    op_results expected = {0};
    for (size_t i = 0; i < count * count; i++) {
        neap_tuning tuning = {sizeof tuning, values[i % count], values[i / count],
                              values[(i + i / count) % count]};
        neap_pipeline *pipeline = pipeline_in(
            (neap_context_options){.threads = 1 + (int)(i % 5), .tuning = &tuning}, graph);
        op_results got = run_on(pipeline, inputs, sizeof inputs / sizeof *inputs);
        expected = i == 0 ? got : expected;
        for (size_t output = 0; output < got.count; output++) {
            assert_tensor(got.items[output], 0, expected.items[output]);
        }
        neap_pipeline_release(pipeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_stays_readable),
        cmocka_unit_test(every_cut_and_stray_byte_is_noticed),
        cmocka_unit_test(options_come_before_the_file_and_that_before_the_defaults),
        cmocka_unit_test(the_usual_place_needs_the_environment_and_no_reader),
        cmocka_unit_test(a_bad_file_is_a_warning),
        cmocka_unit_test(no_tuning_changes_a_bit),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
