/*
 * Threads that wait in known ways, beside an idle pool. Prints "ready" once they have started, and
 * runs until it is killed.
 *
 *   waiting SCENE [ARGUMENT]; main() lists the scenes
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define OWN_FRAME __attribute__((noinline))

typedef void *routine(void *);

pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER, share_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
sem_t permits, pending;
static const char *argument;

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void sleep_until(int64_t ns)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){ns / (1000 * MS), ns % (1000 * MS)}, NULL);
}

static void spin_until(int64_t ns)
{
    while (now() < ns)
        continue;
}

static void check(int ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static pthread_t start(const char *name, int count, routine *run, intptr_t value)
{
    pthread_t thread = 0;
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    for (int i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        check(pthread_create(&thread, &attributes, run, (void *)value) == 0, "pthread_create");
        pthread_setname_np(thread, name);
    }
    return thread;
}

static pid_t start_child(const char *name)
{
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, name);
    }
    return child;
}

static void *idle_on_condition(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;

    for (pthread_mutex_lock(&mutex);;)
        pthread_cond_wait(&has_work, &mutex);
    return unused;
}

static void *consume(void *unused)
{
    for (;;) {
        sem_wait(&pending);
        spin_until(now() + MS / 10);
    }
    return unused;
}

static void *produce(void *unused)
{
    for (;;) {
        sleep_until(now() + 5 * MS);
        sem_post(&pending);
    }
    return unused;
}

static void *nap(void *ms)
{
    for (;;)
        sleep_until(now() + (intptr_t)ms * MS);
    return NULL;
}

static void *spin(void *unused)
{
    spin_until(INT64_MAX);
    return unused;
}

OWN_FRAME static void post_entry(void)
{
    pthread_mutex_lock(&ledger_lock);
    sleep_until(now() + 5 * MS);
    pthread_mutex_unlock(&ledger_lock);
}

static void *teller(void *unused)
{
    for (;; sleep_until(now() + MS / 5))
        post_entry();
    return unused;
}

static void *indexer(void *unused)
{
    for (;; sleep_until(now() + MS / 5)) {
        pthread_rwlock_wrlock(&index_lock);
        sleep_until(now() + 5 * MS);
        pthread_rwlock_unlock(&index_lock);
    }
    return unused;
}

static void *permit_taker(void *unused)
{
    for (;; sleep_until(now() + MS / 5)) {
        sem_wait(&permits);
        sleep_until(now() + 5 * MS);
        sem_post(&permits);
    }
    return unused;
}

static int open_argument(void)
{
    int fd = open(argument, O_RDWR | O_CREAT, 0600);

    check(fd >= 0, argument);
    return fd;
}

static void *file_locker(void *unused)
{
    flock(open_argument(), LOCK_EX);
    return unused;
}

static void *syncer(void *unused)
{
    static char block[1 << 16];

    for (int fd = open_argument();; fdatasync(fd))
        check(pwrite(fd, block, sizeof block, 0) > 0, "pwrite");
    return unused;
}

static void *read_fd(void *fd)
{
    for (char byte; read((int)(intptr_t)fd, &byte, 1) == 1;)
        continue;
    return NULL;
}

static void *write_fd(void *fd)
{
    static char block[1 << 16];

    while (write((int)(intptr_t)fd, block, sizeof block) > 0)
        continue;
    return NULL;
}

static void *epoll_fd(void *fd)
{
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};

    epoll_ctl(set, EPOLL_CTL_ADD, (int)(intptr_t)fd, &event);
    epoll_wait(set, &event, 1, -1);
    return NULL;
}

static void *accept_fd(void *fd)
{
    accept((int)(intptr_t)fd, NULL, NULL);
    return NULL;
}

static void *reap(void *child)
{
    waitpid((pid_t)(intptr_t)child, NULL, 0);
    return NULL;
}

static void *join(void *thread)
{
    pthread_join((pthread_t)thread, NULL);
    return NULL;
}

struct listener {
    int fd;
    struct sockaddr_storage address;
    socklen_t size;
};

/* On loopback, or with a name that the kernel chooses. */
static struct listener listen_on(int family)
{
    struct listener listener = {socket(family, SOCK_STREAM, 0), .size = sizeof listener.address};
    struct sockaddr_in local = {family, .sin_addr = {htonl(INADDR_LOOPBACK)}};

    check(bind(listener.fd, (struct sockaddr *)&local,
               family == AF_UNIX ? sizeof local.sin_family : sizeof local) == 0 &&
              listen(listener.fd, 8) == 0 &&
              getsockname(listener.fd, (struct sockaddr *)&listener.address, &listener.size) == 0,
          "listen");
    return listener;
}

/* Sends a request, which the server's end reads. */
static int ask(const struct listener *listener, int *server_end)
{
    int fd = socket(listener->address.ss_family, SOCK_STREAM, 0);
    char byte = 0;

    check(connect(fd, (const struct sockaddr *)&listener->address, listener->size) == 0, "connect");
    *server_end = accept(listener->fd, NULL, NULL);
    check(write(fd, &byte, 1) == 1 && read(*server_end, &byte, 1) == 1, "request");
    return fd;
}

