/* Tensors in files beside an ONNX model. */
#define _POSIX_C_SOURCE 200809L
#include "support/protobuf.h"
#include "support/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#define PATH "model/m.onnx"

static int make_files(void **state)
{
    const float numbers[] = {1, 2, 3};
    if (scratch_enter(state) != 0 || mkdir("model", 0700) != 0 || mkdir("model2", 0700) != 0) {
        return -1;
    }
    scratch_save("model/weights", numbers, sizeof numbers);
    scratch_save("model2/weights", numbers, sizeof numbers);
    return symlink("weights", "model/near") | symlink("../model2/weights", "model/far") |
           symlink("../model2", "model/folder") | mkfifo("model/pipe", 0600);
}

static piece entry(const char *key, const char *value)
{
    return value ? MESSAGE(13, text_field(1, key), text_field(2, value)) : (piece){0};
}

static piece model(const char *location, const char *offset, const char *length)
{
    return MODEL(13,
                 INITIALIZER("y", ONNX_FLOAT, "2", entry("location", location),
                             entry("offset", offset), entry("length", length), int_field(14, 1)),
                 graph_output("y"));
}

static void reads_beside_the_model(void **state)
{
    (void)state;
    assert_tensor(run_model(model("weights", "4", "8"), PATH, EMPTY_LIST).items[0], 0,
                  TENSOR("f32[2]", 2, 3));
    assert_tensor(run_model(model("./near", NULL, NULL), PATH, EMPTY_LIST).items[0], 0,
                  TENSOR("f32[2]", 1, 2));
    assert_model(model("model/../model2/weights", "0", NULL), EMPTY_LIST, 0,
                 TENSOR("f32[2]", 1, 2));
    neap_error error;
    neap_graph *graph = NULL;
    assert_ok(parse_model(model("weights", NULL, NULL), PATH, &graph, &error));
    assert_string_equal(neap_graph_file(graph, 1), "model/weights");
    neap_graph_release(graph);
}

static void check_refusal(piece refused, neap_status code, const char *words)
{
    neap_error error;
    assert_fails(parse_model(refused, PATH, NULL, &error), code, words);
    assert_string_equal(error.file, PATH);
    assert_string_equal(error.node, "y");
}

static void stays_within_the_folder(void **state)
{
    (void)state;
    char here[4096];
    assert_non_null(getcwd(here, sizeof here));
    const char *ways_out[] = {"../model2/weights", "./../absent", "far", "folder/weights", here};
    for (size_t i = 0; i < sizeof ways_out / sizeof *ways_out; i++) {
        check_refusal(model(ways_out[i], NULL, NULL), NEAP_ERROR_FORMAT, "outside the model's");
    }
    neap_error error;
    assert_fails(parse_model(model("weights", NULL, NULL), NULL, NULL, &error), NEAP_ERROR_FILE,
                 "without the model's path");
}

static void rejects_bad_files_and_ranges(void **state)
{
    (void)state;
    check_refusal(model("absent", NULL, NULL), NEAP_ERROR_FILE, "'model/absent'");
    check_refusal(model("pipe", NULL, NULL), NEAP_ERROR_FILE, "not a regular file");
    check_refusal(model(NULL, NULL, NULL), NEAP_ERROR_FORMAT, "no location");
    check_refusal(model("weights", "5", NULL), NEAP_ERROR_FORMAT, "has 12 bytes");
    check_refusal(model("weights", "9223372036854775807", NULL), NEAP_ERROR_FORMAT, "has 12 bytes");
    check_refusal(model("weights", "-4", NULL), NEAP_ERROR_FORMAT, "offset is '-4'");
    check_refusal(model("weights", "4x", NULL), NEAP_ERROR_FORMAT, "offset is '4x'");
    check_refusal(model("weights", "0", "12"), NEAP_ERROR_FORMAT, "needs 8 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_beside_the_model),
        cmocka_unit_test(stays_within_the_folder),
        cmocka_unit_test(rejects_bad_files_and_ranges),
    };
    return cmocka_run_group_tests(tests, make_files, scratch_leave);
}
