/* Matrix products. */
#include "ir/matmul.h"
#include "ops/quantized_factors.h"

static void lower_matmul(np_builder *b, np_call *call)
{
    np_yield(call, np_matmul(b, np_operand(call, "x"), np_operand(call, "y"), NULL));
}

static np_value *matrix(np_builder *b, np_call *call, const char *name, const char *transposed)
{
    np_value *x = np_operand(call, name);
    np_expect_rank(b, x, name, 2, 2);
    return np_bool(call, transposed) ? np_move_axis(b, x, 0, 1) : x;
}

/* A whole factor keeps integers exact. Any other scales them in f64. */
static np_value *scaled(np_builder *b, np_value *x, double factor)
{
    if (factor == 1) {
        return x;
    }
    bool whole = factor > -0x1p31 && factor < 0x1p31 && factor == (double)(int32_t)factor;
    neap_type type = neap_type_is_float(x->type) || whole ? x->type : NEAP_F64;
    return np_mul(b, x, np_scalar(b, type, factor));
}

static void lower_gemm(np_builder *b, np_call *call)
{
    double alpha = np_float(call, "alpha"), beta = np_float(call, "beta");
    np_value *values[] = {matrix(b, call, "x", "trans_a"), matrix(b, call, "w", "trans_b"),
                          beta != 0 ? np_operand(call, "bias") : NULL};
    neap_type type = np_widen_factors(b, values, values[2] ? 3 : 2);
    bool plain = alpha == 1 && beta == 1;
    np_value *result = np_matmul(b, values[0], values[1], plain ? values[2] : NULL);
    result = scaled(b, result, alpha);
    if (values[2] && !plain) {
        result = np_add(b, result, np_broadcast(b, scaled(b, values[2], beta), &result->shape));
    }
    np_yield(call, np_cast(b, result, type));
}

/* NP_PER_TENSOR for a vector, which has neither rows nor columns. */
static int matrix_axis(const np_value *x, int from_end)
{
    return x->shape.rank > 1 ? x->shape.rank - from_end : NP_PER_TENSOR;
}

static np_value *integer_product(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x"), *w = np_operand(call, "w");
    x = np_centre_factor(b, call, x, "x_zero_point", matrix_axis(x, 2));
    w = np_centre_factor(b, call, w, "w_zero_point", matrix_axis(w, 1));
    return np_matmul(b, x, w, NULL);
}

static void lower_matmul_integer(np_builder *b, np_call *call)
{
    np_yield(call, integer_product(b, call));
}

static void lower_qlinear_matmul(np_builder *b, np_call *call)
{
    np_value *sums = integer_product(b, call);
    bool rows = np_operand(call, "x")->shape.rank > 1,
         columns = np_operand(call, "w")->shape.rank > 1;
    int last = sums->shape.rank - 1;
    np_yield(call, np_requantize(b, call, sums, rows ? last - columns : NP_PER_TENSOR,
                                 columns ? last : NP_PER_TENSOR));
}

#define X_HELP "The first factor, u8 or i8: [..., M, K]."
#define W_HELP "The second factor, u8 or i8: [..., K, N]."
#define PER_ROW "one, or one for each row"
#define PER_COLUMN "one, or one for each column"

static const np_op ops[] = {
    {{"matmul", "The matrix product, as in NumPy: leading axes broadcast, and a vector is one row "
                "on the left or one column on the right."},
     lower_matmul,
     NP_PARAMETERS(NP_OPERAND("x", "The first factor: [..., M, K] or [K]."),
                   NP_OPERAND("y", "The second factor: [..., K, N] or [K]."))},
    {{"gemm", "alpha * matmul(x, w) + beta * bias, for two matrices."},
     lower_gemm,
     NP_PARAMETERS(NP_OPERAND("x", "The first factor: [M, K]."),
                   NP_OPERAND("w", "The second factor: [K, N]."),
                   NP_OPERAND_OR("bias", NP_OPTIONAL, "The addend, which broadcasts to [M, N]."),
                   NP_FLOAT("alpha", "1", "Scales the product."),
                   NP_FLOAT("beta", "1", "Scales the bias."),
                   NP_BOOL("trans_a", "false", "Whether x is [K, M]."),
                   NP_BOOL("trans_b", "false", "Whether w is [N, K]."))},
    {{"matmul_integer", "The exact i32 matrix product of 8-bit factors, less their zero points."},
     lower_matmul_integer,
     NP_PARAMETERS(
         NP_OPERAND("x", X_HELP), NP_OPERAND("w", W_HELP),
         NP_OPERAND_OR("x_zero_point", NP_OPTIONAL, "The zero point of x: " PER_ROW "."),
         NP_OPERAND_OR("w_zero_point", NP_OPTIONAL, "The zero point of w: " PER_COLUMN "."))},
    {{"qlinear_matmul", "The matrix product of quantised factors, quantised again."},
     lower_qlinear_matmul,
     NP_PARAMETERS(NP_QLINEAR_OPERANDS(X_HELP, PER_ROW, W_HELP, PER_COLUMN))},
};

NP_DEFINE_OPS(product, ops);
