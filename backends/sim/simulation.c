#include "backends/sim/simulation.h"

#include "backends/names/sysfs.h"
#include "backends/sim/callgrind_dump.h"
#include "backends/sim/sim.h"
#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A process from its fork or exec to its next exec or its exit. */
struct image {
    struct dump latest;
    bool is_forked, starts_threads;
    size_t threads;
};

struct simulated_thread {
    size_t image;
    uint64_t number;
    bool may_be_copied; /* a forked child starts with the counts of its parent's other threads */
    uint64_t costs[COSTS];
    struct stack_samples functions;
};

struct simulation {
    const struct schema *schema;
    char folder[PATH_MAX];
    int inotify_fd;
    struct {
        char **items;
        size_t count, capacity;
    } command;
    struct {
        struct image *items;
        size_t count, capacity;
    } images;
    struct {
        struct simulated_thread *items;
        size_t count, capacity;
    } threads;
    struct key_map image_of_pid, thread_of_number; /* to an index plus one */
    size_t images_begun;
    bool is_incomplete;
    struct stack_table *table;
    struct stack_samples functions; /* of the dump being read */
    struct frame frame;
};

/* A dump before each fork and exec keeps a child from counting its parent's work again. */
static const char *const fixed_options[] = {
    "valgrind",
    "--command-line-only=yes",
    "--tool=callgrind",
    "--vgdb=no",
    "--trace-children=yes",
    "--separate-threads=yes",
    "--separate-recs=1",
    "--compress-strings=no",
    "--dump-line=no",
    "--I1=32768,8,64",
    "--D1=32768,8,64",
    "--LL=8388608,16,64",
    "--dump-before=fork",
    "--dump-before=vfork",
    "--dump-before=posix_spawn",
    "--dump-before=posix_spawn@*",
    "--dump-before=posix_spawnp*",
    "--dump-before=execve",
    "--dump-before=execveat",
    "--dump-before=fexecve",
};

static void add_word(struct simulation *simulation, const char *format, const char *text)
{
    struct buffer word = {0};

    buffer_format(&word, format, text);
    *LIST_PUSH(&simulation->command) = buffer_string(&word);
}

/* Caches and branches are simulated only if they are wanted, as each slows the run further. */
static void make_command(struct simulation *simulation, char *const *program)
{
    const struct schema *schema = simulation->schema;
    const unsigned of_caches = (1U << COST_BC) - (1U << COST_DR);
    unsigned costs = 0;

    for (size_t i = 0; i < schema->count; i++)
        costs |= schema->plans[i].wanted ? sim_costs(&schema->events[i]) : 0;
    for (size_t i = 0; i < COUNT_OF(fixed_options); i++)
        add_word(simulation, "%s", fixed_options[i]);
    add_word(simulation, "--cache-sim=%s", costs & of_caches ? "yes" : "no");
    add_word(simulation, "--branch-sim=%s", costs >> COST_BC ? "yes" : "no");
    add_word(simulation, "--log-file=%s/log.%%p", simulation->folder);
    add_word(simulation, "--callgrind-out-file=%s/%%p", simulation->folder);
    add_word(simulation, "%s", "--");
    while (*program)
        add_word(simulation, "%s", *program++);
    *LIST_PUSH(&simulation->command) = NULL;
}

struct simulation *simulation_new(const struct schema *schema, char *const *program,
                                  struct stack_table *functions, struct error *error)
{
    struct simulation *simulation = mem_alloc(1, sizeof *simulation);
    const char *parent = getenv("TMPDIR");

    /* Valgrind expands a '%', and the program may leave the current folder. */
    parent = parent && *parent == '/' && !strchr(parent, '%') ? parent : "/tmp";
    snprintf(simulation->folder, sizeof simulation->folder, "%s/pptop-XXXXXX", parent);
    simulation->schema = schema;
    simulation->table = functions;
    simulation->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    /* IN_OPEN keeps two closings of one name from being merged into one event. */
    if (simulation->inotify_fd < 0 || !mkdtemp(simulation->folder) ||
        inotify_add_watch(simulation->inotify_fd, simulation->folder, IN_OPEN | IN_CLOSE_WRITE) <
            0) {
        error_set(error, ERROR_SYSTEM,
                  "cannot watch a folder in %s for Valgrind's results: %s; check TMPDIR and the "
                  "limits in /proc/sys/fs/inotify",
                  parent, strerror(errno));
        simulation_free(simulation);
        return NULL;
    }
    make_command(simulation, program);
    return simulation;
}

