#include "collect/waits/sock_diag.h"

#include "backends/proc/procfs.h"

#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

/* The kernel's numbers for the states of a socket; <netinet/tcp.h> clashes with <linux/tcp.h>. */
enum { STATE_SYN_SENT = 2, STATE_TIME_WAIT = 6, STATE_CLOSE_WAIT = 8, STATE_LISTEN = 10 };

int sock_diag_open(int tid, bool is_own_namespace)
{
    int home = is_own_namespace ? -1 : procfs_open("/proc/self/ns/net");
    int there = home < 0 ? -1 : procfs_open("/proc/%d/ns/net", tid);
    /* Entering its own namespace first shows that pptop can come back. */
    bool moved = there >= 0 && setns(home, CLONE_NEWNET) == 0 && setns(there, CLONE_NEWNET) == 0;
    int fd = is_own_namespace || moved
                 ? socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG)
                 : -1;

    if (moved && setns(home, CLONE_NEWNET) != 0)
        abort();
    if (there >= 0)
        close(there);
    if (home >= 0)
        close(home);
    return fd;
}

/* Copies what there is of an attribute, and returns its size. */
static size_t take_attribute(const char *at, size_t size, unsigned type, void *to, size_t room)
{
    struct rtattr header;

    for (size_t step; size >= sizeof header; at += step, size -= step) {
        memcpy(&header, at, sizeof header);
        if (header.rta_len < sizeof header || header.rta_len > size)
            break;
        if (header.rta_type == type) {
            size_t length = MIN(header.rta_len - sizeof header, room);
            memcpy(to, at + sizeof header, length);
            return length;
        }
        step = MIN(RTA_ALIGN(header.rta_len), size);
    }
    return 0;
}

static bool parse_unix(const char *message, size_t size, struct socket_report *report)
{
    struct unix_diag_msg head;
    struct unix_diag_rqlen queues = {0};

    if (size < sizeof head)
        return false;
    memcpy(&head, message, sizeof head);
    message += sizeof head;
    size -= sizeof head;
    report->key = (struct socket_key){.family = AF_UNIX, .inode = head.udiag_ino};
    report->is_listening = head.udiag_state == STATE_LISTEN;
    take_attribute(message, size, UNIX_DIAG_PEER, &report->peer_inode, sizeof report->peer_inode);
    take_attribute(message, size, UNIX_DIAG_RQLEN, &queues, sizeof queues);
    report->unsent = queues.udiag_wqueue;
    if (take_attribute(message, size, UNIX_DIAG_NAME, report->name, sizeof report->name - 1) &&
        !*report->name)
        *report->name = '@';
    return true;
}

bool sock_diag_parse(const void *message, size_t size, uint8_t protocol,
                     struct socket_report *report)
{
    struct inet_diag_msg head;

    *report = (struct socket_report){0};
    if (!protocol)
        return parse_unix(message, size, report);
    if (size < sizeof head)
        return false;
    memcpy(&head, message, sizeof head);
    report->key = (struct socket_key){head.idiag_family, protocol, head.idiag_inode, head.id};
    report->is_listening = head.id.idiag_dport == 0;
    report->is_connecting = head.idiag_state == STATE_SYN_SENT;
    report->is_closed_by_peer = head.idiag_state == STATE_CLOSE_WAIT;
    report->unsent = head.idiag_wqueue;
    take_attribute((const char *)message + sizeof head, size - sizeof head, INET_DIAG_INFO,
                   &report->tcp, sizeof report->tcp);
    return true;
}

static bool send_request(int fd, const struct socket_key *key)
{
    struct {
        struct nlmsghdr header;
        union {
            struct inet_diag_req_v2 inet;
            struct unix_diag_req local;
        };
    } request = {.header = {.nlmsg_len = sizeof request,
                            .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                            .nlmsg_flags = NLM_F_REQUEST | (key->inode ? 0 : NLM_F_DUMP)}};

    if (key->family == AF_UNIX)
        request.local = (struct unix_diag_req){
            .sdiag_family = AF_UNIX,
            .udiag_ino = key->inode,
            .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER | UDIAG_SHOW_RQLEN,
            .udiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    else
        request.inet = (struct inet_diag_req_v2){.sdiag_family = key->family,
                                                 .sdiag_protocol = key->protocol,
                                                 .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                                                 .idiag_states = 0xfff & ~(1U << STATE_TIME_WAIT),
                                                 .id = key->id};
    return send(fd, &request, sizeof request, 0) == sizeof request;
}

void sock_diag_ask(int fd, const struct socket_key *key, socket_visitor *visit, void *context)
{
    static _Alignas(struct nlmsghdr) char answer[32768];
    struct socket_report report;
    bool more = send_request(fd, key);

    /* The kernel writes each part of its answer before the call that asks for it returns. */
    while (more) {
        ssize_t size = recv(fd, answer, sizeof answer, 0);
        more = size > 0 && !key->inode;
        for (struct nlmsghdr *message = (struct nlmsghdr *)answer; NLMSG_OK(message, size);
             message = NLMSG_NEXT(message, size)) {
            if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return;
            if (sock_diag_parse(NLMSG_DATA(message), NLMSG_PAYLOAD(message, 0), key->protocol,
                                &report))
                visit(context, &report);
        }
    }
}