/* Asks, and polls for an answer that comes after 20 ms. */
static void *poll_for_answers(void *ends)
{
    int client = (int)((intptr_t)ends >> 16), server = (int)((intptr_t)ends & 0xffff);

    for (char byte = 0;; check(write(server, &byte, 1) == 1 && read(client, &byte, 1) == 1, "")) {
        check(write(client, &byte, 1) == 1 && read(server, &byte, 1) == 1, "request");
        poll(&(struct pollfd){.fd = client, .events = POLLIN}, 1, 20);
    }
    return NULL;
}

static void sockets(void)
{
    struct listener tcp = listen_on(AF_INET), local = listen_on(AF_UNIX);
    int server, client;
    char byte = 0;

    printf("port %d\n", ntohs(((struct sockaddr_in *)&tcp.address)->sin_port));
    start("client", 1, read_fd, ask(&tcp, &server));
    start("handler", 1, read_fd, server);
    start("unix-client", 1, read_fd, ask(&local, &server));
    start("unix-handler", 1, read_fd, server);
    start("awaiting-loop", 1, epoll_fd, ask(&tcp, &server));
    start("sender", 1, write_fd, ask(&tcp, &server));
    client = ask(&tcp, &server);
    sleep_until(now() + 25 * MS);
    check(write(server, &byte, 1) == 1 && read(client, &byte, 1) == 1, "answer");
    start("resting-loop", 1, epoll_fd, client);
    client = ask(&tcp, &server);
    start("poller", 1, poll_for_answers, (intptr_t)client << 16 | server);
    start("acceptor", 1, accept_fd, tcp.fd);
}

static void others(void)
{
    int in[2], out[2];

    check(pipe(in) == 0 && pipe(out) == 0, "pipe");
    pid_t child = start_child("slow-child");
    if (child == 0)
        for (close(in[0]), close(out[1]);;)
            pause();
    close(in[1]);
    close(out[0]);
    printf("child %d\n", child);
    start("pipe-reader", 1, read_fd, in[0]);
    start("pipe-writer", 1, write_fd, out[1]);
    start("parent", 1, reap, child);
    start("joiner", 1, join, (intptr_t)start("sleeper", 1, nap, 50));
    file_locker(NULL);
    start("file-locker", 1, file_locker, 0);
}

static void locks(void)
{
    start("teller", 6, teller, 0);
    start("indexer", 6, indexer, 0);
}

/* Holds the mutex for the second half of each period. Periods start at multiples of their length.
 */
static void *hold_late(void *period)
{
    for (int64_t ns = (intptr_t)period;;) {
        int64_t start_ns = now() / ns * ns;
        sleep_until(start_ns + ns / 2);
        pthread_mutex_lock(&share_lock);
        sleep_until(start_ns + ns);
        pthread_mutex_unlock(&share_lock);
    }
    return NULL;
}

/* Runs for 30% of each period, sleeps for 50% and waits for the mutex for 20%. */
static void *share(void *period)
{
    for (int64_t ns = (intptr_t)period;;) {
        int64_t start_ns = now() / ns * ns;
        spin_until(start_ns + 3 * ns / 10);
        sleep_until(start_ns + 8 * ns / 10);
        pthread_mutex_lock(&share_lock);
        pthread_mutex_unlock(&share_lock);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";

    argument = argc > 2 ? argv[2] : "0";
    intptr_t number = strtol(argument, NULL, 10);
    sem_init(&permits, 0, 1);
    sem_init(&pending, 0, 0);
    if (strcmp(scene, "locks") == 0) {
        locks();
    } else if (strcmp(scene, "semaphore") == 0) {
        start("taker", 6, permit_taker, 0);
    } else if (strcmp(scene, "queue") == 0) {
        start("consumer", 6, consume, 0);
        start("producer", 1, produce, 0);
    } else if (strcmp(scene, "sockets") == 0) {
        sockets();
    } else if (strcmp(scene, "others") == 0) { /* a file to lock */
        others();
    } else if (strcmp(scene, "sync") == 0) { /* a file to write */
        start("syncer", 1, syncer, 0);
    } else if (strcmp(scene, "spin") == 0) { /* threads */
        start("spinner", (int)number, spin, 0);
    } else if (strcmp(scene, "shares") == 0) { /* the period in microseconds */
        start("holder", 1, hold_late, number * 1000);
        start("sharer", 1, share, number * 1000);
    } else if (strcmp(scene, "crowd") == 0) { /* threads, of which 1% are active */
        start("napper", (int)number / 100, nap, 2);
        start("pool", (int)(number - number / 100 - 21), idle_on_condition, 0);
    } else {
        fprintf(stderr, "no scene '%s'\n", scene);
        return 2;
    }
    start("pool", 20, idle_on_condition, 0);
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}
