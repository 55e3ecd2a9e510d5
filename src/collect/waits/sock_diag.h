/* Requests to the kernel's sock_diag, and the parsing of its answers. */
#ifndef PPTOP_COLLECT_WAITS_SOCK_DIAG_H
#define PPTOP_COLLECT_WAITS_SOCK_DIAG_H

#include <linux/inet_diag.h>
#include <linux/tcp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SOCKET_NAME_MAX = 112 };

/* What names one socket, or with only the first two set, all of a protocol. */
struct socket_key {
    uint8_t family, protocol; /* the protocol is 0 for AF_UNIX */
    uint32_t inode;
    struct inet_diag_sockid id;
};

struct socket_report {
    struct socket_key key;
    bool is_listening, is_connecting, is_closed_by_peer;
    uint32_t unsent;     /* bytes that the peer has not yet taken */
    struct tcp_info tcp; /* all zeroes for other protocols */
    uint32_t peer_inode; /* these two for a Unix socket */
    char name[SOCKET_NAME_MAX];
};

typedef void socket_visitor(void *context, const struct socket_report *report);

/* A netlink socket in the thread's network namespace; -1 if pptop may not enter that. */
int sock_diag_open(int tid, bool is_own_namespace);
/* Visits the socket, or all of the protocol if `key->inode` is 0. */
void sock_diag_ask(int fd, const struct socket_key *key, socket_visitor *visit, void *context);
/* One message, without its netlink header. */
bool sock_diag_parse(const void *message, size_t size, uint8_t protocol,
                     struct socket_report *report);

#endif
