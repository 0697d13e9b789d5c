#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

typedef struct file {
    char bytes[512];
    size_t count;
} file;

static file npy(int version, const char *header, const void *data, size_t bytes)
{
    file made = {"\x93NUMPY", version == 1 ? 10 : 12};
    made.bytes[6] = (char)version;
    made.bytes[8] = (char)snprintf(made.bytes + made.count, 128, "%s", header);
    made.count += strlen(header);
    memcpy(made.bytes + made.count, data, bytes);
    made.count += bytes;
    return made;
}

static void assert_reads_as(neap_context *context, file input, neap_spec spec, const void *bytes)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    scratch_save("in.npy", input.bytes, input.count);
    assert_ok(neap_npy_read(context, "in.npy", &tensor, &error));
    assert_tensor_is(tensor, spec, bytes);
    neap_tensor_release(tensor);
}

static void reads_every_version_and_spelling(void **state)
{
    const char *headers[] = {
        "{'descr': '<i2', 'fortran_order': False, 'shape': (1, 3), }   \n",
        "{\"shape\":(1L,3L,),\"fortran_order\":False,\"descr\":\"=i2\"}",
    };
    int16_t values[] = {1, -2, 300};
    for (int version = 1; version <= 3; version++) {
        for (int i = 0; i < 2; i++) {
            assert_reads_as(*state, npy(version, headers[i], values, sizeof values),
                            (neap_spec){NEAP_I16, 2, {1, 3}}, values);
        }
    }
}

static void reads_big_endian_and_column_major(void **state)
{
    assert_reads_as(
        *state,
        npy(1, "{'descr': '>f8', 'fortran_order': False, 'shape': ()}", "\xbf\xf8\0\0\0\0\0\0", 8),
        (neap_spec){NEAP_F64}, (double[]){-1.5});
    assert_reads_as(*state,
                    npy(1, "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 1, 3)}",
                        "\0\1\0\4\0\2\0\5\0\3\1\0", 12),
                    (neap_spec){NEAP_U16, 3, {2, 1, 3}}, (uint16_t[]){1, 2, 3, 4, 5, 256});
    assert_reads_as(*state,
                    npy(1, "{'descr': '<f4', 'fortran_order': True, 'shape': (5, 0)}", "", 0),
                    (neap_spec){NEAP_F32, 2, {5, 0}}, "");
}

/* Every byte of the 2 x 3 array differs, so each one's place is checked. */
static void reads_every_type_in_every_order(void **state)
{
    static const char *const codes[] = {"u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"};
    for (int form = 0; form < 12 * 10; form++) {
        const bool is_big = form & 1, by_columns = form & 2;
        const int size = codes[form / 12][1] - '0';
        char header[100], stored[48], expected[48];
        for (int i = 0; i < 6 * size; i++) {
            const int element = i / size, byte = is_big ? size - 1 - i % size : i % size;
            const int place = by_columns ? element % 3 * 2 + element / 3 : element;
            stored[place * size + byte] = expected[i] = (char)i;
        }
        (void)snprintf(header, sizeof header,
                       "{'descr': '%c%s', 'fortran_order': %s, 'shape': (2, 3)}",
                       is_big ? '>' : '<', codes[form / 12], by_columns ? "True" : "False");
        assert_reads_as(*state, npy(form / 4 % 3 + 1, header, stored, 6 * (size_t)size),
                        (neap_spec){(neap_type)(NEAP_U8 + form / 12), 2, {2, 3}}, expected);
    }
}

static void writes_what_numpy_writes(void **state)
{
    neap_error error;
    uint8_t every_other[] = {7, 0, 8, 0, 9};
    neap_wrap_options options = {sizeof options, (int64_t[]){2}};
    neap_tensor *tensor = NULL;
    assert_ok(neap_tensor_wrap(*state, &(neap_spec){NEAP_U8, 1, {3}}, every_other, &options,
                               &tensor, &error));
    assert_ok(neap_npy_write(*state, "out.npy", tensor, &error));
    neap_tensor_release(tensor);

    char header[128];
    (void)snprintf(header, sizeof header, "%-117s\n",
                   "{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }");
    file expected = npy(1, header, "\7\10\11", 3);
    char written[512];
    assert_int_equal(scratch_load("out.npy", written, sizeof written), expected.count);
    assert_memory_equal(written, expected.bytes, expected.count);
}

