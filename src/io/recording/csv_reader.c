#include "io/recording/csv_reader.h"

#include "core/memory.h"
#include "core/text.h"
#include "io/read_advice.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct csv_input {
    int fd;
    struct csv_parser parser;
    char bytes[2 * CSV_LINE_MAX + 1]; /* with a NUL after `end` */
    size_t start, end;
    bool at_end;
    /* The latest line, split. */
    char text[CSV_LINE_MAX + CSV_COLUMNS_MAX], *fields[CSV_COLUMNS_MAX];
    size_t text_length, field_count;
    size_t positions[CSV_COLUMNS_MAX], name_count; /* the field of each name */
};

static bool fill(struct csv_input *input, struct error *error)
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
           error_set(error, ERROR_USAGE, "cannot be read: %s; %s", strerror(errno),
                     read_advice(errno));
}

bool csv_reader_open(struct csv_reader *csv, const char *path, struct error *error)
{
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;

    *csv = (struct csv_reader){0};
    if (fd < 0)
        return error_set(error, ERROR_USAGE, "cannot be opened: %s; %s", strerror(errno),
                         read_advice(errno));
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        csv->size = (uint64_t)status.st_size;
    csv->input = mem_alloc(1, sizeof *csv->input);
    csv->input->fd = fd;
    csv_init(&csv->input->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!fill(csv->input, error))
        return false;
    if (strncmp(csv->input->bytes, "\xef\xbb\xbf", 3) == 0)
        csv->place.offset = csv->input->start = 3;
    return true;
}

const char *csv_reader_preview(const struct csv_reader *csv)
{
    return csv->input->bytes;
}

static size_t line_length(const struct csv_input *input)
{
    const char *line = input->bytes + input->start, *end = line + strcspn(line, "\r\n");

    while (!*end && end < input->bytes + input->end)
        end += 1 + strcspn(end + 1, "\r\n");
    return (size_t)(end - line);
}

/* Lines end with LF, CR LF or CR. */
static enum csv_result next_line(struct csv_reader *csv, const char **line, size_t *length,
                                 struct error *error)
{
    struct csv_input *input = csv->input;

    for (;;) {
        *line = input->bytes + input->start;
        *length = line_length(input);
        size_t left = input->end - input->start;
        /* What follows a CR must be in sight. */
        bool whole = *length + ((*line)[*length] == '\r') < left;
        if (*length >= CSV_LINE_MAX) {
            csv->place.line++;
            error_set(error, ERROR_USAGE, "a line is longer than the limit of %d bytes",
                      CSV_LINE_MAX);
            return CSV_FAILED;
        }
        if (left == 0 && input->at_end)
            return CSV_END;
        if (whole || input->at_end) {
            csv->unterminated = *length == left;
            size_t used = *length + !csv->unterminated + !strncmp(*line + *length, "\r\n", 2);
            input->start += used;
            csv->place.offset += used;
            csv->place.line++;
            return CSV_ROW;
        }
        if (!fill(input, error))
            return CSV_FAILED;
    }
}

static void take_field(void *bytes, size_t length, void *context)
{
    struct csv_input *input = context;
    char *field = input->text + input->text_length;

    if (input->field_count == CSV_COLUMNS_MAX)
        return;
    if (length > 0)
        memcpy(field, bytes, length);
    field[length] = '\0';
    input->text_length += length + 1;
    input->fields[input->field_count++] = field;
}

static bool split(struct csv_input *input, const char *line, size_t length)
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

static bool match_names(struct csv_input *input, const char *const *names)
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

bool csv_reader_find_header(struct csv_reader *csv, const char *const *names)
{
    struct error ignored;
    const char *line;
    size_t length;

    while (csv->place.line <= CSV_TITLE_LINES_MAX &&
           next_line(csv, &line, &length, &ignored) == CSV_ROW) {
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            csv_set_delim(&csv->input->parser, (unsigned char)*delimiter);
            if (split(csv->input, line, length) && match_names(csv->input, names))
                return true;
        }
    }
    return false;
}

enum csv_result csv_reader_next(struct csv_reader *csv, struct error *error)
{
    static char absent[1];
    struct csv_input *input = csv->input;
    const char *line;
    size_t length;

    do {
        enum csv_result result = next_line(csv, &line, &length, error);
        if (result != CSV_ROW)
            return result;
        if (!split(input, line, length)) {
            error_set(error, ERROR_USAGE, "a double quote is out of place, or is never closed");
            return CSV_FAILED;
        }
    } while (input->text_length == input->field_count);
    for (size_t i = 0; i < input->name_count; i++)
        csv->cells[i] =
            input->positions[i] < input->field_count ? input->fields[input->positions[i]] : absent;
    return CSV_ROW;
}

void csv_reader_seek(struct csv_reader *csv, struct csv_place place)
{
    struct csv_input *input = csv->input;

    lseek(input->fd, (off_t)place.offset, SEEK_SET);
    input->start = input->end = 0;
    input->bytes[0] = '\0';
    input->at_end = csv->unterminated = false;
    csv->place = place;
}

void csv_reader_close(struct csv_reader *csv)
{
    if (!csv->input)
        return;
    close(csv->input->fd);
    csv_free(&csv->input->parser);
    free(csv->input);
    csv->input = NULL;
}
