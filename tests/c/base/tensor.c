#include "base/tensor.h"
#include "base/element.h"
#include "support/scratch.h"

#include <math.h>
#include <string.h>

static neap_tensor *create(void **state, neap_spec spec)
{
    neap_error error;
    neap_tensor *tensor;
    assert_ok(neap_tensor_create(*state, &spec, &tensor, &error));
    return tensor;
}

static neap_tensor *wrap(void **state, neap_spec spec, void *data, const int64_t *strides)
{
    neap_error error;
    neap_tensor *tensor;
    neap_wrap_options options = {sizeof options, strides};
    assert_ok(neap_tensor_wrap(*state, &spec, data, &options, &tensor, &error));
    return tensor;
}

static void bad_specs_are_refused(void **state)
{
    static const struct {
        neap_spec spec;
        neap_status code;
        const char *words;
    } cases[] = {
        {{NEAP_NO_TYPE}, NEAP_ERROR_TYPE, "not an element type"},
        {{NEAP_U8, 9}, NEAP_ERROR_LIMIT, "rank is 9"},
        {{NEAP_U8, 2, {3, -1}}, NEAP_ERROR_SHAPE, "u8[3, -1]"},
        {{NEAP_F64, 3, {0, INT64_C(1) << 40, INT64_C(1) << 40}}, NEAP_ERROR_LIMIT, "too large"},
        {{NEAP_U8, 1, {INT64_C(1) << 61}}, NEAP_ERROR_LIMIT, "memory limit"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_error error;
        neap_tensor *tensor;
        assert_fails(neap_tensor_create(*state, &cases[i].spec, &tensor, &error), cases[i].code,
                     cases[i].words);
        assert_null(tensor);
    }
}

static void elements_are_checked_and_converted(void **state)
{
    neap_error error;
    int64_t at;
    neap_tensor *bytes = create(state, (neap_spec){NEAP_I8, 2, {2, 3}});
    assert_ok(neap_tensor_position(bytes, (int64_t[]){-1, 1}, 2, &at, &error));
    assert_int_equal(at, 4);
    assert_fails(neap_tensor_position(bytes, (int64_t[]){0, 3}, 2, &at, &error), NEAP_ERROR_RANGE,
                 "index 3");
    assert_fails(neap_tensor_position(bytes, (int64_t[]){0}, 1, &at, &error), NEAP_ERROR_ARGUMENT,
                 "2 indices");
    assert_ok(neap_tensor_set_float(bytes, 4, -128, &error));
    assert_fails(neap_tensor_set_int(bytes, 4, 128, &error), NEAP_ERROR_RANGE,
                 "128 does not fit in i8");
    assert_fails(neap_tensor_set_float(bytes, 4, 0.5, &error), NEAP_ERROR_RANGE,
                 "0.5 does not fit");
    assert_fails(neap_tensor_set_int(bytes, 6, 1, &error), NEAP_ERROR_RANGE, "position 6");
    assert_true(neap_tensor_get_float(bytes, 4) == -128 && neap_tensor_get_int(bytes, 6) == 0);
    neap_tensor_release(bytes);

    static const double casts[][2] = {{-1.5, 0}, {255.9, 255}, {300, 255}, {NAN, 0}, {7.9, 7}};
    for (size_t i = 0; i < sizeof casts / sizeof *casts; i++) {
        uint8_t byte;
        np_element_set_float(&byte, NEAP_U8, casts[i][0]);
        assert_int_equal(byte, casts[i][1]);
    }
    assert_true(np_element_int(&(double){1e19}, NEAP_F64) == INT64_MAX);
    float once;
    np_element_set_int(&once, NEAP_F32, (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
    assert_true(once == 0x1.000002p60F);
}

static void count_release(void *count)
{
    ++*(int *)count;
}

static void borrowed_memory_is_released_once(void **state)
{
    neap_error error;
    neap_tensor *tensor;
    int releases = 0;
    float value = 2;
    neap_spec spec = {NEAP_F32, 1, {1}};
    neap_wrap_options options = {sizeof options, NULL, true, count_release, &releases};
    assert_fails(neap_tensor_wrap(*state, &spec, NULL, &options, &tensor, &error),
                 NEAP_ERROR_ARGUMENT, "NULL");
    assert_ok(neap_tensor_wrap(*state, &spec, &value, &options, &tensor, &error));
    assert_null(neap_tensor_edit(tensor));
    assert_fails(neap_tensor_set_int(tensor, 0, 1, &error), NEAP_ERROR_ARGUMENT, "read-only");
    neap_tensor_release(neap_tensor_retain(tensor));
    assert_int_equal(releases, 0);
    neap_tensor_release(tensor);
    assert_int_equal(releases, 1);

    spec.shape[0] = 5;
    options.strides = (int64_t[]){INT64_MAX / 2};
    assert_fails(neap_tensor_wrap(*state, &spec, &value, &options, &tensor, &error),
                 NEAP_ERROR_ARGUMENT, "strides");
}

enum { ARENA = 1024, MOST_ELEMENTS = 64 };

/* A random strided u16 tensor in an arena, with where its elements lie and how many touch each
 * byte. */
typedef struct layout {
    neap_tensor *tensor;
    int64_t offsets[MOST_ELEMENTS];
    int uses[ARENA];
} layout;

static layout random_layout(void **state, uint64_t *seed, uint8_t *arena)
{
    neap_spec spec = {NEAP_U16, (int)random_between(seed, 0, 3)};
    int64_t strides[3] = {0};
    for (int axis = 0; axis < spec.rank; axis++) {
        spec.shape[axis] = random_between(seed, 1, 4);
        strides[axis] = random_between(seed, -2, 2) * (1 << random_between(seed, 0, 4));
    }
    int64_t start = ARENA / 2 + random_between(seed, -8, 8);
    layout made = {wrap(state, spec, arena + start, strides)};
    for (int64_t i = 0; i < made.tensor->count; i++) {
        made.offsets[i] = start;
        for (int64_t axis = spec.rank - 1, rest = i; axis >= 0; rest /= spec.shape[axis--]) {
            made.offsets[i] += rest % spec.shape[axis] * strides[axis];
        }
        made.uses[made.offsets[i]]++;
        made.uses[made.offsets[i] + 1]++;
    }
    return made;
}

static void strided_tensors_copy_and_own_up_to_overlaps(void **state)
{
    neap_error error;
    uint64_t seed = 9;
    uint8_t arena[ARENA];
    for (int round = 0; round < 1500; round++) {
        layout a = random_layout(state, &seed, arena);
        layout b = random_layout(state, &seed, arena);
        bool shared = false;
        bool repeated = false;
        for (int i = 0; i < ARENA; i++) {
            arena[i] = (uint8_t)random_bits(&seed);
            shared |= a.uses[i] && b.uses[i];
            repeated |= a.uses[i] > 1;
        }
        assert_true(!shared || np_tensors_overlap(a.tensor, b.tensor));
        assert_true(!repeated || np_tensor_overlaps_itself(a.tensor));
        uint16_t values[MOST_ELEMENTS];
        neap_tensor_copy_out(a.tensor, values);
        for (int64_t i = 0; i < a.tensor->count; i++) {
            assert_memory_equal(&values[i], arena + a.offsets[i], 2);
            assert_int_equal(neap_tensor_get_int(a.tensor, i), values[i]++);
        }
        assert_ok(neap_tensor_copy_in(a.tensor, values, &error));
        for (int64_t i = 0; i < a.tensor->count && !repeated; i++) {
            assert_memory_equal(&values[i], arena + a.offsets[i], 2);
        }
        neap_tensor_release(a.tensor);
        neap_tensor_release(b.tensor);
    }
}

static void fields_of_structs_do_not_overlap(void **state)
{
    float particles[10][7];
    const int64_t strides[] = {sizeof *particles, sizeof(float)};
    neap_spec spec = {NEAP_F32, 2, {10, 3}};
    neap_tensor *position = wrap(state, spec, &particles[0][0], strides);
    neap_tensor *velocity = wrap(state, spec, &particles[0][3], strides);
    assert_false(np_tensors_overlap(position, velocity));
    assert_false(np_tensor_overlaps_itself(position));
    assert_false(neap_tensor_is_contiguous(position));
    neap_tensor_release(position);
    neap_tensor_release(velocity);
}

static void assert_prints(neap_tensor *tensor, const char *expected)
{
    char text[NEAP_TENSOR_TEXT];
    assert_string_equal(neap_tensor_format(tensor, text, sizeof text), expected);
    assert_string_equal(neap_tensor_format(tensor, text, 1), "");
    neap_tensor_release(tensor);
}

static void tensors_print_short(void **state)
{
    float values[] = {0.1F, 2, -3, INFINITY};
    assert_prints(wrap(state, (neap_spec){NEAP_F32, 2, {2, 2}}, values, NULL),
                  "f32[2, 2]\n[[0.1, 2],\n [-3, inf]]");
    assert_prints(create(state, (neap_spec){NEAP_BOOL}), "bool[] false");
    assert_prints(create(state, (neap_spec){NEAP_U8, 2, {4, 0}}), "u8[4, 0] []");
    assert_prints(create(state, (neap_spec){NEAP_I64, 1, {999}}),
                  "i64[999] [0, 0, 0, ..., 0, 0, 0]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_specs_are_refused),
        cmocka_unit_test(elements_are_checked_and_converted),
        cmocka_unit_test(borrowed_memory_is_released_once),
        cmocka_unit_test(strided_tensors_copy_and_own_up_to_overlaps),
        cmocka_unit_test(fields_of_structs_do_not_overlap),
        cmocka_unit_test(tensors_print_short),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
