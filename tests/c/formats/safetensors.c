#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

#define PATH "w.safetensors"
#define ENTRY(name, type, shape, offsets) \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

typedef struct file {
    char bytes[1024];
    size_t count;
} file;

static file safetensors(const char *header, const void *data, size_t bytes)
{
    file made = {0};
    uint64_t length = (uint64_t)snprintf(made.bytes + 8, 900, "%s", header);
    memcpy(made.bytes, &length, 8);
    memcpy(made.bytes + 8 + length, data, bytes);
    made.count = 8 + length + bytes;
    return made;
}

static neap_status read_made(neap_context *context, file made, neap_bundle **bundle,
                             neap_error *error)
{
    scratch_save(PATH, made.bytes, made.count);
    return neap_safetensors_read(context, PATH, bundle, error);
}

static void reads_any_legal_json(void **state)
{
    const char *header =
        "{ \"__metadata__\" : {\"format\": \"pt\", \"nul\": \"\\u0000\"},\n"
        "  \"caf\\u00e9\\ud83d\\ude00\\n\\\"\" : {\"data_offsets\": [4, 8], \"shape\": [2],\n"
        "      \"extra\": [-1.5e+3, true, null, {}], \"dtype\": \"BF16\"},\n"
        "  " ENTRY("", "I32", "", "0,4") "," ENTRY("\xc3\xa4", "F64", "0,7", "8,8") "}  ";
    neap_error error;
    neap_bundle *bundle = NULL;
    assert_ok(
        read_made(*state, safetensors(header, "\5\1\0\0\xc0\x3f\x20\xc1", 8), &bundle, &error));
    assert_string_equal(neap_bundle_at(bundle, 0)->name, "caf\xc3\xa9\xf0\x9f\x98\x80\n\"");
    assert_tensor_is(neap_bundle_at(bundle, 0)->tensor, (neap_spec){NEAP_F32, 1, {2}},
                     (float[]){1.5F, -10});
    assert_string_equal(neap_bundle_at(bundle, 2)->name, "\xc3\xa4");
    assert_tensor_is(neap_bundle_at(bundle, 2)->tensor, (neap_spec){NEAP_F64, 2, {0, 7}}, "");
    assert_null(neap_bundle_at(bundle, 3));
    neap_tensor *kept = neap_tensor_retain(neap_bundle_at(bundle, 1)->tensor);
    neap_bundle_release(bundle);
    assert_tensor_is(kept, (neap_spec){NEAP_I32}, (int32_t[]){261});
    neap_tensor_release(kept);
}

static void writes_aligned_data(void **state)
{
    neap_error error;
    neap_named_tensor named[] = {{"a"}, {"b"}};
    neap_wrap_options backwards = {sizeof backwards, (int64_t[]){-1}};
    uint8_t bytes[] = {1, 2, 3};
    int16_t word = 0x504;
    assert_ok(neap_tensor_wrap(*state, &(neap_spec){NEAP_U8, 1, {3}}, bytes + 2, &backwards,
                               &named[0].tensor, &error));
    assert_ok(
        neap_tensor_wrap(*state, &(neap_spec){NEAP_I16}, &word, NULL, &named[1].tensor, &error));
    assert_ok(neap_safetensors_write(*state, PATH, named, 2, &error));
    file expected =
        safetensors("{" ENTRY("a", "U8", "3", "2,5") "," ENTRY("b", "I16", "", "0,2") "}       ",
                    "\4\5\3\2\1", 5);
    char written[1024];
    assert_int_equal(scratch_load(PATH, written, sizeof written), expected.count);
    assert_memory_equal(written, expected.bytes, expected.count);

    const char *bad_names[] = {"a", "__metadata__", "\xff"};
    for (int i = 0; i < 3; i++) {
        named[1].name = bad_names[i];
        assert_fails(neap_safetensors_write(*state, PATH, named, 2, &error), NEAP_ERROR_NAME, PATH);
    }
    assert_int_equal(scratch_load(PATH, written, sizeof written), expected.count);
    neap_tensor_release(named[0].tensor);
    neap_tensor_release(named[1].tensor);
}

