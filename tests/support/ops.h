/* Calls one operation through the public API.
 *
 *     assert_op(OP("add", TENSOR("i32[2]", 1, 2), INT(3)), TENSOR("i32[2]", 4, 5));
 *     assert_op_near(OP("elu", x, NAMED("alpha", FLOAT(2))), 1e-6, TENSOR("f32[]", -1.2642411));
 *     assert_op_fails(OP("reshape", COUNTING("u8[5]"), INTS(2, -1)), NEAP_ERROR_SHAPE, "[2, -1]");
 *
 * Each call runs on every instruction set of the machine, with and without generated code, on three
 * threads, and once with its inputs' sizes left open in the graph. All of them must give the same
 * bits. Tensors are inputs of the graph, unless CONSTANT() wraps them. They live until the program
 * ends. */
#ifndef TESTS_SUPPORT_OPS_H
#define TESTS_SUPPORT_OPS_H

#include "support/test.h"

#define ITEMS(type, ...) (const type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)

/* Tensors, from a spec such as "f32[2, 3]". One value fills the tensor. */
#define TENSOR(spec, ...) tensor_of(spec, ITEMS(double, __VA_ARGS__))
#define INT_TENSOR(spec, ...) int_tensor_of(spec, ITEMS(int64_t, __VA_ARGS__))
#define COUNTING(spec) counting_tensor(spec)
#define RANDOM(spec, least, most) random_tensor(spec, least, most)
#define CONSTANT(tensor) as_constant(tensor)

/* Literals and attributes. */
#define BOOL(value) neap_arg_bool(value)
#define INT(value) neap_arg_int(value)
#define FLOAT(value) neap_arg_float(value)
#define TEXT(value) neap_arg_text(value)
#define LIST(...) neap_arg_list(ITEMS(neap_arg, __VA_ARGS__))
#define INTS(...) int_list(ITEMS(int64_t, __VA_ARGS__))
#define FLOATS(...) float_list(ITEMS(double, __VA_ARGS__))
#define EMPTY_LIST neap_arg_list(NULL, 0)
#define LEFT_OUT neap_arg_of(NEAP_ARG_NONE)
#define NAMED(name, arg) neap_arg_named(name, arg)

#define OP(name, ...) ((op_call){name, ITEMS(neap_arg, __VA_ARGS__), __FILE__, __LINE__})

/* These take a tensor for each of the first results. Types and shapes must match. Exact values tell
 * -0 from +0; near ones differ by at most tolerance * max(1, |expected|). NaN matches NaN. */
#define assert_op(call, ...) check_op(call, 0, ITEMS(neap_arg, __VA_ARGS__))
#define assert_op_near(call, tolerance, ...) check_op(call, tolerance, ITEMS(neap_arg, __VA_ARGS__))

/* The same comparison for any two tensors. */
#define assert_tensor(got, tolerance, expected) \
    check_tensor(got, tolerance, expected, __FILE__, __LINE__)

typedef struct op_call {
    const char *name;
    const neap_arg *args;
    size_t count;
    const char *file;
    int line;
} op_call;

enum { MOST_OP_RESULTS = 8 };

/* Tensors, which can be the arguments of another call. */
typedef struct op_results {
    neap_arg items[MOST_OP_RESULTS];
    size_t count;
} op_results;

op_results run_op(op_call call);

/* The error may come from adding the node, planning or running. */
void assert_op_fails(op_call call, neap_status code, const char *words);

/* The context that owns the tensors. */
neap_context *op_context(void);

neap_arg tensor_of(const char *spec, const double *values, size_t count);
neap_arg int_tensor_of(const char *spec, const int64_t *values, size_t count);

/* 0, 1, 2 and so on. */
neap_arg counting_tensor(const char *spec);

/* Uniform and seeded. Integers include both ends. */
neap_arg random_tensor(const char *spec, double least, double most);
neap_arg as_constant(neap_arg tensor);

/* Takes over a reference. */
neap_arg adopt_tensor(neap_tensor *tensor);

/* By row-major position. */
double element_at(neap_arg tensor, int64_t position);

neap_arg int_list(const int64_t *values, size_t count);
neap_arg float_list(const double *values, size_t count);

void check_op(op_call call, double tolerance, const neap_arg *expected, size_t count);
void check_tensor(neap_arg got, double tolerance, neap_arg expected, const char *file, int line);

#endif
