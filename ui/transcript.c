#include "ui/transcript.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static char byte_at(const struct transcript *transcript, uint64_t offset)
{
    return offset < transcript->length ? transcript->ring[offset % TRANSCRIPT_MAX] : '\n';
}

void transcript_add(struct transcript *transcript, const char *bytes, size_t size)
{
    if (!transcript->ring)
        transcript->ring = mem_alloc(1, TRANSCRIPT_MAX);
    for (size_t i = 0; i < size; i++) {
        char *slot = &transcript->ring[transcript->length++ % TRANSCRIPT_MAX];
        transcript->breaks += bytes[i] == '\n';
        transcript->dropped_breaks += *slot == '\n';
        *slot = bytes[i];
    }
}

uint64_t transcript_dropped(const struct transcript *transcript)
{
    return transcript->length > TRANSCRIPT_MAX ? transcript->length - TRANSCRIPT_MAX : 0;
}

size_t transcript_piece(const struct transcript *transcript, uint64_t from, const char **bytes)
{
    size_t start = from % TRANSCRIPT_MAX, left = transcript->length - from;

    *bytes = transcript->ring + start;
    return left < TRANSCRIPT_MAX - start ? left : TRANSCRIPT_MAX - start;
}

int transcript_lines(const struct transcript *transcript)
{
    return (int)(transcript->breaks - transcript->dropped_breaks) +
           (byte_at(transcript, transcript->length - 1) != '\n');
}

/* The offset after the last `byte` in [first, end), or `first`. */
static uint64_t after_last(const struct transcript *transcript, char byte, uint64_t first,
                           uint64_t end)
{
    while (end > first) {
        uint64_t lap = (end - 1) / TRANSCRIPT_MAX * TRANSCRIPT_MAX;
        uint64_t start = lap > first ? lap : first;
        const char *found = memrchr(transcript->ring + (start - lap), byte, end - start);
        if (found)
            return lap + (uint64_t)(found - transcript->ring) + 1;
        end = start;
    }
    return first;
}

uint64_t transcript_rewind(const struct transcript *transcript, int back)
{
    uint64_t offset = transcript->length, first = transcript_dropped(transcript);

    for (; back > 0 && offset > first; back--)
        offset = after_last(transcript, '\n', first, offset - 1);
    return offset;
}

static uint64_t line_end(const struct transcript *transcript, uint64_t offset)
{
    while (offset < transcript->length) {
        const char *bytes;
        size_t size = transcript_piece(transcript, offset, &bytes);
        const char *found = memchr(bytes, '\n', size);
        if (found)
            return offset + (uint64_t)(found - bytes);
        offset += size;
    }
    return offset;
}

/* The offset of the last byte of the escape sequence at `at`. */
static uint64_t skip_escape(const struct transcript *transcript, uint64_t at, uint64_t end)
{
    char kind = byte_at(transcript, ++at);

    while (at < end && (kind == '[' || kind == ']' || kind == '(')) {
        char byte = byte_at(transcript, ++at);
        if (kind == ']' ? byte == '\a' || byte == '\\'
                        : kind == '(' || (byte >= '@' && byte <= '~'))
            break;
    }
    return at;
}

void transcript_read(const struct transcript *transcript, uint64_t *offset, char *text, size_t size)
{
    enum { SCANNED_MAX = 16384, TAB = 8 };
    uint64_t end = line_end(transcript, *offset);
    /* A progress bar rewrites its line after each carriage return. */
    uint64_t at = after_last(transcript, '\r', *offset, end > *offset ? end - 1 : end);
    size_t length = 0;

    *offset = end + 1;
    end = end - at > SCANNED_MAX ? at + SCANNED_MAX : end;
    for (; at < end && length + TAB + 1 < size; at++) {
        unsigned char byte = byte_at(transcript, at);
        if (byte == '\033')
            at = skip_escape(transcript, at, end);
        else if (byte >= ' ' || byte == '\t')
            do
                text[length++] = (char)(byte == '\t' ? ' ' : byte);
            while (byte == '\t' && length % TAB);
    }
    text[length] = '\0';
    text_clean(text);
}

void transcript_free(struct transcript *transcript)
{
    free(transcript->ring);
}
