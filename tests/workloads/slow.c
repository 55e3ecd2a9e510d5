/*
 * slow CAUSE: a program that is slow for that reason, beside an idle pool of 20 threads, a
 * listening socket and a timer. It prints "ready", and runs for ten minutes.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED __attribute__((noinline, used))

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t audit_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t gate;
static volatile unsigned long sink;
static char block[1 << 18];

static int checked(int result)
{
    if (result < 0) {
        perror("slow");
        exit(1);
    }
    return result;
}

static void start(const char *name, int count, void *(*run)(void *))
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        char numbered[32];
        snprintf(numbered, sizeof numbered, count > 1 ? "%s%ld" : "%s", name, i);
        checked(-pthread_create(&thread, NULL, run, (void *)i));
        pthread_setname_np(thread, numbered);
    }
}

#define FOREVER(name, step)                                                                        \
    NAMED static void *name(void *number)                                                          \
    {                                                                                              \
        for (;;)                                                                                   \
            (step);                                                                                \
        return number;                                                                             \
    }

NAMED static void crunch(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * 31 + 7;
}

NAMED static void wipe_block(void)
{
    memset(block, (int)sink, sizeof block);
    sink++;
}

static void await_job(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_job = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&mutex);
    pthread_cond_wait(&has_job, &mutex);
    pthread_mutex_unlock(&mutex);
}

NAMED static void post_entry(void)
{
    pthread_mutex_lock(&ledger_lock);
    usleep(20000);
    pthread_mutex_unlock(&ledger_lock);
    usleep(100);
}

/* The holder gets it back at once, and so is never seen to wait. */
NAMED static void pass_gate(void)
{
    sem_wait(&gate);
    usleep(5000);
    sem_post(&gate);
    sink++;
}

NAMED static void use_slot(void)
{
    static pthread_cond_t slot_free = PTHREAD_COND_INITIALIZER;
    static volatile int is_taken;

    pthread_mutex_lock(&audit_lock);
    while (is_taken)
        pthread_cond_wait(&slot_free, &audit_lock);
    is_taken = 1;
    pthread_mutex_unlock(&audit_lock);
    usleep(20000);
    pthread_mutex_lock(&audit_lock);
    is_taken = 0;
    pthread_cond_signal(&slot_free);
    pthread_mutex_unlock(&audit_lock);
    usleep(100);
}

static void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(second);
}

static void hold_file(void)
{
    int fd = checked(open("spool.lock", O_CREAT | O_RDWR, 0600));

    flock(fd, LOCK_EX);
    usleep(20000);
    close(fd);
}

static void sync_journal(void)
{
    int fd = checked(open("journal", O_CREAT | O_WRONLY, 0600));

    checked((int)write(fd, block, sizeof block));
    fsync(fd);
    close(fd);
}

/* Drops a mapped file from memory, and touches it again. */
static void *page_in(void *unused)
{
    enum { BLOCKS = 16, SIZE = BLOCKS * sizeof block };
    int fd = checked(open("table", O_CREAT | O_RDWR, 0600));

    for (int i = 0; i < BLOCKS; i++)
        checked((int)write(fd, block, sizeof block));
    fsync(fd);
    volatile char *table = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);
    madvise((void *)table, SIZE, MADV_RANDOM);
    for (;;) {
        madvise((void *)table, SIZE, MADV_DONTNEED);
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
        for (size_t at = 0; at < SIZE; at += 4096)
            sink += (unsigned char)table[at];
    }
    return unused;
}

static int listen_on_loopback(struct sockaddr_in *address)
{
    int fd = checked(socket(AF_INET, SOCK_STREAM, 0));

    *address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    checked(bind(fd, (struct sockaddr *)address, sizeof *address));
    checked(listen(fd, 8));
    getsockname(fd, (struct sockaddr *)address, &(socklen_t){sizeof *address});
    return fd;
}

static int listener, peer;

/* The other end is an orphan, and so no part of the target. It ends when `peer` is closed. */
static void start_peer(int is_socket)
{
    struct sockaddr_in address;
    int ends[2];

    if (is_socket) {
        ends[1] = listen_on_loopback(&address);
        ends[0] = checked(socket(AF_INET, SOCK_STREAM, 0));
        checked(connect(ends[0], (struct sockaddr *)&address, sizeof address));
        ends[1] = checked(accept(ends[1], NULL, NULL));
    } else {
        checked(pipe(ends));
    }
    if (fork() == 0) {
        char byte = 0;
        close(ends[0]);
        if (fork() != 0)
            _exit(0);
        pthread_setname_np(pthread_self(), "upstream");
        while ((!is_socket || read(ends[1], &byte, 1) == 1) && usleep(50000) == 0 &&
               write(ends[1], &byte, 1) == 1)
            continue;
        _exit(0);
    }
    wait(NULL);
    close(ends[1]);
    peer = ends[0];
}

static void run_helper(void)
{
    pid_t child = fork();

    if (child == 0) {
        pthread_setname_np(pthread_self(), "helper");
        usleep(200000);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

NAMED static void back_off(void)
{
    crunch(500000);
    usleep(20000);
    sink++;
}

FOREVER(serve, await_job())
FOREVER(accept_clients, accept(listener, NULL, NULL))
FOREVER(tick, usleep(100000))
FOREVER(compute, crunch(100000))
FOREVER(wipe, wipe_block())
FOREVER(post, post_entry())
FOREVER(deadlock,
        number ? take_both(&ledger_lock, &audit_lock) : take_both(&audit_lock, &ledger_lock))
FOREVER(enter, pass_gate())
FOREVER(borrow, use_slot())
FOREVER(spool, hold_file())
FOREVER(journal, sync_journal())
FOREVER(ask, (checked((int)write(peer, "?", 1)), checked((int)read(peer, block, 1))))
FOREVER(consume, checked((int)read(peer, block, 1)))
FOREVER(spawn, run_helper())
FOREVER(retry, back_off())

static const struct {
    const char *cause, *name;
    int threads;
    void *(*run)(void *);
} causes[] = {
    {"idle", "", 0, NULL},
    {"cpu", "hot", 1, compute},
    {"library", "hot", 1, wipe},
    {"lock", "teller-", 6, post},
    {"deadlock", "teller-", 2, deadlock},
    {"semaphore", "guest-", 4, enter},
    {"condition", "guest-", 4, borrow},
    {"flock", "spooler-", 3, spool},
    {"disk", "writer-", 2, journal},
    {"paging", "reader", 1, page_in},
    {"network", "client", 1, ask},
    {"pipe", "consumer", 1, consume},
    {"child", "spawner", 1, spawn},
    {"sleep", "retrier", 1, retry},
    {"gc", "GC Thread#0", 1, compute},
};

int main(int argc, char **argv)
{
    struct sockaddr_in address;

    /* Where Yama is on, its waits could otherwise be read only by its parent. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (size_t i = 0; argc == 2 && i < sizeof causes / sizeof *causes; i++) {
        if (strcmp(argv[1], causes[i].cause) != 0)
            continue;
        if (causes[i].run == ask || causes[i].run == consume)
            start_peer(causes[i].run == ask);
        listener = listen_on_loopback(&address);
        sem_init(&gate, 0, 1);
        pthread_barrier_init(&barrier, NULL, 2);
        start("pool-", 20, serve);
        start("acceptor", 1, accept_clients);
        start("flusher", 1, tick);
        start(causes[i].name, causes[i].threads, causes[i].run);
        puts("ready");
        fflush(stdout);
        sleep(600);
        return 0;
    }
    fputs("slow: no such cause\n", stderr);
    return 2;
}
