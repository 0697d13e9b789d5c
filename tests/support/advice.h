/* Checks on a pipeline's advisories. */
#ifndef TESTS_SUPPORT_ADVICE_H
#define TESTS_SUPPORT_ADVICE_H

#include "support/contexts.h"

/* Checks that there is just one, with this code and line and with these words in its text, and
 * returns whether it can be applied. */
#define assert_advised(pipeline, code, line, words) \
    check_advice(pipeline, code, line, words, __FILE__, __LINE__)
#define assert_not_advised(pipeline) check_advice(pipeline, NULL, 0, "", __FILE__, __LINE__)
bool check_advice(neap_pipeline *pipeline, const char *code, int line, const char *words,
                  const char *file, int test_line);

/* Runs into the same outputs until the loop is hot, and returns the pipeline. */
#define RUN_HOT(pipeline, ...) run_hot(pipeline, ITEMS(neap_arg, __VA_ARGS__))
neap_pipeline *run_hot(neap_pipeline *pipeline, const neap_arg *inputs, size_t count);

/* Releases the pipeline when the program ends, so that a test can pass it along. */
neap_pipeline *kept_pipeline(neap_pipeline *pipeline);

#endif
