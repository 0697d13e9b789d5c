/* Gathers the problems of a load, which come to light in any order. */
#include "formats/yaml/loader.h"

#include "formats/yaml/commas.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUGGESTION_BUDGET = 100000000, /* characters compared */
    CANDIDATE_COST = 16,
    SHOWN_PROBLEMS = 200, /* no message has room for more */
    HINTED_PROBLEMS = 8
};

typedef struct np_yaml_problem {
    size_t order[4]; /* file, line, column, arrival */
    neap_status code;
    neap_site site;
    const char *message;
} np_yaml_problem;

neap_site np_yaml_site(const np_yaml_file *file, np_yaml_place place)
{
    return (neap_site){file->label, place.line, place.column, file->node};
}

static void keep_error(np_yaml_file *file, np_yaml_place place)
{
    np_yaml_load *load = file->load;
    const neap_error *error = &load->error;
    if (error->code == NEAP_ERROR_LIMIT || error->code == NEAP_ERROR_MEMORY) {
        np_propagate(&load->trap, error->code);
    }
    const bool may_miscount = error->code == NEAP_ERROR_ARGUMENT ||
                              error->code == NEAP_ERROR_TYPE || error->code == NEAP_ERROR_SHAPE;
    const char *hint = may_miscount && load->problems.count < HINTED_PROBLEMS
                           ? np_yaml_comma_hint(file, file->source, place.line)
                           : "";
    np_yaml_problem problem = {
        .order = {file->index, (size_t)place.line, (size_t)place.column, load->problems.count},
        .code = error->code,
        .site = {np_region_text(file->region, error->file), error->line, error->column,
                 np_region_text(file->region, error->node)},
        .message = np_region_print(file->region, "%s%s", error->message, hint)};
    NP_PUSH(file->region, &load->problems, problem);
    file->is_broken = true;
}

void np_yaml_report(np_yaml_file *file, np_yaml_place place, neap_status code, const char *format,
                    ...)
{
    neap_site site = np_yaml_site(file, place);
    va_list args;
    va_start(args, format);
    np_error_set_list(&file->load->error, code, &site, format, args);
    va_end(args);
    keep_error(file, place);
}

void np_yaml_fail(np_yaml_file *file, np_yaml_place place, neap_status code, const char *format,
                  ...)
{
    neap_site site = np_yaml_site(file, place);
    va_list args;
    va_start(args, format);
    np_error_set_list(&file->load->error, code, &site, format, args);
    va_end(args);
    np_propagate(&file->load->trap, code);
}

void np_yaml_check(np_yaml_file *file, np_yaml_place place, neap_status status)
{
    if (status == NEAP_OK) {
        return;
    }
    if (file->load->error.line > 0) {
        np_propagate(&file->load->trap, status);
    }
    np_yaml_fail(file, place, status, "%s",
                 np_region_text(file->region, file->load->error.message));
}

bool np_yaml_attempt(np_yaml_file *file, np_yaml_place place, void (*body)(void *argument),
                     void *argument)
{
    np_yaml_load *load = file->load;
    size_t before = load->problems.count;
    if (np_protect(&load->trap, body, argument) != NEAP_OK) {
        neap_site site = np_yaml_site(file, place);
        np_error_place(&load->error, &site);
        bool is_here = load->error.line > 0 && strcmp(load->error.file, file->label) == 0;
        keep_error(file, is_here ? (np_yaml_place){load->error.line, load->error.column} : place);
    }
    return load->problems.count == before;
}

bool np_yaml_suggest(np_yaml_file *file, np_suggestion *suggestion, const char *candidate)
{
    if (file->load->suggestions >= SUGGESTION_BUDGET ||
        file->load->problems.count >= SHOWN_PROBLEMS) {
        return false;
    }
    np_check_time(&file->load->trap);
    file->load->suggestions += CANDIDATE_COST + np_suggest(suggestion, candidate);
    return true;
}

static int compare_problems(const void *left, const void *right)
{
    const size_t *a = ((const np_yaml_problem *)left)->order;
    const size_t *b = ((const np_yaml_problem *)right)->order;
    int i = 0;
    while (i < 3 && a[i] == b[i]) {
        i++;
    }
    return (a[i] > b[i]) - (a[i] < b[i]);
}

neap_status np_yaml_summarize(np_yaml_load *load, neap_error *error)
{
    np_problems all = {.error = error};
    if (load->problems.count > 0) {
        qsort(load->problems.items, load->problems.count, sizeof(np_yaml_problem),
              compare_problems);
    }
    neap_error *one = &load->error;
    for (size_t i = 0; i < load->problems.count; i++) {
        const np_yaml_problem *problem = &load->problems.items[i];
        neap_error_set(one, problem->code, &problem->site, "%s", "");
        snprintf(one->message, sizeof one->message, "%s", problem->message);
        np_problems_take(&all, one);
    }
    return all.first;
}
