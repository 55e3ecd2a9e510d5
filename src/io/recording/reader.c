#include "io/recording/reader.h"

#include "core/memory.h"
#include "core/rows/table.h"
#include "core/text.h"
#include "io/recording/host_rows.h"
#include "io/recording/reader_rows.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Leaves room to add the times of a file's runs. */
#define TIME_MAX (UINT64_MAX / 4)

static void finish_task(struct reader *reader)
{
    if (reader->task.id)
        frame_add(&reader->frame, &reader->task, reader->has_readings ? reader->readings : NULL);
    else
        reader->frame.event_count = reader->at.event_count;
    reader->task.id = 0;
    reader->has_readings = false;
}

static bool parse_flags(char *words, unsigned *flags, struct error *error)
{
    for (const char *word; (word = strsep(&words, " "));) {
        unsigned flag = 1;
        while (flag < TASK_FLAGS_END && strcasecmp(word, row_flag_name(flag)) != 0)
            flag <<= 1;
        if (flag < TASK_FLAGS_END)
            *flags |= flag;
        else if (*word)
            return cell_choose(word, (const char *const[]){NULL}, "flag", error) >= 0;
    }
    return true;
}

static bool take_task(struct reader *reader, struct error *error)
{
    struct task_info *task = &reader->task;
    int kind = cell_choose(reader->csv.cells[FIELD_KEY], task_kind_names, "kind of task", error);
    uint64_t pid, tid, ppid;

    finish_task(reader);
    *task = (struct task_info){0};
    if (kind < 0 || !parse_flags(reader->csv.cells[FIELD_STATE], &task->flags, error) ||
        !cell_number(reader, FIELD_ID, INT64_MAX, &task->id, error) ||
        !cell_number(reader, FIELD_PID, INT_MAX, &pid, error) ||
        !cell_number(reader, FIELD_TID, INT_MAX, &tid, error) ||
        !cell_number(reader, FIELD_PPID, INT_MAX, &ppid, error) ||
        !cell_number(reader, FIELD_BORN, TIME_MAX, &task->born_ns, error) ||
        !cell_number(reader, FIELD_EXIT, TIME_MAX, &task->exit_ns, error))
        return false;
    if (!task->id)
        return error_set(error, ERROR_USAGE, "a task has no id");
    if (reader->frame.count == RECORDING_TASKS_MAX)
        return error_set(error, ERROR_USAGE, "a frame has more tasks than the limit of %d",
                         RECORDING_TASKS_MAX);
    task->kind = (enum task_kind)kind;
    task->pid = (int)pid;
    task->tid = (int)tid;
    task->ppid = (int)ppid;
    text_copy(task->name, sizeof task->name, cell_text(reader, FIELD_TEXT));
    reader->rows++;
    return true;
}

/* Readings come in the schema's order, so that the first guess is nearly always right. */
static int event_of_reading(struct reader *reader, struct error *error)
{
    size_t next = reader->has_readings ? reader->next_event : 0;

    if (next < reader->at.event_count &&
        strcmp(reader->csv.cells[FIELD_KEY], reader->schema->events[next].label) == 0)
        return (int)next;
    return reader_find_event(reader, cell_text(reader, FIELD_KEY), error);
}

static bool take_reading(struct reader *reader, struct error *error)
{
    int event = event_of_reading(reader, error);
    struct reading reading;
    uint64_t id;

    if (event < 0 || !cell_number(reader, FIELD_ID, INT64_MAX, &id, error) ||
        !cell_number(reader, FIELD_VALUE, UINT64_MAX, &reading.value, error) ||
        !cell_number(reader, FIELD_ENABLED, UINT64_MAX, &reading.enabled, error) ||
        !cell_number(reader, FIELD_RUNNING, UINT64_MAX, &reading.running, error) ||
        !cell_state(reader->csv.cells[FIELD_STATE], &reading.state, error))
        return false;
    if (reading_known(&reading) && !*reader->csv.cells[FIELD_VALUE])
        return error_set(error, ERROR_USAGE, "a reading has no value");
    if (!id || id != reader->task.id)
        return error_set(error, ERROR_USAGE,
                         "a reading does not follow its task: rows were sorted or removed");
    for (size_t i = 0; !reader->has_readings && i < reader->at.event_count; i++) {
        enum value_state state = reader->schema->plans[i].state;
        reader->readings[i] =
            (struct reading){.state = state > VALUE_PARTIAL ? state : VALUE_NOT_COUNTED};
    }
    reader->has_readings = true;
    reader->readings[event] = reading;
    reader->next_event = (size_t)event + 1;
    reader->check = recording_check(reader->check, &reading);
    reader->rows++;
    return true;
}

