#include "runners.h"

#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

struct onnxruntime_runner {
    const OrtApi *api;
    OrtEnv *environment;
    OrtSession *session;
    const char *names[MOST_ARRAYS];
    OrtValue *values[MOST_ARRAYS];
    size_t inputs, outputs;
};

static void check(const OrtApi *api, const OrtStatus *status)
{
    if (status) {
        (void)fprintf(stderr, "%s\n", api->GetErrorMessage(status));
        exit(EXIT_FAILURE);
    }
}

static OrtValue *wrap(const OrtApi *api, const OrtMemoryInfo *memory, const bench_array *array)
{
    static const ONNXTensorElementDataType types[] = {
        [NEAP_BOOL] = ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,
        [NEAP_U8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
        [NEAP_I8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,
        [NEAP_I32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
        [NEAP_I64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
        [NEAP_F32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
    };
    OrtValue *value;
    check(api, api->CreateTensorWithDataAsOrtValue(memory, array->data, array_bytes(array),
                                                   array->spec.shape, (size_t)array->spec.rank,
                                                   types[array->spec.type], &value));
    return value;
}

onnxruntime_runner *onnxruntime_runner_create(const bench_job *job)
{
    onnxruntime_runner *r = calloc(1, sizeof *r);
    if (!r) {
        abort();
    }
    const OrtApi *api = r->api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    OrtSessionOptions *options;
    OrtMemoryInfo *memory;
    check(api, api->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "bench", &r->environment));
    check(api, api->CreateSessionOptions(&options));
    check(api, api->SetIntraOpNumThreads(options, job->threads));
    check(api, api->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_ALL));
    check(api, job->path ? api->CreateSession(r->environment, job->path, options, &r->session)
                         : api->CreateSessionFromArray(r->environment, job->graph, job->graph_bytes,
                                                       options, &r->session));
    check(api, api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));
    r->inputs = (size_t)job->inputs;
    r->outputs = (size_t)job->outputs;
    for (size_t i = 0; i < r->inputs + r->outputs; i++) {
        r->names[i] = job->arrays[i].name;
        r->values[i] = wrap(api, memory, &job->arrays[i]);
    }
    api->ReleaseMemoryInfo(memory);
    api->ReleaseSessionOptions(options);
    return r;
}

void onnxruntime_runner_repeat(onnxruntime_runner *runner, int64_t count)
{
    while (count-- > 0) {
        check(runner->api, runner->api->Run(runner->session, NULL, runner->names,
                                            (const OrtValue *const *)runner->values, runner->inputs,
                                            runner->names + runner->inputs, runner->outputs,
                                            runner->values + runner->inputs));
    }
}

void onnxruntime_runner_free(onnxruntime_runner *runner)
{
    for (size_t i = 0; i < runner->inputs + runner->outputs; i++) {
        runner->api->ReleaseValue(runner->values[i]);
    }
    runner->api->ReleaseSession(runner->session);
    runner->api->ReleaseEnv(runner->environment);
    free(runner);
}

const char *onnxruntime_runner_version(void)
{
    return OrtGetApiBase()->GetVersionString();
}
