/* Growing text. Numbers bypass printf, which would be most of the cost of an export. */
#ifndef PPTOP_CORE_BUFFER_H
#define PPTOP_CORE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Start from all zeroes; set `length` to 0 to reuse. */
struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_grow(struct buffer *buffer, size_t size);

/* Room for `size` more bytes at the end; add to `length` what was used. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->length + size >= buffer->capacity)
        buffer_grow(buffer, size);
    return buffer->data + buffer->length;
}

static inline void buffer_bytes(struct buffer *buffer, const char *bytes, size_t size)
{
    if (size > 0)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->length += size;
}

static inline void buffer_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->length++;
}

void buffer_text(struct buffer *buffer, const char *text);
void buffer_integer(struct buffer *buffer, uint64_t number);
/* Rounded to `decimals` (at most 9) places, without trailing zeroes. */
void buffer_fixed(struct buffer *buffer, double number, int decimals);
/* Three decimals, or as many as four significant digits need. Never 0 for what is not. */
void buffer_number(struct buffer *buffer, double number);
void buffer_format(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* The contents as a C string, valid until the next change. */
char *buffer_string(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
