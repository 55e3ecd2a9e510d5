/* What a launched program has written to its terminal. */
#ifndef PPTOP_UI_TRANSCRIPT_H
#define PPTOP_UI_TRANSCRIPT_H

#include "core/buffer.h"

enum { TRANSCRIPT_MAX = 8 << 20 };

/* Start from all zeroes. It keeps the last TRANSCRIPT_MAX bytes. */
struct transcript {
    char *ring;
    uint64_t length;                 /* of all that was ever added */
    uint64_t breaks, dropped_breaks; /* newlines in all of it, and in what was dropped */
};

void transcript_add(struct transcript *transcript, const char *bytes, size_t size);
/* The bytes that were dropped from its start. */
uint64_t transcript_dropped(const struct transcript *transcript);
/* The kept bytes from offset `from` that lie in one piece. */
size_t transcript_piece(const struct transcript *transcript, uint64_t from, const char **bytes);
int transcript_lines(const struct transcript *transcript);
/* The offset of the line that lies `back` lines before the end. */
uint64_t transcript_rewind(const struct transcript *transcript, int back);
/* The line at `*offset`, which moves to the next, as plain text without escape sequences. */
void transcript_read(const struct transcript *transcript, uint64_t *offset, char *text,
                     size_t size);
void transcript_free(struct transcript *transcript);

#endif
