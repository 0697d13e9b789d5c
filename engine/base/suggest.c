#include "base/checked.h"
#include "base/error.h"
#include "base/text.h"
#include <string.h>

#define LONGEST_NAME 128

/* Counts insertions, deletions, changes and swaps of neighbours, in any letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) {
        rows[0][j] = (uint8_t)j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *last = rows[(i + 2) % 3];
        const uint8_t *before_last = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (size_t j = 1; j <= b_length; j++) {
            int64_t cost = last[j - 1] + (np_lower(a[i - 1]) != np_lower(b[j - 1]));
            cost = np_least(cost, np_least(last[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && np_lower(a[i - 1]) == np_lower(b[j - 2]) &&
                np_lower(a[i - 2]) == np_lower(b[j - 1])) {
                cost = np_least(cost, before_last[j - 2] + 1);
            }
            row[j] = (uint8_t)cost;
        }
    }
    return rows[a_length % 3][b_length];
}

/* Any length above LONGEST_NAME is as good as another, and a name can have megabytes. */
static size_t short_length(const char *name)
{
    size_t length = 0;
    while (length <= LONGEST_NAME && name[length]) {
        length++;
    }
    return length;
}

size_t np_suggest(np_suggestion *suggestion, const char *candidate)
{
    const char *word = suggestion->word;
    if (!word || !candidate || strcmp(word, candidate) == 0) {
        return 0;
    }
    size_t length = short_length(word);
    size_t candidate_length = short_length(candidate);
    size_t shorter = length < candidate_length ? length : candidate_length;
    size_t longer = length + candidate_length - shorter;
    size_t allowed = (longer + 1) / 3;
    if (longer > LONGEST_NAME || longer - shorter > allowed) {
        return shorter + longer;
    }
    size_t distance = edit_distance(word, length, candidate, candidate_length);
    if (distance <= allowed && (!suggestion->text[0] || distance < suggestion->distance)) {
        np_text text = np_text_over(suggestion->text, sizeof suggestion->text);
        np_text_print(&text, "; did you mean '%s'?", candidate);
        suggestion->distance = distance;
    }
    return shorter * longer;
}
