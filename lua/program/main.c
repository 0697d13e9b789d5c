#include "advice.h"
#include "commands.h"
#include "platform.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: neap COMMAND [FLAGS]\n"
    "\n"
    "  run FILE.lua [ARGS]  run a script; flags come before the file\n"
    "  run GRAPH            run a YAML or ONNX graph on files\n"
    "  check GRAPH          validate, and list the ports, partitions and advisories\n"
    "  bench GRAPH          time warm runs into preallocated outputs\n"
    "  report GRAPH         profile the steps, as text or into the files named below\n"
    "  tune GRAPH           measure block sizes and thread splits, and save the best\n"
    "  ops [NAME]           list the operations, or describe one\n"
    "  info                 describe the CPU, its caches, the paths and the devices\n"
    "\n"
    "For a graph, where NAME= may be left out if there is only one:\n"
    "  -i NAME=PATH         read an input from an image, a sound, .npy or .safetensors\n"
    "  -o NAME=PATH         write an output, or any node; an output without -o is printed\n"
    "  -p NAME=VALUE        set a param to 1.5, true, '[1, 2]' or a file\n"
    "  --watch              run again, keeping state, whenever a file changes\n"
    "  --block N            stream the input in blocks of N frames\n"
    "  --align              with --block, remove the graph's latency from the outputs\n"
    "  --rate N             frames per second of sound outputs (that of the input)\n"
    "  --encoding NAME      their samples: f32, i16, i24 or i32\n"
    "  --seconds N          how long bench runs (1), report (0.1), and tune at most (10)\n"
    "  --dump-passes        show the primitives after each pass of the planner\n"
    "  --fallback on|off    off fails where a node cannot run on the device\n"
    "A batch: neap run GRAPH -i 'in/*.png' -o 'out/{stem}.png'\n"
    "\n"
    "To find what is slow or wrong:\n"
    "  --html PATH          report: one page with the graph, times, memory and advisories\n"
    "  --trace PATH         report: the timeline, for Perfetto\n"
    "  --dot PATH           report: the graph by step, for Graphviz\n"
    "  --strict             check, bench, report: exit with 1 on any advisory\n"
    "  --silence CODE[:NODE]  leave an advisory out, everywhere or at one node\n"
    "  --budget-ms N        advise on runs that take longer\n"
    "  --check-finite       fail at the first node that makes a NaN or an infinity\n"
    "  --tap NODE           make a node one more output\n"
    "\n"
    "For every command, with the variable that a flag overrides:\n"
    "  --threads N                      NEAP_THREADS\n"
    "  --isa scalar|avx2|avx512|neon    NEAP_ISA\n"
    "  --jit on|off                     NEAP_JIT\n"
    "  --fusion max|on|off              NEAP_FUSION\n"
    "  --device cpu|opencl:0|cuda:0     NEAP_DEVICE\n"
    "  --memory-limit SIZE              NEAP_MEMORY_LIMIT\n"
    "  --tuning PATH|off                NEAP_TUNING\n"
    "  --json, --help, --version\n"
    "\n"
    "The exit status is 0, 1 for a failure, or 2 for wrong usage.\n";

typedef struct command {
    const char *name;
    command_function *run;
    unsigned flags;
    enum { NO_SUBJECT, ANY_SUBJECT, NEEDS_FILE } subject;
} command;

enum {
    GRAPH_FLAGS = FLAG_INPUT | FLAG_PARAM | FLAG_DUMP_PASSES | FLAG_FALLBACK,
    WATCHFUL_FLAGS = FLAG_SILENCE | FLAG_BUDGET | FLAG_CHECK_FINITE,
    TIMING_FLAGS = GRAPH_FLAGS | WATCHFUL_FLAGS | FLAG_SECONDS | FLAG_STRICT,
    REPORT_FLAGS = FLAG_HTML | FLAG_TRACE | FLAG_DOT | FLAG_TAP | FLAG_RATE,
    RUN_FLAGS = FLAG_OUTPUT | FLAG_WATCH | FLAG_BLOCK | FLAG_ALIGN | FLAG_RATE | FLAG_ENCODING
};

