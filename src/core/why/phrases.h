/* The parts that the sentences of findings share. */
#ifndef PPTOP_CORE_WHY_PHRASES_H
#define PPTOP_CORE_WHY_PHRASES_H

#include "core/why/candidates.h"
#include "core/why/hot_path.h"

/* Adds up time by text. Start from all zeroes; the texts are borrowed. */
struct tally {
    struct tally_item {
        const char *text;
        double ns;
        size_t count;
    } * items;
    size_t count, capacity;
    double ns;
};

/* An empty text only adds to the whole. */
void tally_add(struct tally *tally, const char *text, double ns, size_t count);
/* Joins equal texts, and puts the longest time first. */
void tally_sort(struct tally *tally);

/* The members' pools, sorted; the caller frees `items`. */
struct tally phrase_pools(const struct candidate *candidate);
/* "teller ×6", "main and worker ×2", "teller ×6 and 3 other threads". */
void phrase_threads(struct buffer *out, const struct candidate *candidate);
/* "/a", "/a and /b", "/a and 7 others"; nothing if its waits have no object. */
void phrase_objects(struct buffer *out, const struct thread_times *times,
                    const struct candidate *candidate);
/* "syncing /var/db/journal". */
void phrase_wait(struct buffer *out, const struct thread_times *times,
                 const struct candidate *candidate);
/* Where the program made the candidate's waits. The caller frees `text`. */
struct hot_path phrase_wait_path(const struct thread_times *times,
                                 const struct candidate *candidate);
/*
 * Where the threads spun for a lock, or else ran but for that and for collecting. Empty with too
 * few samples. The caller frees `text`.
 */
struct hot_path phrase_running_path(const struct thread_times *times,
                                    const struct thread_time *const *threads, size_t count,
                                    bool spinning);
/* The length of the innermost frame in the text of a hot path. */
size_t phrase_first_frame(const char *path);
/* What goes before the item at `index` in a list of `count`: "", ", " or " and ". */
const char *phrase_separator(size_t index, size_t count);

#endif
