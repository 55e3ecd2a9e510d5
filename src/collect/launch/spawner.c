#include "collect/launch/spawner.h"

#include "collect/launch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS_MAX = 1024, TEXT_SIZE = 65536, STACK_SIZE = 262144, FDS_MAX = 4 };

/* It is at the same address in both processes. */
struct shared {
    struct launch_request request;
    size_t word_count, text_length;
    char *words[WORDS_MAX];
    char text[TEXT_SIZE];
};

/* The gate's descriptor, then those of the streams that the request replaces. */
struct descriptors {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(FDS_MAX * sizeof(int))];
};

static struct {
    int pid, fd;
    struct shared *shared;
    spawned_child *run;
} spawner;

static int start_child(void *argument)
{
    const int *fds = argument;
    struct launch_request request = spawner.shared->request;
    size_t count = 0;

    for (int stream = 0, next = 1; stream < 3; stream++)
        request.streams[stream] = request.streams[stream] ? fds[next++] : 0;
    while (environ[count])
        count++;
    /* What the child sets must not reach the next one. */
    char *variables[count + 1];
    environ = memcpy(variables, environ, sizeof variables);
    spawner.run(&request, fds[0]);
    return 0;
}

static _Noreturn void serve(int fd)
{
    _Alignas(16) char stack[STACK_SIZE];
    char **own_environment = environ;

    prctl(PR_SET_NAME, "pptop-spawner");
    /* Those that pptop was given stay, for the programs to inherit. */
    for (int other = descriptors_highest(); other >= 0; other--)
        if (other != fd && fcntl(other, F_GETFD) == FD_CLOEXEC)
            close(other);
    for (;;) {
        struct descriptors received;
        struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                                 .msg_iovlen = 1,
                                 .msg_control = received.control,
                                 .msg_controllen = sizeof received.control};
        if (TEMP_FAILURE_RETRY(recvmsg(fd, &message, MSG_CMSG_CLOEXEC)) != 1 ||
            (message.msg_flags & MSG_CTRUNC))
            _exit(0);
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        int fds[FDS_MAX];
        size_t size = rights->cmsg_len - CMSG_LEN(0);
        memcpy(fds, CMSG_DATA(rights), size);
        clone(start_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD,
              fds);
        environ = own_environment;
        for (size_t i = 0; i < size / sizeof *fds; i++)
            close(fds[i]);
    }
}

static void stop(void)
{
    kill(spawner.pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(spawner.pid, NULL, 0));
}

bool spawner_start(spawned_child *run)
{
    int link[2];

    if (spawner.shared)
        return spawner.pid > 0;
    spawner.run = run;
    spawner.shared = mmap(NULL, sizeof *spawner.shared, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (spawner.shared == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) != 0)
        return false;
    spawner.pid = fork();
    if (spawner.pid == 0)
        serve(link[1]);
    close(link[1]);
    spawner.fd = link[0];
    return spawner.pid > 0 && atexit(stop) == 0;
}

/* `words` may be NULL. Returns NULL if they do not fit. */
static char **share_words(char *const *words)
{
    struct shared *shared = spawner.shared;
    char **first = shared->words + shared->word_count;

    for (; words && *words; words++) {
        size_t size = strlen(*words) + 1;
        if (shared->word_count + 3 > WORDS_MAX || size > TEXT_SIZE - shared->text_length)
            return NULL;
        shared->words[shared->word_count++] =
            memcpy(shared->text + shared->text_length, *words, size);
        shared->text_length += size;
    }
    shared->words[shared->word_count++] = NULL;
    return first;
}

bool spawner_spawn(const struct launch_request *request, int gate_fd)
{
    struct shared *shared = spawner.shared;
    struct descriptors sent = {0};
    int fds[FDS_MAX] = {gate_fd};
    size_t count = 1;

    shared->word_count = shared->text_length = 0;
    shared->request = *request;
    shared->request.argv = share_words(request->argv);
    shared->request.environment = share_words(request->environment);
    for (int stream = 0; stream < 3; stream++)
        if (request->streams[stream])
            fds[count++] = request->streams[stream];
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = sent.control,
                             .msg_controllen = CMSG_LEN(count * sizeof *fds)};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){
        .cmsg_len = message.msg_controllen, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, count * sizeof *fds);
    return shared->request.argv && shared->request.environment &&
           sendmsg(spawner.fd, &message, MSG_NOSIGNAL) == 1;
}
