#include "partitions.h"

#include <inttypes.h>

static void print_text(const neap_partition *partition, size_t number)
{
    printf("  %zu. %s: %zu node%s", number, partition->device->name, partition->node_count,
           partition->node_count == 1 ? "" : "s");
    if (partition->transfers > 0) {
        printf("; %zu transfer%s, of %" PRIu64 " bytes in and %" PRIu64 " out",
               partition->transfers, partition->transfers == 1 ? "" : "s", partition->bytes_in,
               partition->bytes_out);
    }
    printf("\n");
    for (size_t i = 0; i < partition->node_count; i++) {
        const neap_placed_node *node = partition->nodes[i];
        const char *name = node->site.node ? node->site.node : "";
        printf("     %s%s%s", name, *name ? ": " : "", node->operation);
        if (node->site.line > 0) {
            printf(" (line %d)", node->site.line);
        }
        printf("%s%s\n", *node->why ? ": " : "", node->why);
    }
}

static void print_json(json *out, const neap_partition *partition)
{
    json_open(out, NULL, '{');
    json_text(out, "device", partition->device->name);
    json_integer(out, "transfers", (int64_t)partition->transfers);
    json_integer(out, "bytes_in", (int64_t)partition->bytes_in);
    json_integer(out, "bytes_out", (int64_t)partition->bytes_out);
    json_open(out, "nodes", '[');
    for (size_t i = 0; i < partition->node_count; i++) {
        const neap_placed_node *node = partition->nodes[i];
        json_open(out, NULL, '{');
        json_text(out, "node", node->site.node ? node->site.node : "");
        json_text(out, "operation", node->operation);
        json_text(out, "file", node->site.file ? node->site.file : "");
        json_integer(out, "line", node->site.line);
        json_text(out, "code", node->code);
        json_text(out, "why", node->why);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}

void print_partitions(const session *self, json *out)
{
    neap_partitions *list = NULL;
    neap_error error;
    if (neap_pipeline_partitions(self->pipeline, &list, &error) != NEAP_OK) {
        say_error(&error);
        return;
    }
    if (out) {
        json_open(out, "partitions", '[');
    }
    const neap_partition *partition = NULL;
    for (size_t i = 0; (partition = neap_partitions_at(list, i)); i++) {
        if (out) {
            print_json(out, partition);
        } else {
            printf("%s", i ? "" : "partitions:\n");
            print_text(partition, i + 1);
        }
    }
    if (out) {
        json_close(out, ']');
    }
    neap_partitions_release(list);
}
