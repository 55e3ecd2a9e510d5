#include "io/recording/player.h"

#include "core/memory.h"
#include "core/rows/model_copy.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHECKPOINT_BYTES_MIN = 1 << 20, /* of the file, between two */
    CHECKPOINT_SHARE = 16,
    SEARCHES_MAX = 2048,
    ID_DISORDER_MAX = 10000, /* a new task far back in the model's list is slow to insert */
};

struct checkpoint {
    struct reader_position at;
    uint64_t highest_id;
    struct run_origin run;
    struct model model;
    struct {
        struct event event;
        struct event_plan plan;
        struct reading unattributed;
    } events[];
};

static void add_new_events(struct player *player)
{
    for (; player->event_count < player->reader.at.event_count; player->event_count++) {
        player->events =
            mem_resize(player->events, player->event_count + 1, sizeof *player->events);
        player->events[player->event_count] = (struct player_event){0};
    }
}

bool player_has_event(const struct player *player, size_t event)
{
    return event < player->event_count && player->events[event].recorded;
}

static void note_recorded(struct player *player)
{
    add_new_events(player);
    for (size_t i = 0; i < player->reader.at.event_count; i++) {
        const struct event_plan *planned = &player->reader.schema->plans[i];
        player->events[i].recorded |= planned->wanted && planned->state <= VALUE_PARTIAL;
    }
}

bool player_open(struct player *player, const char *path, struct schema *schema,
                 struct notices *notices, struct error *error)
{
    *player = (struct player){.pending = true};
    model_init(&player->model, schema);
    if (!reader_open(&player->reader, path, schema, notices, error))
        return false;
    player->start = player->reader.at;
    if (reader_next(&player->reader, error) != READER_FRAME)
        return false;
    player->has_runs = player->reader.at.run > 0;
    note_recorded(player);
    return true;
}

static void start_run(struct player *player)
{
    const struct model *model = &player->model;

    player->run = (struct run_origin){.time_ns = model->time_ns, .highest_id = player->highest_id};
    for (size_t i = 0; i < player->event_count; i++)
        player->events[i].unattributed = (struct reading){0};
    for (size_t t = 0; t < model->tasks.count; t++) {
        const struct task *task = model->tasks.items[t];
        if (task->info.kind != TASK_UNATTRIBUTED || task_is_not_permitted(&task->info))
            continue;
        for (size_t i = 0; i < task->event_count; i++)
            player->events[i].unattributed = task->readings[i];
    }
}

/* A region, or the like, goes on from the run before as the same task. */
static bool continue_task(const struct player *player, struct frame *frame, size_t entry)
{
    const struct model *model = &player->model;
    struct task_info *info = &frame->items[entry].info;

    for (size_t t = 0; t < model->tasks.count; t++) {
        const struct task *task = model->tasks.items[t];
        if (task->info.kind != info->kind || strcmp(task->info.name, info->name) != 0)
            continue;
        /* Only a run of stat -p has several frames, and it has no regions. */
        for (size_t i = 0; frame->items[entry].has_readings && i < task->event_count; i++) {
            struct reading *reading = &frame->readings[entry * frame->event_count + i];
            const struct reading *before = info->kind == TASK_UNATTRIBUTED
                                               ? &player->events[i].unattributed
                                               : &task->readings[i];
            reading->value += before->value;
            reading->enabled += before->enabled;
            reading->running += before->running;
        }
        info->id = task->info.id;
        return true;
    }
    return false;
}

static bool ends_run(const struct reader *reader)
{
    for (size_t i = 0; i < reader->measures.count; i++)
        if (strcmp(reader->measures.items[i].name, MEASURE_PASSES) == 0)
            return true;
    return false;
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

/* The next run gives its threads new ids, so these end here: the idle ones too. */
static void end_threads(const struct model *model, struct frame *frame)
{
    size_t count = frame->count;
    uint64_t *ids = mem_alloc(count + 1, sizeof *ids);

    for (size_t i = 0; i < count; i++)
        ids[i] = frame->items[i].info.id;
    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t t = 0; t < model->tasks.count; t++) {
        const struct task_info *info = &model->tasks.items[t]->info;
        if (info->kind == TASK_THREAD && !(info->flags & TASK_EXITED) &&
            !bsearch(&info->id, ids, count, sizeof *ids, compare_ids))
            frame_add(frame, info, NULL);
    }
    free(ids);
    for (size_t i = 0; i < frame->count; i++) {
        struct task_info *info = &frame->items[i].info;
        if (info->kind == TASK_THREAD) {
            info->exit_ns = info->exit_ns ? info->exit_ns : frame->time_ns;
            info->flags |= TASK_EXITED;
        }
    }
}

