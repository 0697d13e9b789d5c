/* The report as one page. All that comes from the user is in its JSON, which its script shows as
 * text. */
#include "report.h"

#include <string.h>

extern const unsigned char page_text[]; /* the build makes it from page/ */
static const char data_mark[] = "{{data}}";

static void print_end(json *out, link_end end)
{
    char name[AMOUNT_TEXT];
    (void)snprintf(name, sizeof name, "%c%zu", end_letter(end), end.index);
    json_text(out, NULL, name);
}

static void print_links(const data_links *links, json *out)
{
    json_open(out, "links", '[');
    for (size_t i = 0; i < links->count; i++) {
        data_link link = links->items[i];
        json_open(out, NULL, '[');
        print_end(out, link.from);
        print_end(out, link.to);
        if (link.node != NEAP_NO_INDEX) {
            json_integer(out, NULL, (int64_t)link.node);
        }
        json_close(out, ']');
    }
    json_close(out, ']');
}

void write_page(const report *found, FILE *file)
{
    const char *text = (const char *)page_text;
    const char *mark = strstr(text, data_mark);
    put(file, "%.*s", (int)(mark - text), text);
    json out = {file, .in_page = true};
    json_open(&out, NULL, '{');
    print_profile(found, &out);
    print_links(&found->links, &out);
    print_sources(found, &out);
    print_previews(found, &out);
    json_close(&out, '}');
    put(file, "%s", mark + strlen(data_mark));
}
