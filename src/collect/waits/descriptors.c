#include "collect/waits/descriptors.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_SET_MIN = 256, INFERRED_LINKS_MAX = 256 };
#define KERNEL_TICK_NS (10 * NS_PER_MS) /* at the most */
/* After this long, what was sent last needed no reply: an acknowledgement, or a subscription. */
#define REPLY_MAX_NS (60 * NS_PER_S)

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void read_link(int tid, int fd, char link[WAIT_TEXT_MAX])
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, fd);
    ssize_t length = readlink(path, link, WAIT_TEXT_MAX - 1);
    link[length > 0 ? length : 0] = '\0';
}

/* 0 if it is no socket. */
static uint32_t socket_inode(const char *link)
{
    return starts_with(link, "socket:[") ? (uint32_t)strtoul(strchr(link, '[') + 1, NULL, 10) : 0;
}

static void set_object(struct wait_object *object, const char *class, const char *name)
{
    object->class = class;
    text_copy(object->name, sizeof object->name, name);
}

static void set_pipe(struct wait_object *object, struct pipe_end end)
{
    object->class = end.is_own ? "own-pipe" : "pipe";
    object->peer = end.pid;
    relatives_name(end.pid, object->name, sizeof object->name);
    if (!*object->name)
        text_copy(object->name, sizeof object->name,
                  end.is_own ? "its own process" : "a process that was not found");
}

static void describe_socket(struct descriptors *descriptors, const struct waiter *waiter, int fd,
                            uint32_t inode, struct wait_object *object)
{
    struct socket_info *socket = sockets_find(descriptors->sockets, waiter->tid, fd, inode);
    char link[32];

    socket->claimed_by = waiter->tid;
    socket->claimed_count = socket->sent_count;
    snprintf(link, sizeof link, "socket:[%u]", socket->peer_inode);
    if (socket->role == SOCKET_PAIR)
        set_pipe(object,
                 relatives_pipe_end(&descriptors->relatives, waiter->pid, link, S_IRUSR, false));
    else
        set_object(object,
                   socket->role == SOCKET_UNKNOWN     ? "socket"
                   : socket->role == SOCKET_LISTENING ? "listening"
                   : socket->role == SOCKET_ACCEPTED  ? "accepted"
                   : socket->turn == TURN_RECEIVED    ? "connected"
                                                      : "awaiting",
                   *socket->peer ? socket->peer : "a peer");
}

void descriptors_describe(struct descriptors *descriptors, const struct waiter *waiter, int fd,
                          bool writes, bool is_pipe, struct wait_object *object)
{
    char link[WAIT_TEXT_MAX];

    read_link(waiter->tid, fd, link);
    if (socket_inode(link))
        describe_socket(descriptors, waiter, fd, socket_inode(link), object);
    else if (starts_with(link, "pipe:") || (is_pipe && *link == '/'))
        set_pipe(object, relatives_pipe_end(&descriptors->relatives, waiter->pid, link,
                                            writes ? S_IRUSR : S_IWUSR, false));
    else if (*link)
        set_object(object, *link == '/' ? "file" : "event", link);
}

/* The search of a set for what shows that its thread is not at rest. */
struct search {
    struct descriptors *descriptors;
    const struct waiter *waiter;
    struct wait_object *object;
    uint64_t now_ns;
    bool is_alone;                  /* it is its process's only thread */
    bool has_started_child;         /* or is the first thread, which inherits those of the others */
    bool serves;                    /* the process has a listening or an accepted socket */
    char own_peer[SOCKET_NAME_MAX]; /* of a connection that it made, and that may owe a reply */
    char unix_peer[SOCKET_NAME_MAX]; /* the same for a Unix socket, which cannot tell */
};

static bool awaits_reply(const struct search *search, const struct socket_info *socket)
{
    return socket->role == SOCKET_OUTBOUND && socket->turn == TURN_AWAITING &&
           socket->sent_ns + REPLY_MAX_NS > search->now_ns;
}

static bool found_awaiting(struct search *search, const char *class, const char *peer)
{
    *search->object = (struct wait_object){.may_change = true};
    set_object(search->object, class, peer);
    return true;
}

static void note_socket(struct search *search, int fd, const struct socket_info *socket)
{
    search->serves |= socket->role == SOCKET_LISTENING || socket->role == SOCKET_ACCEPTED;
    /* A service's standard output is often a connection to the journal. */
    if (fd > STDERR_FILENO && socket->role == SOCKET_OUTBOUND && socket->is_unix_stream)
        text_copy(search->unix_peer, sizeof search->unix_peer, socket->peer);
}

/* A thread that serves nobody, and that descriptors keep waking, hears from its own server. */
static void settle_for_unix_peer(struct search *search)
{
    if (*search->unix_peer && search->waiter->woke_early && !search->serves &&
        !search->object->peer && !search->object->may_change)
        set_object(search->object, "connected", search->unix_peer);
}

static void look_for_child(struct search *search, const char *link)
{
    if (search->object->peer || !starts_with(link, "pipe:"))
        return;
    struct pipe_end end = relatives_pipe_end(&search->descriptors->relatives, search->waiter->pid,
                                             link, S_IWUSR, true);
    if (end.is_child && !end.is_own)
        set_pipe(search->object, end);
}

