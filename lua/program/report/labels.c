#include "report.h"

#include <string.h>

const char *node_title(const neap_profile_node *node)
{
    return *node->name ? node->name : node->operation;
}

const char *step_title(const neap_profile *profile, const neap_profile_step *step)
{
    const neap_profile_node *node = neap_profile_node_at(profile, step->main_node);
    return node ? node_title(node) : step->kernel;
}

char *format_time(double us, char text[AMOUNT_TEXT])
{
    double amount = us < 1e3 ? us : us < 1e6 ? us / 1e3 : us / 1e6;
    const char *unit = us < 1e3 ? "us" : us < 1e6 ? "ms" : "s";
    (void)snprintf(text, AMOUNT_TEXT, "%.*f %s", (amount < 10) + (amount < 100), amount, unit);
    return text;
}

/* XML, which a drawing is often turned into, has no U+FFFE or U+FFFF. */
static bool is_noncharacter(const char *text)
{
    return strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0;
}

char *legible(const char *text, size_t most)
{
    char *copy = allocate_zeros(most + 1, 4);
    char *end = copy;
    for (; *text && most > 0; most--) {
        int length = character_bytes(text);
        if (length == 0 || is_noncharacter(text)) {
            end = copy_text(end, "\xef\xbf\xbd");
        } else if ((unsigned char)*text < ' ') {
            end = copy_text(end, "\xe2\x90"); /* its picture, from U+2400 on */
            *end++ = (char)(0x80 + *text);
        } else {
            memcpy(end, text, (size_t)length);
            end += length;
        }
        text += length ? length : 1;
    }
    copy_text(end, *text ? "..." : "");
    return copy;
}