static bool take_signed(struct reader *reader, int64_t *value, struct error *error)
{
    bool negative = *reader->csv.cells[FIELD_VALUE] == '-';
    uint64_t size;

    reader->csv.cells[FIELD_VALUE] += negative;
    if (!cell_number(reader, FIELD_VALUE, INT64_MAX, &size, error))
        return false;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return *reader->csv.cells[FIELD_VALUE] || error_set(error, ERROR_USAGE, "the value is missing");
}

static bool take_measure(struct reader *reader, struct error *error)
{
    struct recorded_measure *measure = LIST_PUSH(&reader->measures);

    *measure = (struct recorded_measure){0};
    text_copy(measure->name, sizeof measure->name, cell_text(reader, FIELD_KEY));
    return take_signed(reader, &measure->value, error);
}

static bool take_spread(struct reader *reader, struct error *error)
{
    int event = reader_find_event(reader, cell_text(reader, FIELD_KEY), error);
    int statistic = cell_choose(reader->csv.cells[FIELD_STATE], spread_names, "figure", error);
    struct spread_value spread = {.event = (size_t)event, .statistic = (enum spread)statistic};

    if (event < 0 || !cell_number(reader, FIELD_ID, INT64_MAX, &spread.task, error) ||
        !take_signed(reader, &spread.count, error))
        return false;
    /* A later pptop may have more statistics. */
    if (statistic >= 0)
        *LIST_PUSH(&reader->frame.spreads) = spread;
    return true;
}

static bool take_process(struct reader *reader, struct error *error)
{
    int detail = cell_choose(reader->csv.cells[FIELD_KEY], detail_names, "detail", error);
    uint64_t task;

    if (!cell_number(reader, FIELD_ID, INT64_MAX, &task, error))
        return false;
    /* A later pptop may have more details. */
    if (detail >= 0)
        frame_add_detail(&reader->frame, task, (enum detail_kind)detail,
                         cell_text(reader, FIELD_TEXT));
    return true;
}

static bool take_run(struct reader *reader, struct error *error)
{
    reader->starts_run = true;
    reader->at.time_ns = 0;
    return cell_number(reader, FIELD_ID, INT_MAX, &reader->at.run, error) &&
           cell_number(reader, FIELD_VALUE, INT_MAX, &reader->at.pass, error);
}

static bool take_mark(struct reader *reader, struct error *error)
{
    (void)error;
    reader->frame.marked = true;
    return true;
}

static bool take_end(struct reader *reader, struct error *error)
{
    reader->complete = reader->rows == 0;
    return reader->complete || error_set(error, ERROR_USAGE, "the last frame row is missing");
}

static bool take_start_again(struct reader *reader, struct error *error)
{
    (void)reader;
    return error_set(error, ERROR_USAGE,
                     "a second recording starts here; recordings cannot be joined in one file");
}

