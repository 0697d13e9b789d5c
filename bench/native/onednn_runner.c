#include "runners.h"

#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST, SECOND, RESULT, OPERANDS };

struct onednn_runner {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_t product;
    dnnl_exec_arg_t operands[OPERANDS];
};

static void check(dnnl_status_t status)
{
    if (status != dnnl_success) {
        (void)fprintf(stderr, "oneDNN failed with status %d\n", (int)status);
        exit(EXIT_FAILURE);
    }
}

static dnnl_memory_desc_t describe(const neap_spec *spec, dnnl_format_tag_t layout)
{
    static const dnnl_data_type_t types[] = {
        [NEAP_U8] = dnnl_u8, [NEAP_I8] = dnnl_s8, [NEAP_I32] = dnnl_s32, [NEAP_F32] = dnnl_f32};
    dnnl_dims_t shape = {spec->shape[0], spec->shape[1]};
    dnnl_memory_desc_t description;
    check(dnnl_memory_desc_create_with_tag(&description, 2, shape, types[spec->type], layout));
    return description;
}

/* Replaces the second factor by a copy in the layout that the product asks for. */
static void reorder_weights(onednn_runner *r, const_dnnl_memory_desc_t plain,
                            const_dnnl_memory_desc_t wanted)
{
    dnnl_exec_arg_t operands[] = {{DNNL_ARG_FROM, r->operands[SECOND].memory}, {DNNL_ARG_TO}};
    dnnl_primitive_desc_t choice;
    dnnl_primitive_t reorder;
    check(dnnl_memory_create(&operands[1].memory, wanted, r->engine, DNNL_MEMORY_ALLOCATE));
    check(dnnl_reorder_primitive_desc_create(&choice, plain, r->engine, wanted, r->engine, NULL));
    check(dnnl_primitive_create(&reorder, choice));
    check(dnnl_primitive_execute(reorder, r->stream, 2, operands));
    check(dnnl_stream_wait(r->stream));
    check(dnnl_primitive_destroy(reorder));
    check(dnnl_primitive_desc_destroy(choice));
    check(dnnl_memory_destroy(operands[0].memory));
    r->operands[SECOND].memory = operands[1].memory;
}

onednn_runner *onednn_runner_create(const bench_job *job)
{
    static const int roles[OPERANDS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    onednn_runner *r = calloc(1, sizeof *r);
    if (!r) {
        abort();
    }
    check(dnnl_engine_create(&r->engine, dnnl_cpu, 0));
    check(dnnl_stream_create(&r->stream, r->engine, dnnl_stream_default_flags));
    dnnl_memory_desc_t plain[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        plain[i] = describe(&job->arrays[i].spec, dnnl_ab);
        r->operands[i].arg = roles[i];
        check(dnnl_memory_create(&r->operands[i].memory, plain[i], r->engine, job->arrays[i].data));
    }
    dnnl_memory_desc_t weights = describe(&job->arrays[SECOND].spec,
                                          job->has_constant_factor ? dnnl_format_tag_any : dnnl_ab);
    dnnl_primitive_desc_t choice;
    check(dnnl_matmul_primitive_desc_create(&choice, r->engine, plain[FIRST], weights, NULL,
                                            plain[RESULT], NULL));
    check(dnnl_primitive_create(&r->product, choice));
    if (job->has_constant_factor) {
        reorder_weights(r, plain[SECOND],
                        dnnl_primitive_desc_query_md(choice, dnnl_query_weights_md, 0));
    }
    check(dnnl_primitive_desc_destroy(choice));
    check(dnnl_memory_desc_destroy(weights));
    for (int i = 0; i < OPERANDS; i++) {
        check(dnnl_memory_desc_destroy(plain[i]));
    }
    return r;
}

void onednn_runner_repeat(onednn_runner *runner, int64_t count)
{
    while (count-- > 0) {
        check(dnnl_primitive_execute(runner->product, runner->stream, OPERANDS, runner->operands));
        check(dnnl_stream_wait(runner->stream));
    }
}

void onednn_runner_free(onednn_runner *runner)
{
    for (int i = 0; i < OPERANDS; i++) {
        check(dnnl_memory_destroy(runner->operands[i].memory));
    }
    check(dnnl_primitive_destroy(runner->product));
    check(dnnl_stream_destroy(runner->stream));
    check(dnnl_engine_destroy(runner->engine));
    free(runner);
}

const char *onednn_runner_version(void)
{
    static char text[32];
    const dnnl_version_t *version = dnnl_version();
    (void)snprintf(text, sizeof text, "%d.%d.%d", version->major, version->minor, version->patch);
    return text;
}