char *const *simulation_command(const struct simulation *simulation)
{
    return simulation->command.items;
}

int simulation_fd(const struct simulation *simulation)
{
    return simulation->inotify_fd;
}

static void take_function(void *context, const char *name, const char *module, uint64_t count)
{
    struct simulation *simulation = context;
    uint32_t frame = stack_table_frame(simulation->table,
                                       &(struct frame_name){.function = name, .module = module});
    uint32_t stack = stack_table_stack(simulation->table, &frame, 1, true);

    if (count > 0)
        stack_samples_add(&simulation->functions,
                          &(struct stack_sample){.weight = count, .stack = stack});
}

/* The dumps of one image come in the order of their parts, and within a part of their threads. */
static size_t image_of(struct simulation *simulation, const struct dump *dump)
{
    size_t found = key_map_get(&simulation->image_of_pid, (uint64_t)dump->pid);
    const struct dump *latest = found ? &simulation->images.items[found - 1].latest : NULL;

    if (latest && (dump->part > latest->part ||
                   (dump->part == latest->part && dump->thread > latest->thread)))
        return found - 1;
    *LIST_PUSH(&simulation->images) = (struct image){0};
    key_map_set(&simulation->image_of_pid, (uint64_t)dump->pid, simulation->images.count);
    return simulation->images.count - 1;
}

static void take_dump(struct simulation *simulation, const struct dump *dump)
{
    size_t index = image_of(simulation, dump);
    struct image *image = &simulation->images.items[index];
    uint64_t key = key_pair(index, dump->thread);

    if (!key_map_get(&simulation->thread_of_number, key)) {
        *LIST_PUSH(&simulation->threads) = (struct simulated_thread){
            .image = index, .number = dump->thread, .may_be_copied = !dump->continues_calls};
        key_map_set(&simulation->thread_of_number, key, simulation->threads.count);
        image->threads++;
    }
    struct simulated_thread *thread =
        &simulation->threads.items[key_map_get(&simulation->thread_of_number, key) - 1];
    image->latest = *dump;
    image->is_forked |= dump->part == 1 && dump->continues_calls;
    image->starts_threads |= dump->starts_threads && dump->continues_calls == image->is_forked;
    for (enum cost cost = 0; cost < COSTS; cost++)
        thread->costs[cost] += dump->costs[cost];
    stack_samples_merge(&thread->functions, &simulation->functions);
}

/* Callgrind makes an empty PID when an image begins, and then PID[.PART]-THREAD for each dump. */
static void take_file(struct simulation *simulation, const char *name)
{
    char path[2 * PATH_MAX];
    struct dump dump;

    if (!strchr(name, '-')) {
        simulation->images_begun += !strchr(name, '.');
        return;
    }
    snprintf(path, sizeof path, "%s/%s", simulation->folder, name);
    FILE *file = fopen(path, "re");
    unlink(path);
    stack_samples_clear(&simulation->functions);
    if (file && dump_read(file, &dump, take_function, simulation))
        take_dump(simulation, &dump);
    else
        simulation->is_incomplete = true;
    if (file)
        fclose(file);
}