static bool take_frame(struct reader *reader, struct error *error)
{
    uint64_t time_ns, rows, check;

    finish_task(reader);
    if (!cell_number(reader, FIELD_TIME, TIME_MAX, &time_ns, error) ||
        !cell_number(reader, FIELD_ID, UINT64_MAX, &rows, error) ||
        !cell_number(reader, FIELD_VALUE, UINT64_MAX, &check, error))
        return false;
    if (reader->at.event_count == 0)
        return error_set(error, ERROR_USAGE, "no event is defined before the first frame");
    if (rows != reader->rows || !*reader->csv.cells[FIELD_ID])
        return error_set(
            error, ERROR_USAGE,
            "this frame was written with %llu rows of tasks and readings, and has %llu",
            (unsigned long long)rows, (unsigned long long)reader->rows);
    if (check != reader->check || !*reader->csv.cells[FIELD_VALUE])
        return error_set(error, ERROR_USAGE,
                         "the readings of this frame have changed or lost digits; a spreadsheet "
                         "keeps only 15");
    if (time_ns < reader->at.time_ns || !*reader->csv.cells[FIELD_TIME])
        return error_set(error, ERROR_USAGE, "the time is missing or goes backwards");
    reader->frame.time_ns = reader->at.time_ns = time_ns;
    reader->at.place = reader->csv.place;
    reader->at.frames++;
    reader->has_columns = true;
    return true;
}

/* The commonest first. A later pptop may add kinds, which are ignored. */
static row_taker *taker_of(const char *record)
{
    static const struct {
        const char *name;
        row_taker *take;
    } kinds[] = {
        {"reading", take_reading},
        {"task", take_task},
        {"frame", take_frame},
        {"sample", reader_take_sample},
        {"blocked", reader_take_blocked},
        {"wait", reader_take_wait},
        {"resident", reader_take_resident},
        {"stack", reader_take_stack},
        {"symbol", reader_take_symbol},
        {"source", reader_take_source},
        {"sampling", reader_take_sampling},
        {"measure", take_measure},
        {"spread", take_spread},
        {"host", reader_take_host},
        {"competitor", reader_take_competitor},
        {"process", take_process},
        {"mark", take_mark},
        {"run", take_run},
        {"fact", reader_take_fact},
        {"event", reader_take_event},
        {"metric", reader_take_metric},
        {"column", reader_take_column},
        {"end", take_end},
        {"pptop", take_start_again},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcasecmp(record, kinds[i].name) == 0)
            return kinds[i].take;
    return NULL;
}

static enum reader_result reach_end(struct reader *reader, bool cut, struct error *error)
{
    if (reader->at.frames == 0) {
        error_set(error, ERROR_USAGE,
                  "%s holds no complete interval: recording stopped before the first was written, "
                  "or has only just begun",
                  reader->name);
        return READER_FAILED;
    }
    if (!reader->complete && *reader_fact(reader, "short"))
        notices_add(reader->notices, "warning: %s is short: it was %.100s; record it again",
                    reader->name, reader_fact(reader, "short"));
    else if (!reader->complete)
        notices_add(reader->notices, "warning: %s %s; the %llu complete interval%s before that %s",
                    reader->name,
                    cut ? "is cut off in the middle of an interval"
                        : "is cut short, or is still being written",
                    (unsigned long long)reader->at.frames, reader->at.frames == 1 ? "" : "s",
                    reader->at.frames == 1 ? "is used" : "are used");
    return READER_END;
}

static bool blame_line(const struct reader *reader, struct error *error)
{
    const struct error cause = *error;

    return error_set(error, ERROR_USAGE, "%s:%llu: %s; use the file as pptop wrote it",
                     reader->name, (unsigned long long)reader->csv.place.line, cause.text);
}

enum reader_result reader_next(struct reader *reader, struct error *error)
{
    frame_reset(&reader->frame, reader->at.event_count);
    reader->measures.count = reader->rows = reader->check = reader->task.id = 0;
    reader->starts_run = reader->has_readings = false;
    for (size_t rows = 0;; rows++) {
        enum csv_result result = csv_reader_next(&reader->csv, error);
        if (result == CSV_END)
            return reach_end(reader, rows > 0, error);
        row_taker *take = result == CSV_ROW ? taker_of(reader->csv.cells[FIELD_RECORD]) : NULL;
        if (rows == RECORDING_ROWS_MAX) {
            error_set(error, ERROR_USAGE, "a frame has more rows than the limit of %d",
                      RECORDING_ROWS_MAX);
        } else if (result == CSV_ROW && (!take || take(reader, error))) {
            if (take == take_frame)
                return READER_FRAME;
            continue;
        }
        if (reader->csv.unterminated)
            return reach_end(reader, true, error);
        blame_line(reader, error);
        return READER_FAILED;
    }
}

