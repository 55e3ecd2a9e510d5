/* What a socket is for, and whether it awaits a reply. From sock_diag, which needs no privilege. */
#ifndef PPTOP_COLLECT_WAITS_SOCKETS_H
#define PPTOP_COLLECT_WAITS_SOCKETS_H

#include "collect/waits/sock_diag.h"

enum socket_role {
    SOCKET_UNKNOWN,
    SOCKET_LISTENING, /* or a datagram socket without a peer */
    SOCKET_ACCEPTED,
    SOCKET_OUTBOUND, /* this end connected */
    SOCKET_PAIR,     /* a Unix socket of which neither end has a name */
};

/* Of an outbound socket. */
enum socket_turn {
    TURN_UNKNOWN,       /* only TCP keeps times */
    TURN_RECEIVED,      /* the peer spoke last */
    TURN_LIKELY_ANSWER, /* both spoke in the same kernel tick, and the peer is usually quick */
    TURN_AWAITING,      /* this end spoke last, or is connecting */
    TURN_SILENT,        /* neither has spoken */
};

struct socket_info {
    enum socket_role role;
    enum socket_turn turn;
    bool is_unix_stream;
    bool is_out_of_reach;       /* in a network namespace that pptop may not enter */
    uint64_t sent_ns;           /* when it last sent, on CLOCK_MONOTONIC, to a kernel tick; or 0 */
    uint32_t sent_count;        /* segments */
    uint32_t peer_inode;        /* of a Unix socket */
    char peer[SOCKET_NAME_MAX]; /* "10.0.0.7:5432", "/run/db.sock" or "" */
    /* For the caller: the thread that is taken to await it, and `sent_count` at that time. */
    int claimed_by;
    uint32_t claimed_count;
};

struct sockets;

struct sockets *sockets_new(void);
void sockets_free(struct sockets *sockets);
/* Starts a round of samples. Within one, the kernel is asked about each socket at most once. */
void sockets_next_round(struct sockets *sockets);
/* The socket behind a thread's descriptor. Never NULL; valid until the next call. */
struct socket_info *sockets_find(struct sockets *sockets, int tid, int fd, uint32_t inode);

#endif