bool descriptors_parse_epoll_line(const char *line, int *fd, uint32_t *inode)
{
    const char *events = strstr(line, " events:"), *number = strstr(line, " ino:");

    if (!starts_with(line, "tfd:") || !events || !number)
        return false;
    *fd = (int)strtol(line + strlen("tfd:"), NULL, 10);
    *inode = (uint32_t)strtoul(number + strlen(" ino:"), NULL, 16);
    return *inode && (strtoul(events + strlen(" events:"), NULL, 16) & (EPOLLIN | EPOLLOUT));
}

/* Returns the number of its descriptors that were looked at. */
static size_t search_epoll(struct search *search, FILE *info)
{
    char line[256], link[WAIT_TEXT_MAX];
    size_t count = 0;
    uint32_t inode;

    for (int fd; fgets(line, sizeof line, info); count++) {
        if (search->object->may_change || !descriptors_parse_epoll_line(line, &fd, &inode))
            continue;
        const struct socket_info *socket =
            sockets_find(search->descriptors->sockets, search->waiter->tid, fd, inode);
        note_socket(search, fd, socket);
        if (awaits_reply(search, socket)) {
            found_awaiting(search, "awaiting", socket->peer);
        } else if (socket->role == SOCKET_UNKNOWN && !search->object->peer) {
            read_link(search->waiter->tid, fd, link);
            look_for_child(search, link);
            if (socket_inode(link) && socket->is_out_of_reach)
                search->object->class = "socket";
        }
    }
    settle_for_unix_peer(search);
    return count;
}

void descriptors_describe_epoll(struct descriptors *descriptors, const struct waiter *waiter,
                                int fd, struct wait_object *object)
{
    struct search search = {descriptors, waiter, object, .now_ns = clock_now()};
    struct large_set *large = &descriptors->large_sets[(unsigned)(waiter->pid + fd) % LARGE_SETS];

    if (large->pid == waiter->pid && large->fd == fd && search.now_ns < large->until_ns) {
        *object = large->object;
        return;
    }
    int info_fd = procfs_open("/proc/%d/fdinfo/%d", waiter->tid, fd);
    FILE *info = info_fd < 0 ? NULL : fdopen(info_fd, "r");
    if (!info)
        return;
    object->class = "quiet";
    /* The kernel holds the set's lock while it lists it, so a large one is listed seldom. */
    if (search_epoll(&search, info) >= LARGE_SET_MIN)
        *large = (struct large_set){waiter->pid, fd, search.now_ns + NS_PER_S / 2, *object};
    fclose(info);
}

/* Whether this thread sent the socket's latest request, or may have. */
static bool may_have_sent(const struct waiter *waiter, const struct socket_info *socket)
{
    if (socket->claimed_by && socket->claimed_count == socket->sent_count)
        return socket->claimed_by == waiter->tid;
    return socket->sent_ns + KERNEL_TICK_NS >= waiter->ran_after_ns &&
           socket->sent_ns <= waiter->ran_before_ns + KERNEL_TICK_NS;
}

static bool infer_from_link(void *context, int folder, const char *fd, const char *link)
{
    struct search *search = context;
    const struct waiter *waiter = search->waiter;

    (void)folder;
    if (starts_with(link, "pipe:") && search->has_started_child)
        look_for_child(search, link);
    if (!socket_inode(link))
        return false;
    int number = (int)strtol(fd, NULL, 10);
    struct socket_info *socket =
        sockets_find(search->descriptors->sockets, waiter->tid, number, socket_inode(link));
    note_socket(search, number, socket);
    if (socket->is_out_of_reach && !search->object->peer)
        search->object->class = "socket";
    if (socket->role == SOCKET_OUTBOUND && socket->turn != TURN_RECEIVED)
        text_copy(search->own_peer, sizeof search->own_peer, socket->peer);
    if (!awaits_reply(search, socket) || !(search->is_alone || may_have_sent(waiter, socket)))
        return false;
    if (!search->is_alone && !waiter->ran_after_ns)
        return found_awaiting(search, "perhaps-awaiting", socket->peer);
    socket->claimed_by = waiter->tid;
    socket->claimed_count = socket->sent_count;
    return found_awaiting(search, "awaiting", socket->peer);
}

void descriptors_infer(struct descriptors *descriptors, const struct waiter *waiter, bool is_single,
                       struct wait_object *object)
{
    struct search search = {descriptors,
                            waiter,
                            object,
                            .now_ns = clock_now(),
                            .is_alone = procfs_thread_count(waiter->pid) == 1,
                            .has_started_child = waiter->pid == waiter->tid ||
                                                 relatives_child(waiter->pid, waiter->tid, 0)};
    size_t budget = INFERRED_LINKS_MAX;

    object->class = "quiet";
    if (relatives_visit_links(waiter->tid, &budget, infer_from_link, &search))
        return;
    /* A client that waits for one descriptor waits for its server, whatever the socket says. */
    if (search.is_alone && is_single && !search.serves && *search.own_peer && !object->peer)
        set_object(object, "awaiting", search.own_peer);
    else if (budget == INFERRED_LINKS_MAX)
        object->class = NULL;
    else if (is_single)
        settle_for_unix_peer(&search);
}