void simulation_serve(struct simulation *simulation)
{
    _Alignas(struct inotify_event) char events[16384];

    for (ssize_t size; (size = read(simulation->inotify_fd, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            simulation->is_incomplete |= (event->mask & IN_Q_OVERFLOW) != 0;
            if (event->mask & IN_CLOSE_WRITE)
                take_file(simulation, event->name);
            at += sizeof *event + event->len;
        }
    }
}

/* `costs` is NULL for work that was not counted. */
static void add_entry(struct simulation *simulation, struct task_info *info, const uint64_t *costs)
{
    const struct schema *schema = simulation->schema;
    struct reading readings[schema->count];

    for (size_t i = 0; i < schema->count; i++) {
        bool is_simulated = schema->plans[i].source == SOURCE_SIM;
        readings[i] = (struct reading){.state = !is_simulated ? schema->plans[i].state
                                                : costs       ? VALUE_SIMULATED
                                                              : VALUE_NOT_COUNTED};
        for (enum cost cost = 0; is_simulated && costs && cost < COSTS; cost++)
            readings[i].value += sim_costs(&schema->events[i]) >> cost & 1 ? costs[cost] : 0;
    }
    info->id = simulation->frame.count + 1;
    frame_add(&simulation->frame, info, readings);
}

static void add_thread(struct simulation *simulation, const struct simulated_thread *thread)
{
    const struct dump *about = &simulation->images.items[thread->image].latest;
    struct task_info info = {
        .flags = TASK_EXITED, .pid = about->pid, .tid = thread->number == 1 ? about->pid : 0};

    snprintf(info.name, sizeof info.name, thread->number == 1 ? "%s" : "%s-thread-%" PRIu64,
             about->program, thread->number);
    text_clean(info.name);
    add_entry(simulation, &info, thread->costs);
    for (size_t i = 0; i < thread->functions.count; i++) {
        struct stack_sample sample = thread->functions.items[i];
        sample.task = info.id;
        stack_samples_add(&simulation->frame.stacks, &sample);
    }
}

const struct frame *simulation_frame(struct simulation *simulation, struct notices *notices)
{
    struct frame *frame = &simulation->frame;
    size_t ended = 0, threaded = 0;

    simulation_serve(simulation);
    frame_reset(frame, simulation->schema->count);
    frame->stacks.table = simulation->table;
    for (size_t i = 0; i < simulation->images.count; i++) {
        const struct image *image = &simulation->images.items[i];
        /* At an exec only the calling thread is dumped. */
        ended += image->latest.trigger == DUMP_AT_EXIT ||
                 (image->latest.trigger == DUMP_BEFORE_EXEC && !image->starts_threads);
        threaded += image->threads > 1 && (image->starts_threads || !image->is_forked);
    }
    for (size_t i = 0; i < simulation->threads.count; i++) {
        const struct simulated_thread *thread = &simulation->threads.items[i];
        const struct image *image = &simulation->images.items[thread->image];
        if (!image->is_forked || !thread->may_be_copied || (image->starts_threads && threaded == 1))
            add_thread(simulation, thread);
        else
            simulation->is_incomplete |= image->starts_threads;
    }
    if (simulation->is_incomplete || ended == 0 || ended < simulation->images_begun) {
        add_entry(simulation,
                  &(struct task_info){.kind = TASK_UNATTRIBUTED, .name = "(unattributed)"}, NULL);
        notices_add(notices,
                    "Valgrind gave no counts for some of the work, as for a process that is "
                    "killed or left running; run 'valgrind --tool=callgrind CMD' to see why");
    }
    return frame;
}

void simulation_free(struct simulation *simulation)
{
    struct entries files = entries_open("%s", simulation->folder);
    char path[2 * PATH_MAX];

    for (const char *name; (name = entries_next(&files));) {
        snprintf(path, sizeof path, "%s/%s", simulation->folder, name);
        unlink(path);
    }
    rmdir(simulation->folder);
    close(simulation->inotify_fd);
    while (simulation->command.count > 0)
        free(simulation->command.items[--simulation->command.count]);
    while (simulation->threads.count > 0)
        stack_samples_free(&simulation->threads.items[--simulation->threads.count].functions);
    free(simulation->command.items);
    free(simulation->images.items);
    free(simulation->threads.items);
    key_map_free(&simulation->image_of_pid);
    key_map_free(&simulation->thread_of_number);
    stack_samples_free(&simulation->functions);
    frame_free(&simulation->frame);
    free(simulation);
}
