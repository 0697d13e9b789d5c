#include "support/layers.h"

#include <math.h>

/* x is [M, K] and y is [K, N]. f32 follows the promised chain, so that it can be compared exactly.
 */
static neap_arg reference(neap_arg x, neap_arg y)
{
    const neap_spec *left = neap_tensor_spec(x.as.tensor);
    int64_t depth = left->shape[1], columns = neap_tensor_spec(y.as.tensor)->shape[1];
    neap_spec spec = SPEC(left->type, left->shape[0], columns);
    double *sums = new_values(spec);
    for (int64_t i = 0; i < count_of(spec); i++) {
        for (int64_t k = 0; k < depth; k++) {
            double a = element_at(x, i / columns * depth + k),
                   b = element_at(y, k * columns + i % columns);
            sums[i] = spec.type == NEAP_F32 ? fmaf((float)a, (float)b, (float)sums[i])
                                            : fma(a, b, sums[i]);
        }
    }
    return tensor_from(spec, sums);
}

static neap_arg transposed(neap_arg x)
{
    return run_op(OP("transpose", x)).items[0];
}

static void check_product(neap_type type, int64_t rows, int64_t depth, int64_t columns)
{
    neap_arg x = random_of(SPEC(type, rows, depth)), y = random_of(SPEC(type, depth, columns));
    neap_arg expected = reference(x, y);
    assert_op(OP("matmul", x, y), expected);
    assert_op(OP("matmul", x, CONSTANT(y)), expected);
    assert_op(OP("matmul", CONSTANT(x), y), expected);
    assert_op(OP("gemm", transposed(x), transposed(y), NAMED("trans_a", BOOL(true)),
                 NAMED("trans_b", BOOL(true))),
              expected);
}

static void every_tile_is_one_fma_chain(void **state)
{
    (void)state;
    static const int64_t widths[] = {1, 7, 8, 16, 17, 24, 40, 63, 64, 65, 80};
    for (int64_t rows = 1; rows <= 8; rows++) {
        for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
            check_product(NEAP_F32, rows, 5, widths[i]);
        }
    }
}

static void passes_and_tasks_keep_the_chain(void **state)
{
    (void)state;
    check_product(NEAP_F32, 13, 1100, 19);
    check_product(NEAP_F32, 101, 300, 83);
    check_product(NEAP_F32, 27, 700, 131);
    check_product(NEAP_F32, 1000, 3, 5);
    check_product(NEAP_F32, 1, 700, 400);
    check_product(NEAP_F32, 150, 33, 1);
}

static void thin_shapes_keep_the_chain(void **state)
{
    (void)state;
    static const int64_t shapes[][3] = {{1, 8, 1},   {2, 16, 8},   {1, 37, 45}, {2, 64, 33},
                                        {47, 50, 1}, {3, 21, 640}, {333, 3, 3}, {40, 4, 2},
                                        {9, 1, 4},   {1, 2, 1}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        check_product(NEAP_F32, shapes[i][0], shapes[i][1], shapes[i][2]);
    }
    neap_arg x = random_of(SPEC(NEAP_F32, 2, 19)), w = random_of(SPEC(NEAP_F32, 19, 21));
    neap_arg bias = random_of(SPEC(NEAP_F32, 21));
    assert_op(OP("gemm", x, transposed(w), bias, NAMED("trans_b", BOOL(true))),
              run_op(OP("add", reference(x, w), bias)).items[0]);
}

static void other_types_and_empty_sizes(void **state)
{
    (void)state;
    check_product(NEAP_F64, 9, 450, 21);
    check_product(NEAP_I32, 9, 900, 21);
    check_product(NEAP_I64, 3, 7, 70);
    check_product(NEAP_F32, 3, 0, 5);
    check_product(NEAP_F32, 0, 4, 5);
    check_product(NEAP_F32, 3, 4, 0);
    assert_op(OP("matmul", TENSOR("f16[3]", 2048, 1, 1), TENSOR("f16[3]", 1)),
              TENSOR("f16[]", 2050));
    assert_op(OP("matmul", TENSOR("u8[2]", 200, 1), TENSOR("u8[2]", 2, 3)), TENSOR("u8[]", 147));
    assert_op(OP("matmul", TENSOR("u8[2]", 200, 1), TENSOR("f32[2]", 2, 0.5)),
              TENSOR("f32[]", 400.5));
}

