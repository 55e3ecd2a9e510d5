#include "io/recording/sheet.h"

#include "core/memory.h"
#include "core/text.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct sheet_input {
    int fd;
    struct csv_parser parser;
    char bytes[2 * SHEET_LINE_MAX + 1]; /* with a NUL after `end` */
    size_t start, end;
    bool at_end;
    /* The latest line, split. */
    char text[SHEET_LINE_MAX + SHEET_COLUMNS_MAX], *fields[SHEET_COLUMNS_MAX];
    size_t text_length, field_count;
    size_t positions[SHEET_COLUMNS_MAX], name_count; /* the field of each name */
};

static bool fill(struct sheet_input *input, struct error *error)
{
    input->end -= input->start;
    memmove(input->bytes, input->bytes + input->start, input->end);
    input->start = 0;
    ssize_t count =
        read(input->fd, input->bytes + input->end, sizeof input->bytes - 1 - input->end);
    input->at_end = count == 0;
    input->end += count > 0 ? (size_t)count : 0;
    input->bytes[input->end] = '\0';
    return count >= 0 || errno == EINTR ||
           error_set(error, ERROR_USAGE, "cannot be read: %s", strerror(errno));
}

bool sheet_open(struct sheet *sheet, const char *path, struct error *error)
{
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;

    *sheet = (struct sheet){0};
    if (fd < 0)
        return error_set(error, ERROR_USAGE, "cannot be opened: %s", strerror(errno));
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        sheet->size = (uint64_t)status.st_size;
    sheet->input = mem_alloc(1, sizeof *sheet->input);
    sheet->input->fd = fd;
    csv_init(&sheet->input->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!fill(sheet->input, error))
        return false;
    if (strncmp(sheet->input->bytes, "\xef\xbb\xbf", 3) == 0)
        sheet->place.offset = sheet->input->start = 3;
    return true;
}

const char *sheet_preview(const struct sheet *sheet)
{
    return sheet->input->bytes;
}

static size_t line_length(const struct sheet_input *input)
{
    const char *line = input->bytes + input->start, *end = line + strcspn(line, "\r\n");

    while (!*end && end < input->bytes + input->end)
        end += 1 + strcspn(end + 1, "\r\n");
    return (size_t)(end - line);
}

/* Lines end with LF, CR LF or CR. */
static enum sheet_result next_line(struct sheet *sheet, const char **line, size_t *length,
                                   struct error *error)
{
    struct sheet_input *input = sheet->input;

    for (;;) {
        *line = input->bytes + input->start;
        *length = line_length(input);
        size_t left = input->end - input->start;
        /* What follows a CR must be in sight. */
        bool whole = *length + ((*line)[*length] == '\r') < left;
        if (*length >= SHEET_LINE_MAX) {
            sheet->place.line++;
            error_set(error, ERROR_USAGE, "a line is longer than the limit of %d bytes",
                      SHEET_LINE_MAX);
            return SHEET_FAILED;
        }
        if (left == 0 && input->at_end)
            return SHEET_END;
        if (whole || input->at_end) {
            sheet->unterminated = *length == left;
            size_t used = *length + !sheet->unterminated + !strncmp(*line + *length, "\r\n", 2);
            input->start += used;
            sheet->place.offset += used;
            sheet->place.line++;
            return SHEET_ROW;
        }
        if (!fill(input, error))
            return SHEET_FAILED;
    }
}

static void take_field(void *bytes, size_t length, void *context)
{
    struct sheet_input *input = context;
    char *field = input->text + input->text_length;

    if (input->field_count == SHEET_COLUMNS_MAX)
        return;
    if (length > 0)
        memcpy(field, bytes, length);
    field[length] = '\0';
    input->text_length += length + 1;
    input->fields[input->field_count++] = field;
}

static bool split(struct sheet_input *input, const char *line, size_t length)
{
    struct csv_parser *parser = &input->parser;

    input->text_length = input->field_count = 0;
    if (csv_parse(parser, line, length, take_field, NULL, input) == length &&
        csv_fini(parser, take_field, NULL, input) == 0)
        return true;
    unsigned char delimiter = csv_get_delim(parser);
    csv_free(parser);
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(parser, delimiter);
    return false;
}

static bool match_names(struct sheet_input *input, const char *const *names)
{
    for (input->name_count = 0; names[input->name_count]; input->name_count++) {
        size_t at = 0;
        while (at < input->field_count &&
               strcasecmp(text_trim(input->fields[at]), names[input->name_count]) != 0)
            at++;
        if (at == input->field_count)
            return false;
        input->positions[input->name_count] = at;
    }
    return true;
}

bool sheet_find_header(struct sheet *sheet, const char *const *names)
{
    struct error ignored;
    const char *line;
    size_t length;

    while (sheet->place.line <= SHEET_TITLE_LINES_MAX &&
           next_line(sheet, &line, &length, &ignored) == SHEET_ROW) {
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            csv_set_delim(&sheet->input->parser, (unsigned char)*delimiter);
            if (split(sheet->input, line, length) && match_names(sheet->input, names))
                return true;
        }
    }
    return false;
}

enum sheet_result sheet_next(struct sheet *sheet, struct error *error)
{
    static char absent[1];
    struct sheet_input *input = sheet->input;
    const char *line;
    size_t length;

    do {
        enum sheet_result result = next_line(sheet, &line, &length, error);
        if (result != SHEET_ROW)
            return result;
        if (!split(input, line, length)) {
            error_set(error, ERROR_USAGE, "a double quote is out of place, or is never closed");
            return SHEET_FAILED;
        }
    } while (input->text_length == input->field_count);
    for (size_t i = 0; i < input->name_count; i++)
        sheet->cells[i] =
            input->positions[i] < input->field_count ? input->fields[input->positions[i]] : absent;
    return SHEET_ROW;
}

void sheet_seek(struct sheet *sheet, struct sheet_place place)
{
    struct sheet_input *input = sheet->input;

    lseek(input->fd, (off_t)place.offset, SEEK_SET);
    input->start = input->end = 0;
    input->bytes[0] = '\0';
    input->at_end = sheet->unterminated = false;
    sheet->place = place;
}

void sheet_close(struct sheet *sheet)
{
    if (!sheet->input)
        return;
    close(sheet->input->fd);
    csv_free(&sheet->input->parser);
    free(sheet->input);
    sheet->input = NULL;
}
