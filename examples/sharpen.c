/* Sharpens a photo from C, with a graph written in YAML. usage: sharpen PHOTO RESULT */
#include <neap/media.h>
#include <stdio.h>

static const char text[] = "inputs: {image: {type: u8, shape: [H, W, C]}}\n"
                           "params: {amount: 1}\n"
                           "nodes:\n"
                           "  detail: image - gaussian_blur(image, 2)\n"
                           "  sharp: cast(image + detail * amount, u8, rounding=nearest)\n"
                           "outputs: [sharp]\n";

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fprintf(stderr, "usage: sharpen PHOTO RESULT\n");
        return 2;
    }
    neap_error error;
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    neap_tensor *photo = NULL;
    neap_tensor *sharp = NULL; /* The first run allocates it, and later ones would fill it. */
    neap_arg amount = neap_arg_named("amount", neap_arg_float(1.5));

    bool failed = neap_context_create(NULL, &context, &error) ||
                  neap_graph_parse_yaml(context, text, sizeof text - 1, NULL, &graph, &error) ||
                  neap_pipeline_create(graph, NULL, &pipeline, &error) ||
                  neap_media_read(context, argv[1], &photo, NULL, &error) ||
                  neap_pipeline_set(pipeline, &amount, 1, &error) ||
                  neap_pipeline_run(pipeline, &photo, &sharp, &error) ||
                  neap_media_write(context, argv[2], sharp, NULL, &error);
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    neap_tensor_release(sharp);
    neap_tensor_release(photo);
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    neap_context_release(context);
    return failed;
}