static void vectors_and_batches_follow_numpy(void **state)
{
    (void)state;
    neap_arg stack = COUNTING("f32[2, 2, 2]"), vector = TENSOR("f32[2]", 1, 10);
    assert_op(OP("matmul", stack, vector), TENSOR("f32[2, 2]", 10, 32, 54, 76));
    assert_op(OP("matmul", vector, stack), TENSOR("f32[2, 2]", 20, 31, 64, 75));
    assert_op(OP("matmul", stack, stack), TENSOR("f32[2, 2, 2]", 2, 3, 6, 11, 46, 55, 66, 79));
    assert_op(OP("matmul", TENSOR("f32[2, 1, 1, 2]", 1, 0, 0, 1), COUNTING("f32[3, 2, 1]")),
              TENSOR("f32[2, 3, 1, 1]", 0, 2, 4, 1, 3, 5));
    assert_op(OP("matmul", TENSOR("f32[5000, 2, 3]", 1), TENSOR("f32[5000, 3, 2]", 2)),
              TENSOR("f32[5000, 2, 2]", 6));
}

static void gemm_scales_and_adds(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 2]"), bias = TENSOR("f32[2]", 10, 20);
    assert_op(OP("gemm", x, x, bias), TENSOR("f32[2, 2]", 12, 23, 16, 31));
    assert_op(OP("gemm", x, x, TENSOR("f32[2, 1]", 10, 20)), TENSOR("f32[2, 2]", 12, 13, 26, 31));
    assert_op(OP("gemm", x, x, bias, FLOAT(2), FLOAT(0.5)), TENSOR("f32[2, 2]", 9, 16, 17, 32));
    assert_op(OP("gemm", x, x, TENSOR("f32[]", NAN), NAMED("beta", FLOAT(0))),
              TENSOR("f32[2, 2]", 2, 3, 6, 11));
    assert_op(OP("gemm", TENSOR("f32[7, 900]", 1), TENSOR("f32[900, 3]", 1), TENSOR("f32[3]", 1)),
              TENSOR("f32[7, 3]", 901));
    neap_arg whole = COUNTING("i32[2, 2]");
    assert_op(OP("gemm", whole, whole, NAMED("alpha", FLOAT(0.5))),
              TENSOR("i32[2, 2]", 1, 1, 3, 5));
}

static void bytes_multiply_exactly(void **state)
{
    (void)state;
    assert_op(OP("matmul_integer", TENSOR("u8[1, 3]", 238, 115, 94),
                 TENSOR("i8[3, 1]", 125, 76, 35), TENSOR("u8[]", 42), TENSOR("i8[]", -26)),
              TENSOR("i32[1, 1]", 40214));
    assert_op(OP("matmul_integer", TENSOR("u8[7, 4000]", 255), TENSOR("i8[4000, 17]", -128),
                 LEFT_OUT, INT(127)),
              TENSOR("i32[7, 17]", -255.0 * 255 * 4000));
    assert_op(OP("matmul_integer", TENSOR("u8[2, 1]", 5, 7), TENSOR("u8[1, 2]", 10, 20),
                 TENSOR("u8[2]", 1, 2), TENSOR("u8[2]", 9, 0)),
              TENSOR("i32[2, 2]", 4, 80, 5, 100));
}

static void requantising_ties_to_even_and_saturates(void **state)
{
    (void)state;
    assert_op(OP("qlinear_matmul", TENSOR("u8[1, 1]", 3), FLOAT(0.5), INT(2),
                 TENSOR("i8[1, 4]", 1, 3, 100, -100), TENSOR("f32[4]", 2, 2, 8, 8), INT(0),
                 FLOAT(2), TENSOR("i8[]", 1)),
              TENSOR("i8[1, 4]", 1, 3, 127, -128));
}

static void mistakes_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 3]"), bytes = COUNTING("u8[2, 2]");
    assert_op_fails(OP("matmul", x, x), NEAP_ERROR_SHAPE, "inner sizes 3 and 2");
    assert_op_fails(OP("matmul", x, TENSOR("f32[]", 1)), NEAP_ERROR_SHAPE, "second factor");
    assert_op_fails(OP("matmul", TENSOR("bool[2]", 1), TENSOR("bool[2]", 1)), NEAP_ERROR_TYPE,
                    "bool");
    assert_op_fails(OP("gemm", x, COUNTING("f32[3, 2]"), COUNTING("f32[3]")), NEAP_ERROR_SHAPE,
                    "[3]");
    assert_op_fails(OP("matmul_integer", x, bytes), NEAP_ERROR_TYPE, "u8 or i8");
    assert_op_fails(OP("matmul_integer", bytes, bytes, COUNTING("u8[3]")), NEAP_ERROR_SHAPE,
                    "x_zero_point must have 1 or 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_is_one_fma_chain),
        cmocka_unit_test(passes_and_tasks_keep_the_chain),
        cmocka_unit_test(thin_shapes_keep_the_chain),
        cmocka_unit_test(other_types_and_empty_sizes),
        cmocka_unit_test(vectors_and_batches_follow_numpy),
        cmocka_unit_test(gemm_scales_and_adds),
        cmocka_unit_test(bytes_multiply_exactly),
        cmocka_unit_test(requantising_ties_to_even_and_saturates),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