static void keeps_every_type_and_name(void **state)
{
    neap_named_tensor named[NEAP_F64];
    char names[NEAP_F64][32];
    for (int i = 0; i < NEAP_F64; i++) {
        (void)snprintf(names[i], sizeof names[i], "\"\\\t/\xe2\x82\xac%d", i);
        neap_spec spec = {(neap_type)(i + 1), i % 4, {3, 1, i % 3}};
        named[i] = (neap_named_tensor){names[i], scratch_noise(*state, spec, i)};
    }
    for (size_t count = 0; count <= NEAP_F64; count += NEAP_F64) {
        neap_error error;
        neap_bundle *bundle = NULL;
        assert_ok(neap_safetensors_write(*state, PATH, named, count, &error));
        assert_ok(neap_safetensors_read(*state, PATH, &bundle, &error));
        for (size_t i = 0; i < count; i++) {
            assert_string_equal(neap_bundle_at(bundle, i)->name, names[i]);
            assert_tensor_is(neap_bundle_at(bundle, i)->tensor, *neap_tensor_spec(named[i].tensor),
                             neap_tensor_data(named[i].tensor));
            neap_tensor_release(named[i].tensor);
        }
        assert_null(neap_bundle_at(bundle, count));
        neap_bundle_release(bundle);
    }
}

static void names_what_is_wrong(void **state)
{
#define GOOD ENTRY("a", "U8", "4", "0,4")
    static const struct {
        const char *header;
        neap_status code;
        const char *words;
    } cases[] = {
        {"[]", NEAP_ERROR_FORMAT, PATH ": this is not a .safetensors file"},
        {"{" GOOD ",}", NEAP_ERROR_FORMAT, "expected \" at byte"},
        {"{" GOOD "} x", NEAP_ERROR_FORMAT, "expected the end"},
        {"{" GOOD "," GOOD "}", NEAP_ERROR_FORMAT, "'a' twice"},
        {"{" GOOD "," ENTRY("b", "U8", "4", "0,4") "}", NEAP_ERROR_FORMAT, "overlap"},
        {"{" ENTRY("a", "U8", "3", "1,4") "}", NEAP_ERROR_FORMAT, "unused"},
        {"{" ENTRY("a", "U8", "5", "0,4") "}", NEAP_ERROR_FORMAT, "takes 5 bytes"},
        {"{" ENTRY("a", "U8", "4", "4") "}", NEAP_ERROR_FORMAT, "a start and an end"},
        {"{" ENTRY("a", "U8", "4", "4,0") "}", NEAP_ERROR_FORMAT, "a start and an end"},
        {"{" ENTRY("a", "U8", "-4", "0,4") "}", NEAP_ERROR_FORMAT, "a digit"},
        {"{" ENTRY("a", "U8", "04", "0,4") "}", NEAP_ERROR_FORMAT, "expected ,"},
        {"{" ENTRY("a", "U8", "99999999999999999999", "0,4") "}", NEAP_ERROR_FORMAT, "2^63"},
        {"{" ENTRY("a", "U8", "4294967296,4294967296", "0,0") "}", NEAP_ERROR_FORMAT, "too large"},
        {"{" ENTRY("a", "U8", "999999999999", "0,999999999999") "}", NEAP_ERROR_FORMAT, "cut off"},
        {"{" ENTRY("a", "U8", "1,1,1,1,1,1,1,1,4", "0,4") "}", NEAP_ERROR_LIMIT, "rank"},
        {"{" ENTRY("a", "F8_E4M3", "4", "0,4") "}", NEAP_ERROR_UNSUPPORTED, "F8_E4M3"},
        {"{" ENTRY("\\ud800", "U8", "4", "0,4") "}", NEAP_ERROR_FORMAT, "surrogate"},
        {"{" ENTRY("a\\u0000", "U8", "4", "0,4") "}", NEAP_ERROR_FORMAT, "zero byte"},
        {"{" ENTRY("\xc0\x80", "U8", "4", "0,4") "}", NEAP_ERROR_FORMAT, "UTF-8"},
        {"{\"a\":{\"dtype\":\"U8\"}}", NEAP_ERROR_FORMAT, "has no 'shape'"},
        {"{\"__metadata__\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", NEAP_ERROR_FORMAT,
         "nesting"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_error error;
        neap_bundle *bundle = NULL;
        assert_fails(read_made(*state, safetensors(cases[i].header, "data", 4), &bundle, &error),
                     cases[i].code, cases[i].words);
        assert_null(bundle);
    }
}

static void refuses_every_cut(void **state)
{
    file cut = safetensors("{" GOOD "}", "data", 4);
    while (cut.count-- > 0) {
        neap_bundle *bundle = NULL;
        assert_int_equal(read_made(*state, cut, &bundle, NULL), NEAP_ERROR_FORMAT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_any_legal_json),      cmocka_unit_test(writes_aligned_data),
        cmocka_unit_test(keeps_every_type_and_name), cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(refuses_every_cut),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
