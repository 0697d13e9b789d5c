/* Chooses a context's tuning from its options, its file and its CPU, and saves the file. */
#include "base/tuning.h"

#include "base/platform.h"
#include "base/settings.h"
#include "base/text.h"
#include <neap/files.h>
#include <string.h>

enum { DEFAULT_THREAD_CYCLES = 65536 };

static neap_status read_given(const neap_tuning *given, neap_tuning *ours, neap_error *error)
{
    neap_status status = np_options_read(given, ours, sizeof *ours, "neap_tuning", error);
    for (int i = 0; status == NEAP_OK && i < NP_TUNING_FIELDS; i++) {
        if (*np_tuning_value(ours, i) > NEAP_TUNING_MOST) {
            status = neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                                    "%s is %zu, but must be from 1 to 2^30, or 0 for the default",
                                    np_tuning_fields[i].name, *np_tuning_value(ours, i));
        }
    }
    return status;
}

static void fill_zeros(neap_tuning *tuning, const neap_tuning *from)
{
    for (int i = 0; i < NP_TUNING_FIELDS; i++) {
        size_t *value = np_tuning_value(tuning, i);
        *value = *value > 0 ? *value : *np_tuning_value(from, i);
    }
}

/* As in "amd-epyc-32k-512k-avx2.tuning", so that machines can share a home folder. */
static void print_file_name(np_text *path, const neap_context *context)
{
    bool in_word = false;
    for (const char *c = context->cpu.name; *c || in_word; c += *c != '\0') {
        char letter = (char)np_lower(*c);
        bool is_plain = np_is_digit(letter) || (letter >= 'a' && letter <= 'z');
        if (is_plain || in_word) {
            np_text_add(path, is_plain ? &letter : "-", 1);
        }
        in_word = is_plain;
    }
    np_text_print(path, "%zuk-%zuk-%s.tuning", context->cpu.cache_bytes[0] >> 10,
                  context->cpu.cache_bytes[1] >> 10, nk_isa_name(context->isa));
}

/* A host that brings a reader decides about all files, so it gets only one that is named. */
static void print_path(np_text *path, const neap_context *context,
                       const neap_context_options *options)
{
    char room[NP_PATH_BYTES];
    const char *named = options->tuning_file && options->tuning_file[0]
                            ? options->tuning_file
                            : np_path_setting(options, "NEAP_TUNING", room);
    if (named || options->reader) {
        np_text_print(path, "%s", named && !np_same_word(named, "off") ? named : "");
        return;
    }
    const char *folder = np_path_setting(options, np_platform.caches_variable, room);
    if (folder && np_path_root(folder) > 0) {
        np_text_print(path, "%s/neap/", folder);
    } else if ((folder = np_path_setting(options, np_platform.home_variable, room))) {
        np_text_print(path, "%s/%s/neap/", folder, np_platform.caches_below_home);
    } else {
        return;
    }
    print_file_name(path, context);
}

static const char *parse(neap_context *context, const char *text, size_t length, neap_tuning *saved)
{
    const char *problem = length == 0
                              ? "it is empty or cannot be read"
                              : np_tuning_parse(&context->cpu, context->isa, text, length, saved);
    context->tuning_source.info.loaded = !problem;
    return problem;
}

/* Returns what is wrong with the file, or NULL if it was loaded or is not there. */
static const char *load(neap_context *context, const char *path, neap_tuning *saved)
{
    if (np_file_is_hosted(context)) {
        np_file_loan loan = {0};
        bool is_there = np_file_borrow(context, path, &loan, NULL) == NEAP_OK;
        const char *problem = is_there ? parse(context, loan.contents, loan.bytes, saved) : NULL;
        np_file_return(&loan);
        return problem;
    }
    np_file_facts facts;
    if (np_path_inspect(path, &facts) != 0) {
        return NULL;
    }
    if (!facts.is_regular || facts.bytes >= NP_TUNING_FILE_BYTES) {
        return facts.is_regular ? "it is too long" : "it is not a regular file";
    }
    char text[NP_TUNING_FILE_BYTES];
    return parse(context, text, np_file_read_start(path, text, sizeof text), saved);
}

neap_status np_tuning_choose(neap_context *context, const neap_context_options *options,
                             neap_error *error)
{
    neap_status status = read_given(options->tuning, &context->tuning, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_tuning_source *source = &context->tuning_source;
    source->defaults = (neap_tuning){.size = sizeof(neap_tuning),
                                     .depth_bytes = context->cpu.cache_bytes[1] / 2,
                                     .block_bytes = context->cpu.cache_bytes[1] / 2,
                                     .thread_cycles = DEFAULT_THREAD_CYCLES};
    source->info = (neap_tuning_info){&context->tuning, &source->defaults};

    neap_tuning saved = {0};
    const char *problem = NULL;
    np_text path = np_text_over(source->path, sizeof source->path);
    print_path(&path, context, options);
    if (np_text_is_full(&path)) {
        problem = "its path is too long";
    } else if (path.length > 0) {
        source->info.path = source->path;
        problem = load(context, source->path, &saved);
    }
    if (problem) {
        neap_context_log(context, NEAP_LOG_WARNING, "ignoring the tuning file '%s': %s",
                         source->path, problem);
    }
    fill_zeros(&context->tuning, &saved);
    fill_zeros(&context->tuning, &source->defaults);
    return NEAP_OK;
}

const neap_tuning_info *neap_context_tuning(const neap_context *context)
{
    return &context->tuning_source.info;
}

static neap_status make_folders(np_tuning_source source, neap_error *error)
{
    char *end = source.path + np_path_root(source.path);
    for (; (end = strpbrk(end, np_platform.separators)); end++) {
        const char separator = *end;
        *end = '\0';
        int cause = np_folder_create(source.path);
        if (cause != 0) {
            return np_file_error(error, "create the folder", source.path, cause);
        }
        *end = separator;
    }
    return NEAP_OK;
}

neap_status neap_tuning_save(neap_context *context, const neap_tuning *tuning, neap_error *error)
{
    if (!context || !context->tuning_source.info.path) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "there is no tuning file to write; name one with NEAP_TUNING or the "
                              "option tuning_file");
    }
    neap_tuning ours;
    neap_status status = read_given(tuning, &ours, error);
    status = status ? status : np_file_may_write(context, context->tuning_source.path, error);
    status = status ? status : make_folders(context->tuning_source, error);
    if (status != NEAP_OK) {
        return status;
    }
    char text[NP_TUNING_FILE_BYTES];
    neap_bytes contents = {text, np_tuning_format(&context->cpu, context->isa, &ours, text)};
    return neap_file_write(context, context->tuning_source.path, &contents, 1, error);
}