/* Gives a run ids of its own, and the time after the run before. */
static void place_run(struct player *player)
{
    struct frame *frame = &player->reader.frame;
    const struct run_origin *run = &player->run;
    size_t searches = 0;

    if (player->reader.starts_run)
        start_run(player);
    for (size_t i = 0; i < frame->count; i++) {
        struct task_info *info = &frame->items[i].info;
        if (info->kind == TASK_THREAD) {
            info->born_ns += run->time_ns;
            info->exit_ns += info->exit_ns ? run->time_ns : 0;
        } else if (!task_is_not_permitted(info) && searches++ < SEARCHES_MAX &&
                   continue_task(player, frame, i)) {
            continue;
        }
        info->id += run->highest_id;
    }
    /* They are of one run's calls, and the task now has those of all. */
    frame->spreads.count = 0;
    frame->time_ns += run->time_ns;
    if (ends_run(&player->reader))
        end_threads(&player->model, frame);
}

static bool check_ids(struct player *player, struct error *error)
{
    const struct frame *frame = &player->reader.frame;
    uint64_t *highest = &player->highest_id;

    for (size_t i = 0; i < frame->count; i++) {
        uint64_t id = frame->items[i].info.id;
        if (id > *highest)
            *highest = id;
        else if (*highest - id > ID_DISORDER_MAX && !model_find(&player->model, id))
            return error_set(error, ERROR_USAGE,
                             "%s:%llu: the new task %llu is out of order; use the file as pptop "
                             "wrote it",
                             player->reader.name, (unsigned long long)player->reader.at.place.line,
                             (unsigned long long)id);
    }
    return true;
}

enum reader_result player_next(struct player *player, struct interval **interval,
                               struct error *error)
{
    /* What a running pptop has appended since the scan may have events that no column knows. */
    if (player->frames > 0 && player->model.intervals == player->frames)
        return READER_END;
    enum reader_result result =
        player->pending ? READER_FRAME : reader_next(&player->reader, error);
    player->pending = false;
    if (result != READER_FRAME)
        return result;
    add_new_events(player);
    if (player->reader.at.run > 0)
        place_run(player);
    if (!check_ids(player, error))
        return READER_FAILED;
    *interval = model_apply(&player->model, &player->reader.frame);
    return READER_FRAME;
}

/* Returns the offset at which the next is due. */
static uint64_t add_checkpoint(struct player *player)
{
    const struct reader *reader = &player->reader;
    size_t events_size = reader->at.event_count * sizeof((struct checkpoint *)NULL)->events[0];
    struct checkpoint *checkpoint = mem_alloc(1, sizeof *checkpoint + events_size);

    checkpoint->at = reader->at;
    checkpoint->highest_id = player->highest_id;
    checkpoint->run = player->run;
    for (size_t i = 0; i < reader->at.event_count; i++) {
        checkpoint->events[i].event = reader->schema->events[i];
        checkpoint->events[i].plan = reader->schema->plans[i];
        checkpoint->events[i].unattributed = player->events[i].unattributed;
    }
    size_t spacing =
        CHECKPOINT_SHARE * (events_size + model_copy(&checkpoint->model, &player->model));
    *LIST_PUSH(&player->checkpoints) = checkpoint;
    return reader->at.place.offset +
           (spacing > CHECKPOINT_BYTES_MIN ? spacing : CHECKPOINT_BYTES_MIN);
}

bool player_scan(struct player *player, bool with_index, struct error *error)
{
    uint64_t due = CHECKPOINT_BYTES_MIN;
    struct interval *interval;
    enum reader_result result;

    while ((result = player_next(player, &interval, error)) == READER_FRAME) {
        interval_free(interval);
        note_recorded(player);
        if (with_index && player->reader.at.place.offset >= due)
            due = add_checkpoint(player);
    }
    player->frames = player->model.intervals;
    player->end_ns = player->model.time_ns;
    player_seek_before(player, 0);
    return result == READER_END;
}

void player_seek_before(struct player *player, uint64_t time_ns)
{
    struct schema *schema = player->reader.schema;
    size_t count = player->checkpoints.count;

    while (count > 0 && (player->checkpoints.items[count - 1]->model.time_ns >= time_ns ||
                         player->checkpoints.items[count - 1]->model.intervals == player->frames))
        count--;
    model_free(&player->model);
    player->pending = false;
    if (count == 0) {
        model_init(&player->model, schema);
        player->highest_id = 0;
        reader_seek(&player->reader, &player->start);
        return;
    }
    const struct checkpoint *checkpoint = player->checkpoints.items[count - 1];
    model_copy(&player->model, &checkpoint->model);
    player->highest_id = checkpoint->highest_id;
    player->run = checkpoint->run;
    for (size_t i = 0; i < checkpoint->at.event_count; i++) {
        schema->events[i] = checkpoint->events[i].event;
        schema->plans[i] = checkpoint->events[i].plan;
        player->events[i].unattributed = checkpoint->events[i].unattributed;
    }
    reader_seek(&player->reader, &checkpoint->at);
}

void player_close(struct player *player)
{
    for (size_t i = 0; i < player->checkpoints.count; i++) {
        model_free(&player->checkpoints.items[i]->model);
        free(player->checkpoints.items[i]);
    }
    free(player->checkpoints.items);
    free(player->events);
    model_free(&player->model);
    reader_close(&player->reader);
}