static const command script = {"a script", run_script, 0, NEEDS_FILE};
static const command commands[] = {
    {"run", run_graph, GRAPH_FLAGS | RUN_FLAGS | WATCHFUL_FLAGS | FLAG_TAP, NEEDS_FILE},
    {"check", check_graph, GRAPH_FLAGS | FLAG_SILENCE | FLAG_STRICT, NEEDS_FILE},
    {"bench", bench_graph, TIMING_FLAGS, NEEDS_FILE},
    {"report", report_graph, TIMING_FLAGS | REPORT_FLAGS, NEEDS_FILE},
    {"tune", tune_graph, GRAPH_FLAGS | FLAG_SECONDS, NEEDS_FILE},
    {"ops", show_operations, 0, ANY_SUBJECT},
    {"info", show_info, 0, NO_SUBJECT},
};

static const command *find_command(const arguments *args)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(args->command, commands[i].name) == 0) {
            return args->script ? &script : &commands[i];
        }
    }
    return NULL;
}

static bool check_usage(const command *chosen, const arguments *args, neap_error *error)
{
    if (!chosen) {
        return fail(error, NULL,
                    "unknown command '%s'; there are run, check, bench, report, tune, ops and info",
                    args->command);
    }
    if (chosen->subject == NO_SUBJECT && args->subject) {
        return fail(error, NULL, "unexpected argument '%s'", args->subject);
    }
    if (chosen->subject == NEEDS_FILE && !args->subject) {
        return fail(error, NULL, "%s needs a file", chosen->name);
    }
    if (chosen->subject == NEEDS_FILE && !args->script && has_extension(args->subject, ".lua")) {
        return fail(error, NULL, "%s takes a YAML or ONNX graph; a script can g:save(path) one",
                    chosen->name);
    }
    return arguments_allow(args, chosen->flags, chosen->name, error) &&
           check_silenced(args, error) &&
           (args->block || !(args->flags & FLAG_ALIGN) ||
            fail(error, NULL, "--align needs --block"));
}

static int wrong_usage(const neap_error *error)
{
    say_error(error);
    say("See 'neap --help'.\n");
    return EXIT_USAGE;
}

static void show_log(void *user, neap_log_level level, const char *message)
{
    (void)user;
    if (level == NEAP_LOG_WARNING) {
        say("neap: warning: %s\n", message);
    }
}

static int dispatch(const arguments *args, neap_error *error)
{
    if (args->help || (args->command && strcmp(args->command, "help") == 0)) {
        printf("%s", usage);
        return EXIT_SUCCESS;
    }
    if (args->version) {
        printf(args->json ? "{\"version\": \"%s\"}\n" : "neap %s\n", neap_version());
        return EXIT_SUCCESS;
    }
    if (!args->command) {
        say("%s", usage);
        return EXIT_USAGE;
    }
    const command *chosen = find_command(args);
    if (!check_usage(chosen, args, error)) {
        return wrong_usage(error);
    }
    neap_context_options options = args->context;
    options.log = &(neap_log){sizeof(neap_log), .write = show_log};
    neap_context *context = NULL;
    if (neap_context_create(&options, &context, error) == NEAP_ERROR_ARGUMENT) {
        return wrong_usage(error);
    }
    bool succeeded = context && chosen->run(context, args, error);
    if (!succeeded && error->message[0]) {
        say_error(error);
    }
    neap_context_release(context);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool flush_standard_output(void)
{
    int cause = fflush(stdout) != 0 ? errno : 0; /* that of an earlier failure is long gone */
    if (ferror(stdout)) {
        say("neap: cannot write to standard output%s%s\n", cause ? ": " : "",
            cause ? strerror(cause) : "");
    }
    return !ferror(stdout);
}

int main(int count, char **all)
{
    prepare_process();
    arguments args;
    neap_error error = {NEAP_OK};
    int status =
        arguments_parse(&args, count, all, &error) ? dispatch(&args, &error) : wrong_usage(&error);
    arguments_free(&args);
    return flush_standard_output() ? status : EXIT_FAILURE;
}
