/* What a launched program has written to its terminal. */
#ifndef PPTOP_UI_TRANSCRIPT_H
#define PPTOP_UI_TRANSCRIPT_H

#include "core/buffer.h"

enum { TRANSCRIPT_MAX = 8 << 20 };

/* Start from all zeroes, and free `buffer`. It keeps the last TRANSCRIPT_MAX bytes. */
struct transcript {
    struct buffer buffer;
    const char *start, *end;         /* of the kept bytes */
    uint64_t dropped;                /* bytes before `start` */
    uint64_t breaks, dropped_breaks; /* newlines in all of it, and in what was dropped */
};

void transcript_add(struct transcript *transcript, const char *bytes, size_t size);
int transcript_lines(const struct transcript *transcript);
/* The start of the line that lies `back` lines before the end. */
const char *transcript_rewind(const struct transcript *transcript, int back);
/* Copies the line at `at` as plain text, without escape sequences. Returns the next line. */
const char *transcript_read(const struct transcript *transcript, const char *at, char *text,
                            size_t size);

#endif
