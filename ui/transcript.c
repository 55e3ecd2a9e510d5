#include "ui/transcript.h"

#include "core/text.h"

void transcript_add(struct transcript *transcript, const char *bytes, size_t size)
{
    struct buffer *buffer = &transcript->buffer;
    size_t first = buffer->length > TRANSCRIPT_MAX ? buffer->length - TRANSCRIPT_MAX : 0;

    buffer_bytes(buffer, bytes, size);
    for (size_t i = 0; i < size; i++)
        transcript->breaks += bytes[i] == '\n';
    for (; buffer->length - first > TRANSCRIPT_MAX; transcript->dropped++)
        transcript->dropped_breaks += buffer->data[first++] == '\n';
    /* Dropped bytes are removed in large steps, since that moves all the rest. */
    if (first > TRANSCRIPT_MAX / 4) {
        memmove(buffer->data, buffer->data + first, buffer->length = TRANSCRIPT_MAX);
        first = 0;
    }
    transcript->start = buffer->data + first;
    transcript->end = buffer->data + buffer->length;
}

int transcript_lines(const struct transcript *transcript)
{
    return (int)(transcript->breaks - transcript->dropped_breaks) +
           (transcript->end != transcript->start && transcript->end[-1] != '\n');
}

/* What follows the last `byte` in [start, end), or `start`. */
static const char *after_last(char byte, const char *start, const char *end)
{
    const char *found = end > start ? memrchr(start, byte, end - start) : NULL;

    return found ? found + 1 : start;
}

const char *transcript_rewind(const struct transcript *transcript, int back)
{
    const char *at = transcript->end;

    for (; back > 0 && at != transcript->start; back--)
        at = after_last('\n', transcript->start, at - 1);
    return at;
}

/* The last byte of the escape sequence at `at`. */
static const char *skip_escape(const char *at, const char *end)
{
    int kind = at + 1 < end ? *++at : 0;

    while (at + 1 < end && (kind == '[' || kind == ']' || kind == '(')) {
        char byte = *++at;
        if (kind == ']' ? byte == '\a' || byte == '\\'
                        : kind == '(' || (byte >= '@' && byte <= '~'))
            break;
    }
    return at;
}

const char *transcript_read(const struct transcript *transcript, const char *at, char *text,
                            size_t size)
{
    enum { SCANNED_MAX = 16384, TAB = 8 };
    const char *newline = memchr(at, '\n', transcript->end - at);
    const char *end = newline ? newline : transcript->end;
    size_t length = 0;

    /* A progress bar rewrites its line after each carriage return. */
    at = after_last('\r', at, end - (end > at));
    for (end = end - at > SCANNED_MAX ? at + SCANNED_MAX : end; at < end && length + TAB + 1 < size;
         at++) {
        unsigned char byte = *at;
        if (byte == '\033')
            at = skip_escape(at, end);
        else if (byte >= ' ' || byte == '\t')
            do
                text[length++] = (char)(byte == '\t' ? ' ' : byte);
            while (byte == '\t' && length % TAB);
    }
    text[length] = '\0';
    text_clean(text);
    return newline ? newline + 1 : transcript->end;
}
