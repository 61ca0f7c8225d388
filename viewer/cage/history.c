#include "history.h"

#include <string.h>

bool view_history_record(view_history *h, float *values) {
    size_t count = 0;
    for (size_t i = 0; i < h->size; ++i) count += values[i] != h->settled[i];
    if (count == 0) return true;
    view_change *changes = realloc(h->changes, (h->done + count) * sizeof *changes);
    if (changes == NULL) {
        memcpy(values, h->settled, h->size * sizeof *values);
        return false;
    }
    h->changes = changes;
    h->count = h->done;
    for (size_t i = 0; i < h->size; ++i) {
        if (values[i] == h->settled[i]) continue;
        changes[h->count] = (view_change){i, h->settled[i], h->count == h->done};
        h->settled[i] = values[i];
        ++h->count;
    }
    h->done = h->count;
    return true;
}

bool view_history_step(view_history *h, float *values, bool forwards) {
    if (h->done == (forwards ? h->count : 0)) return false;
    do {
        view_change *change = &h->changes[forwards ? h->done++ : --h->done];
        const float other = change->other;
        change->other = values[change->index];
        values[change->index] = h->settled[change->index] = other;
    } while (h->done != h->count && !h->changes[h->done].starts_step);
    return true;
}
