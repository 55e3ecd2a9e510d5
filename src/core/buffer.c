#include "core/buffer.h"

#include "core/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_grow(struct buffer *buffer, size_t size)
{
    buffer->data = mem_reserve(buffer->data, &buffer->capacity, buffer->length + size + 1, 1);
}

void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_bytes(buffer, text, strlen(text));
}

static void put_digits(struct buffer *buffer, uint64_t number, size_t least)
{
    size_t count = 1;

    for (uint64_t limit = 10; count < 20 && (number >= limit || count < least); limit *= 10)
        count++;
    char *digits = buffer_reserve(buffer, count);
    buffer->length += count;
    for (; count > 0; number /= 10)
        digits[--count] = (char)('0' + number % 10);
}

void buffer_integer(struct buffer *buffer, uint64_t number)
{
    put_digits(buffer, number, 1);
}

void buffer_fixed(struct buffer *buffer, double number, int decimals)
{
    static const uint64_t powers[] = {1,      10,      100,      1000,      10000,
                                      100000, 1000000, 10000000, 100000000, 1000000000};
    double size = fabs(number);

    if (!(size < 1e19)) {
        buffer_format(buffer, "%.17g", number);
        return;
    }
    uint64_t whole = (uint64_t)size;
    uint64_t fraction = (uint64_t)((size - (double)whole) * (double)powers[decimals] + 0.5);
    if (fraction == powers[decimals]) {
        whole++;
        fraction = 0;
    }
    if (number < 0 && (whole || fraction))
        buffer_char(buffer, '-');
    buffer_integer(buffer, whole);
    if (fraction == 0)
        return;
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    buffer_char(buffer, '.');
    put_digits(buffer, fraction, (size_t)decimals);
}

void buffer_number(struct buffer *buffer, double number)
{
    double size = fabs(number);

    if (number >= 0 && number < 0x1p31 && number == (int)number)
        buffer_integer(buffer, (uint64_t)(int)number);
    else if (size >= 1)
        buffer_fixed(buffer, number, 3);
    else if (size >= 1e-6)
        buffer_fixed(buffer, number, 3 - (int)fmax(floor(log10(size)), -6));
    else
        buffer_format(buffer, "%.4g", number);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);

    if (length < 0)
        abort();
    buffer_bytes(buffer, text, (size_t)length);
    free(text);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
