/* neap ops [NAME] */
#include "commands.h"
#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_signature(const neap_operation *operation)
{
    printf("%s(", operation->name);
    const neap_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        const char *fallback = parameter->fallback;
        printf("%s%s", i ? ", " : "", parameter->name);
        if (fallback) {
            printf("%s%s", *fallback ? "=" : "?", fallback);
        }
    }
    printf(")");
    if (operation->results) {
        printf(" -> ");
        for (const char *at = operation->results; *at; at++) {
            printf(*at == '|' ? ", " : *at == '*' ? "..." : "%c", *at);
        }
    }
    printf("\n");
}

static void describe(const neap_operation *operation)
{
    print_signature(operation);
    printf("\n%s\n\n", operation->help);
    const neap_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        printf("  %-16s %s%s%s\n", parameter->name,
               parameter->choices ? parameter->choices : neap_parameter_kind_name(parameter->kind),
               parameter->help ? ": " : "", parameter->help ? parameter->help : "");
    }
}

static void list(void)
{
    const char *family = "";
    for (size_t i = 0; i < neap_operation_count(); i++) {
        const neap_operation *operation = neap_operation_at(i);
        if (strcmp(family, neap_operation_family(operation)) != 0) {
            family = neap_operation_family(operation);
            printf("%s%s\n", i ? "\n" : "", family);
        }
        const char *sentence_end = strstr(operation->help, ". ");
        int length = sentence_end ? (int)(sentence_end - operation->help) + 1 : -1;
        printf("  %-24s %.*s\n", operation->name, length, operation->help);
    }
}

static void print_names_json(json *out, const char *key, const char *names)
{
    json_open(out, key, '[');
    char *copy = new_text("%s", names);
    char *rest = NULL;
    for (char *name = strtok_r(copy, "|", &rest); name; name = strtok_r(NULL, "|", &rest)) {
        json_text(out, NULL, name);
    }
    free(copy);
    json_close(out, ']');
}

static void describe_json(json *out, const neap_operation *operation)
{
    json_open(out, NULL, '{');
    json_text(out, "name", operation->name);
    json_text(out, "family", neap_operation_family(operation));
    json_text(out, "help", operation->help);
    json_open(out, "parameters", '[');
    const neap_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        json_open(out, NULL, '{');
        json_text(out, "name", parameter->name);
        json_text(out, "kind", neap_parameter_kind_name(parameter->kind));
        json_bool(out, "required", !parameter->fallback);
        if (parameter->fallback && *parameter->fallback) {
            json_text(out, "default", parameter->fallback);
        }
        if (parameter->choices) {
            print_names_json(out, "choices", parameter->choices);
        }
        json_text(out, "help", parameter->help ? parameter->help : "");
        json_close(out, '}');
    }
    json_close(out, ']');
    if (operation->results) {
        print_names_json(out, "results", operation->results);
    }
    json_close(out, '}');
}

static void list_json(json *out)
{
    json_open(out, NULL, '[');
    for (size_t i = 0; i < neap_operation_count(); i++) {
        describe_json(out, neap_operation_at(i));
    }
    json_close(out, ']');
}

bool show_operations(neap_context *context, const arguments *args, neap_error *error)
{
    (void)context;
    const neap_operation *operation = NULL;
    if (args->subject && neap_operation_find(args->subject, &operation, error) != NEAP_OK) {
        return false;
    }
    json out = {stdout};
    if (args->json) {
        operation ? describe_json(&out, operation) : list_json(&out);
    } else {
        operation ? describe(operation) : list();
    }
    return true;
}
