#include "base/error.h"
#include "base/text.h"
#include <neap/suggest.h>

char *neap_suggest(const char *word, const char *const *names, size_t count, char *text,
                   size_t capacity)
{
    np_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < count; i++) {
        np_suggest(&suggestion, names[i]);
    }
    np_text out = np_text_over(text, capacity);
    np_text_print(&out, "%s", suggestion.text);
    return text;
}
