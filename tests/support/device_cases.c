#include "support/device_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 64, MOST_TEXT = 8192 };

typedef struct parts {
    long_text ports, nodes, outputs;
    neap_arg inputs[MOST_INPUTS];
    size_t input_count;
} parts;

static void add_input(parts *p, const char *text, int length)
{
    char spec[NEAP_SPEC_TEXT];
    (void)snprintf(spec, sizeof spec, "%.*s", length, text);
    const double most = spec[0] == 'f' ? 1 : spec[0] == 'u' ? 255 : spec[1] == '8' ? 127 : 1000;
    assert_in_range(p->input_count, 0, MOST_INPUTS - 1);
    append(&p->ports, "  x%zu: {type: %.*s}\n", p->input_count, (int)strcspn(spec, "["), spec);
    append(&p->nodes, "x%zu", p->input_count);
    p->inputs[p->input_count++] = RANDOM(spec, spec[0] == 'u' ? 0 : -most, most);
}

static void add_case(parts *p, int number, const char *text)
{
    const char *arrow = strstr(text, " -> "), *end = arrow ? arrow : text + strlen(text);
    append(&p->nodes, "  case%d: '", number);
    for (const char *at = text; at < end; at++) {
        if (*at == '<') {
            const int length = (int)strcspn(at + 1, ">");
            add_input(p, at + 1, length);
            at += length + 1;
        } else {
            append(&p->nodes, "%c", *at);
        }
    }
    append(&p->nodes, "'\n");
    if (!arrow) {
        append(&p->outputs, "  case%d: case%d\n", number, number);
    }
    for (const char *at = arrow ? arrow + 3 : end; *at == ' ';) {
        const int length = (int)strcspn(++at, " ");
        append(&p->outputs, "  case%d_%.*s: case%d.%.*s\n", number, length, at, number, length, at);
        at += length;
    }
}

void check_device_cases(double tolerance, const char *const *cases, const char *file, int line)
{
    parts p = {0};
    for (int i = 0; cases[i]; i++) {
        add_case(&p, i, cases[i]);
    }
    char text[MOST_TEXT];
    assert_in_range(snprintf(text, sizeof text, "inputs:\n%snodes:\n%soutputs:\n%s", p.ports.chars,
                             p.nodes.chars, p.outputs.chars),
                    0, sizeof text - 1);
    free(p.ports.chars);
    free(p.nodes.chars);
    free(p.outputs.chars);
    FOR_EACH_GPU(device)
    {
        neap_pipeline *pipeline = pipeline_for(device, text);
        check_against_cpu(pipeline, text, tolerance, p.inputs, p.input_count, file, line);
        neap_pipeline_release(pipeline);
    }
}