static void keeps_every_type_and_rank(void **state)
{
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        neap_spec spec = {type, (int)type % (NEAP_MAX_RANK + 1), {2, 1, 3, 1, 2, 1, 2, 2}};
        neap_error error;
        neap_tensor *tensor = scratch_noise(*state, spec, type);
        neap_tensor *back = NULL;
        assert_ok(neap_npy_write(*state, "out.npy", tensor, &error));
        assert_ok(neap_npy_read(*state, "out.npy", &back, &error));
        assert_tensor_is(back, spec, neap_tensor_data(tensor));
        neap_tensor_release(back);
        neap_tensor_release(tensor);
    }
}

static void names_what_is_wrong(void **state)
{
#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape "}"
    static const struct {
        const char *header;
        neap_status code;
        const char *words;
    } cases[] = {
        {HEADER("'<u8'", "()"), NEAP_ERROR_UNSUPPORTED, "bad.npy: the element type '<u8'"},
        {HEADER("'|O'", "()"), NEAP_ERROR_UNSUPPORTED, "'|O'"},
        {HEADER("[('x', '<f4')]", "()"), NEAP_ERROR_UNSUPPORTED, "structured"},
        {HEADER("'<f4'", "(2,)"), NEAP_ERROR_FORMAT, "cut off: f32[2] takes 8 bytes, and 4"},
        {HEADER("'|u1'", "(2,)"), NEAP_ERROR_FORMAT, "longer than its array"},
        {HEADER("'<f4'", "(1000000000000,)"), NEAP_ERROR_FORMAT, "cut off"},
        {HEADER("'<f4'", "(4294967296, 4294967296)"), NEAP_ERROR_FORMAT, "too large"},
        {HEADER("'<f4'", "(-1,)"), NEAP_ERROR_FORMAT, "expected a size"},
        {HEADER("'<f4'", "(99999999999999999999,)"), NEAP_ERROR_FORMAT, "expected a size"},
        {HEADER("'<f4'", "(1,1,1,1,1,1,1,1,1)"), NEAP_ERROR_LIMIT, "rank"},
        {"{'descr': '<f4', 'shape': ()}", NEAP_ERROR_FORMAT, "another key"},
        {"{'shape': (), 'shape': ()}", NEAP_ERROR_FORMAT, "once each"},
        {"{'descr", NEAP_ERROR_FORMAT, "closing quote"},
    };
    neap_error error;
    neap_tensor *tensor = NULL;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        file bad = npy(1, cases[i].header, "data", 4);
        assert_fails(neap_npy_parse(*state, bad.bytes, bad.count, "bad.npy", &tensor, &error),
                     cases[i].code, cases[i].words);
    }
    file future = npy(4, HEADER("'<f4'", "()"), "data", 4);
    assert_fails(neap_npy_parse(*state, future.bytes, future.count, NULL, &tensor, &error),
                 NEAP_ERROR_UNSUPPORTED, "version 4");
    assert_fails(neap_npy_parse(*state, "PK\3\4 and more", 13, NULL, &tensor, &error),
                 NEAP_ERROR_FORMAT, ".npz");
    assert_fails(neap_npy_read(*state, "absent.npy", &tensor, &error), NEAP_ERROR_FILE,
                 "absent.npy");
}

static void refuses_every_cut(void **state)
{
    file whole = npy(2, HEADER("'<i2'", "(2,)"), "data", 4);
    for (size_t count = 0; count < whole.count; count++) {
        neap_tensor *tensor = NULL;
        assert_int_equal(neap_npy_parse(*state, whole.bytes, count, NULL, &tensor, NULL),
                         NEAP_ERROR_FORMAT);
        assert_null(tensor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_version_and_spelling),
        cmocka_unit_test(reads_big_endian_and_column_major),
        cmocka_unit_test(reads_every_type_in_every_order),
        cmocka_unit_test(writes_what_numpy_writes),
        cmocka_unit_test(keeps_every_type_and_rank),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(refuses_every_cut),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
