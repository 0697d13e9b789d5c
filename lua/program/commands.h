/* Each command returns false after filling `error`. An empty message has been shown already. */
#ifndef PROGRAM_COMMANDS_H
#define PROGRAM_COMMANDS_H

#include "arguments.h"

typedef bool command_function(neap_context *context, const arguments *args, neap_error *error);

command_function run_script, run_graph, check_graph, bench_graph, report_graph, tune_graph,
    show_operations, show_info;

#endif
