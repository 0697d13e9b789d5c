/* A context holds the allocator, threads, instruction set and limits that pipelines share.
 * Every function here may be called from any thread. */
#ifndef NEAP_CONTEXT_H
#define NEAP_CONTEXT_H

#include <neap/host.h>

typedef struct neap_context neap_context;
struct neap_tuning;

typedef enum neap_fusion {
    NEAP_FUSION_DEFAULT = 0,
    NEAP_FUSION_MAX = 1, /* also allows rewrites that change last bits */
    NEAP_FUSION_ON = 2,  /* gives the same bits as off */
    NEAP_FUSION_OFF = 3  /* nodes do not share steps */
} neap_fusion;

/* The host's memory. It must be usable from every thread that calls Neap, and stay valid until
 * the context and everything made from it are released. `alignment` is a power of two. */
typedef struct neap_allocator {
    size_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    void (*release)(void *user, void *memory, size_t bytes, size_t alignment);
} neap_allocator;

typedef struct neap_limits {
    size_t size;
    size_t nodes;              /* in a graph, after expansion; 1,000,000 */
    size_t yaml_bytes;         /* 64 MiB */
    size_t yaml_nesting;       /* 64 */
    size_t yaml_values;        /* after alias expansion; 10,000,000 */
    size_t expression_nesting; /* 200 */
    size_t graph_nesting;      /* graphs within graphs; 32 */
    size_t image_pixels;       /* in a decoded image; 2^28 */
    size_t plans;              /* unprepared plans that a pipeline keeps; 16 */
    size_t packed_bytes;       /* of cached weights that no plan uses; 256 MiB */
} neap_limits;

/* A field left at zero takes the variable named beside it, and then the default. */
typedef struct neap_context_options {
    size_t size;
    int threads;          /* NEAP_THREADS; counts the caller; the usable cores */
    const char *isa;      /* NEAP_ISA; "scalar", "avx2", "avx512" or "neon"; the best present */
    neap_switch jit;      /* NEAP_JIT; on */
    neap_fusion fusion;   /* NEAP_FUSION; max */
    const char *device;   /* NEAP_DEVICE; "cpu" */
    size_t memory_limit;  /* NEAP_MEMORY_LIMIT; physical memory, or the container's limit */
    neap_switch arena;    /* on; off gives each buffer its own allocation, for sanitizers */
    bool flush_denormals; /* treats denormal values as zero, which changes bits */
    bool ignore_environment;
    const neap_allocator *allocator;
    const neap_limits *limits;
    const neap_scheduler *scheduler;
    const neap_reader *reader;
    const neap_log *log;
    const struct neap_tuning *tuning; /* see <neap/tuning.h> */
    const char *tuning_file;  /* NEAP_TUNING; a path or "off"; this CPU's in ~/.cache/neap */
    neap_context *operations; /* another context, retained, whose own operations this one sees */
} neap_context_options;

/* What a derived context has for itself. A parent's sandbox and time limit hold for it too. */
typedef struct neap_derive_options {
    size_t size;
    const neap_reader *reader; /* the parent's */
    bool sandboxed;            /* reads files only through a reader, and writes none */

    /* On each call that loads, builds, plans or runs, and on a job's work in the background. Past
     * it comes NEAP_ERROR_LIMIT. */
    double time_limit_ms;
} neap_derive_options;

/* What a context settled on, and the machine that it found. */
typedef struct neap_context_info {
    const char *isa;
    int threads;
    bool jit;
    neap_fusion fusion;
    const char *device;
    size_t memory_limit;
    bool arena;
    bool flush_denormals;
    const neap_limits *limits;
    const char *cpu_name;
    const char *cpu_features; /* separated by spaces */
    const char *const *isas;  /* those that can run here, slowest first, ended by NULL */
    int usable_cores;         /* after affinity and the container's quota */
    size_t cache_bytes[3];    /* level 1 data, level 2, level 3 */
    bool has_reader;
    bool sandboxed;
    double time_limit_ms; /* 0 for none */
} neap_context_info;

NEAP_API neap_status neap_context_create(const neap_context_options *options,
                                         neap_context **context, neap_error *error);

/* A context for one script or mod. It shares the parent's memory, threads, caches and settings, and
 * sees its operations, but keeps to itself those that are defined on it. */
NEAP_API neap_status neap_context_derive(neap_context *parent, const neap_derive_options *options,
                                         neap_context **context, neap_error *error);

NEAP_API neap_context *neap_context_retain(neap_context *context);

/* Graphs, pipelines and tensors keep alive what they need of their context. */
NEAP_API void neap_context_release(neap_context *context);

/* Valid as long as the context. */
NEAP_API const neap_context_info *neap_context_describe(const neap_context *context);

/* The bytes now allocated through the context. */
NEAP_API size_t neap_context_memory_used(const neap_context *context);

/* Memory from the context's allocator, aligned to 64 bytes and counted against its limit. */
NEAP_API neap_status neap_allocate(neap_context *context, size_t bytes, void **memory,
                                   neap_error *error);
NEAP_API void neap_free(void *memory);

/* Writes to the host's log, if there is one. */
NEAP_API void neap_context_log(const neap_context *context, neap_log_level level,
                               const char *format, ...) NEAP_PRINTF(3, 4);

/* Reads "max", "on" or "off". NEAP_FUSION_DEFAULT if it is none of them. */
NEAP_API neap_fusion neap_fusion_parse(const char *text);
NEAP_API const char *neap_fusion_name(neap_fusion fusion);

/* Reads a size such as "4096", "64K", "1.5G" or "512MiB". Every unit is a power of 1024. */
NEAP_API bool neap_size_parse(const char *text, size_t *bytes);

#endif
