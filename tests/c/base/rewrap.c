#include "support/pipelines.h"

static neap_error error;

static void count_release(void *count)
{
    ++*(int *)count;
}

static void a_wrapped_tensor_moves_without_allocating(void **state)
{
    (void)state;
    float numbers[] = {1, 2, 3, 4, 5, 6};
    int releases = 0;
    neap_wrap_options options = {sizeof options, .read_only = true, .release = count_release,
                                 .user = &releases};
    neap_tensor *tensor;
    assert_ok(neap_tensor_wrap(op_context(), &(neap_spec){NEAP_F32, 1, {0}}, NULL, &options,
                               &tensor, &error));
    size_t used = neap_context_memory_used(op_context());
    assert_ok(neap_tensor_rewrap(tensor, &(neap_spec){NEAP_F32, 1, {3}}, numbers + 1,
                                 (int64_t[]){8}, &error));
    assert_int_equal(neap_context_memory_used(op_context()), used);
    assert_false(neap_tensor_is_contiguous(tensor));
    assert_tensor(neap_arg_tensor(tensor), 0, TENSOR("f32[3]", 2, 4, 6));

    assert_ok(neap_tensor_rewrap(tensor, &(neap_spec){NEAP_F32, 2, {2, 2}}, numbers, NULL, &error));
    assert_fails(neap_tensor_rewrap(tensor, &(neap_spec){NEAP_F32, 1, {5}}, NULL, NULL, &error),
                 NEAP_ERROR_ARGUMENT, "NULL");
    assert_fails(neap_tensor_rewrap(tensor, &(neap_spec){NEAP_F32, 1, {-1}}, numbers, NULL, &error),
                 NEAP_ERROR_SHAPE, "negative");
    assert_true(neap_tensor_is_contiguous(tensor) && neap_tensor_is_read_only(tensor) &&
                neap_tensor_is_borrowed(tensor));
    assert_tensor(neap_arg_tensor(tensor), 0, TENSOR("f32[2, 2]", 1, 2, 3, 4));
    assert_int_equal(releases, 0);
    neap_tensor_release(tensor);
    assert_int_equal(releases, 1);
}

static void an_owned_tensor_stays(void **state)
{
    (void)state;
    float number = 0;
    neap_tensor *owned = TENSOR("f32[]", 1).as.tensor;
    assert_false(neap_tensor_is_borrowed(owned));
    assert_fails(neap_tensor_rewrap(owned, neap_tensor_spec(owned), &number, NULL, &error),
                 NEAP_ERROR_ARGUMENT, "neap_tensor_wrap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrapped_tensor_moves_without_allocating),
        cmocka_unit_test(an_owned_tensor_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
