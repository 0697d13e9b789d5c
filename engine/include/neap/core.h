/* Errors, element types and source locations. */
#ifndef NEAP_CORE_H
#define NEAP_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define NEAP_LINKAGE extern "C"
#else
#define NEAP_LINKAGE extern
#endif

#if defined(__MINGW32__) && !defined(__clang__) /* where "printf" means Microsoft's old dialect */
#define NEAP_API NEAP_LINKAGE
#define NEAP_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define NEAP_API NEAP_LINKAGE __attribute__((visibility("default")))
#define NEAP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define NEAP_API NEAP_LINKAGE
#define NEAP_PRINTF(text, first)
#endif

#define NEAP_VERSION "0.1.0"
#define NEAP_MAX_RANK 8

typedef enum neap_status {
    NEAP_OK = 0,
    NEAP_ERROR_ARGUMENT = 1,     /* a missing, surplus or invalid argument or option */
    NEAP_ERROR_TYPE = 2,         /* an element type that does not belong here */
    NEAP_ERROR_SHAPE = 3,        /* shapes that do not fit together */
    NEAP_ERROR_NAME = 4,         /* an unknown or repeated name */
    NEAP_ERROR_SYNTAX = 5,       /* text that does not parse */
    NEAP_ERROR_CYCLE = 6,        /* nodes or graphs that depend on themselves */
    NEAP_ERROR_RANGE = 7,        /* an index or a value out of range */
    NEAP_ERROR_FILE = 8,         /* a file that cannot be read or written */
    NEAP_ERROR_FORMAT = 9,       /* a damaged or inconsistent file */
    NEAP_ERROR_UNSUPPORTED = 10, /* valid, but beyond this build or this machine */
    NEAP_ERROR_MEMORY = 11,      /* the allocator refused */
    NEAP_ERROR_LIMIT = 12,       /* past one of the context's limits */
    NEAP_ERROR_BUSY = 13,        /* the pipeline is running */
    NEAP_ERROR_SYSTEM = 14,      /* the operating system refused */
    NEAP_ERROR_CANCELLED = 15,   /* the job was cancelled */
    NEAP_ERROR_CALLBACK = 16     /* one of the host's callbacks failed */
} neap_status;

/* A place in the user's source. Any field may be NULL or 0. Lines and columns count from 1. */
typedef struct neap_site {
    const char *file;
    int line;
    int column;
    const char *node;
} neap_site;

/* Filled only by a call that fails. `message` is ready to show: one line per problem, each
 * beginning with its `file:line:column:` as far as that is known. The other fields describe the
 * first problem, and are empty or 0 where unknown. */
typedef struct neap_error {
    neap_status code;
    int line;
    int column;
    char file[1024];
    char node[256];
    char message[16384];
} neap_error;

typedef enum neap_type {
    NEAP_NO_TYPE = 0,
    NEAP_BOOL = 1, /* one byte; anything but 0 is true */
    NEAP_U8 = 2,
    NEAP_I8 = 3,
    NEAP_U16 = 4,
    NEAP_I16 = 5,
    NEAP_U32 = 6,
    NEAP_I32 = 7,
    NEAP_I64 = 8,
    NEAP_F16 = 9,
    NEAP_F32 = 10,
    NEAP_F64 = 11
} neap_type;

typedef enum neap_switch { NEAP_DEFAULT = 0, NEAP_ON = 1, NEAP_OFF = 2 } neap_switch;

NEAP_API const char *neap_version(void);

/* "shape" for NEAP_ERROR_SHAPE, and so on. */
NEAP_API const char *neap_status_name(neap_status status);

/* Fills `error` the way the library does, and returns `code`. `error` and `site` may be NULL. */
NEAP_API neap_status neap_error_set(neap_error *error, neap_status code, const neap_site *site,
                                    const char *format, ...) NEAP_PRINTF(4, 5);

/* "f32", or "?" for what is not a type. */
NEAP_API const char *neap_type_name(neap_type type);

/* Accepts Neap's and NumPy's spellings in any letter case. NEAP_NO_TYPE if unknown. */
NEAP_API neap_type neap_type_parse(const char *name);

/* Bytes per element, or 0 for what is not a type. */
NEAP_API size_t neap_type_size(neap_type type);

NEAP_API bool neap_type_is_float(neap_type type);

#endif
