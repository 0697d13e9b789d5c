// usage: sharpen GRAPH PHOTO RESULT
#include <cstdio>
#include <neap/media.h>

int main(int argc, char **argv)
{
    neap_error error = {};
    neap_context *context = nullptr;
    neap_graph *graph = nullptr;
    neap_pipeline *pipeline = nullptr;
    neap_tensor *photo = nullptr;
    neap_tensor *sharp = nullptr;
    bool failed = argc != 4 || neap_context_create(nullptr, &context, &error) ||
                  neap_graph_load(context, argv[1], &graph, &error) ||
                  neap_pipeline_create(graph, nullptr, &pipeline, &error) ||
                  neap_media_read(context, argv[2], &photo, nullptr, &error) ||
                  neap_pipeline_run(pipeline, &photo, &sharp, &error) ||
                  neap_media_write(context, argv[3], sharp, nullptr, &error);
    std::fputs(error.message, stderr);
    return failed;
}