/* What a file without the header seems to be. */
static const char *diagnose(const char *start)
{
    const char *share = strcasestr(start, "cpu_pct"), *interval = strcasestr(start, "interval");

    if (strncmp(start, "\xff\xfe", 2) == 0 || strncmp(start, "\xfe\xff", 2) == 0)
        return "is in UTF-16; save it as CSV in UTF-8";
    if (strncmp(start, "\x1f\x8b", 2) == 0)
        return "is compressed; unpack it, or use 'zcat FILE | pptop replay -b -'";
    if (strncmp(start, "PK\3\4", 4) == 0)
        return "is a workbook or an archive; save the recording as CSV";
    /* A recording has both words too, but not in one line. */
    if (interval && share && share > interval && share < interval + strcspn(interval, "\r\n"))
        return "is an interval export (-o), which lacks the raw readings; make a recording with "
               "--record FILE";
    if (strcasestr(start, "time_ns") || strcasestr(start, "interval_ns"))
        return "lacks some of a recording's columns; use the file as pptop wrote it";
    return *start ? "is not a pptop recording; make one with --record FILE"
                  : "is empty or not text; if --record made it, pptop was killed as it started";
}

static bool check_version(struct reader *reader, struct error *error)
{
    enum csv_result result = csv_reader_next(&reader->csv, error);
    uint64_t version = 0;

    if (result == CSV_END || reader->csv.unterminated)
        return reach_end(reader, true, error) == READER_END;
    if (result == CSV_FAILED || !cell_number(reader, FIELD_VALUE, UINT64_MAX, &version, error))
        return blame_line(reader, error);
    if (strcasecmp(reader->csv.cells[FIELD_RECORD], "pptop") != 0 || version == 0) {
        error_set(error, ERROR_USAGE, "the version must come first: rows were sorted or removed");
        return blame_line(reader, error);
    }
    return version <= RECORDING_VERSION ||
           error_set(
               error, ERROR_USAGE,
               "%s is a version %llu recording, and this pptop reads up to version %d; open it "
               "with a newer pptop",
               reader->name, (unsigned long long)version, RECORDING_VERSION);
}

bool reader_open(struct reader *reader, const char *path, struct schema *schema,
                 struct notices *notices, struct error *error)
{
    *reader = (struct reader){.name = mem_string(strcmp(path, "-") == 0 ? "standard input" : path),
                              .schema = schema,
                              .notices = notices};
    schema->count = 0;
    if (!csv_reader_open(&reader->csv, path, error))
        return error_prefix(error, "%s ", reader->name);
    const char *diagnosis = diagnose(csv_reader_preview(&reader->csv));
    if (!csv_reader_find_header(&reader->csv, recording_fields))
        return error_set(error, ERROR_USAGE, "%s %s", reader->name, diagnosis);
    bool ok = check_version(reader, error);
    reader->at.place = reader->csv.place;
    return ok;
}

void reader_seek(struct reader *reader, const struct reader_position *position)
{
    reader->at = *position;
    csv_reader_seek(&reader->csv, position->place);
}

void reader_close(struct reader *reader)
{
    for (size_t i = 0; i < reader->facts.count; i++) {
        free(reader->facts.items[i].key);
        free(reader->facts.items[i].text);
    }
    for (size_t i = 0; i < reader->columns.count; i++)
        formula_free(&reader->columns.items[i].operands);
    free(reader->facts.items);
    free(reader->columns.items);
    free(reader->measures.items);
    free(reader->readings);
    free(reader->name);
    catalog_free(&reader->metrics);
    frame_free(&reader->frame);
    wait_table_free(reader->waits);
    stack_table_free(reader->stacks.table);
    csv_reader_close(&reader->csv);
    *reader = (struct reader){0};
}
