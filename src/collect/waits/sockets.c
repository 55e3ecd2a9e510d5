#include "collect/waits/sockets.h"

#include "collect/clock.h"
#include "core/key_map.h"
#include "core/memory.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    SOCKETS_MAX = 1 << 15, /* beyond that, all are forgotten and found again */
    NAMESPACES_MAX = 32,
    SINGLE_REQUESTS_MAX = 16, /* in a round; after these, one request for all is cheaper */
};

static const struct {
    const char *name; /* as the kernel gives it */
    struct socket_key all;
} protocols[] = {
    {"TCP", {AF_INET, IPPROTO_TCP, 0, {0}}}, {"TCPv6", {AF_INET6, IPPROTO_TCP, 0, {0}}},
    {"UDP", {AF_INET, IPPROTO_UDP, 0, {0}}}, {"UDPv6", {AF_INET6, IPPROTO_UDP, 0, {0}}},
    {"UNIX", {AF_UNIX, 0, 0, {0}}},          {"UNIX-STREAM", {AF_UNIX, 0, 0, {0}}},
};

struct namespace
{
    ino_t inode;
    int fd;
    uint64_t listed[COUNT_OF(protocols)]; /* the round in which each was last listed whole */
};

struct known_socket {
    struct socket_info info;
    struct socket_key key;
    uint8_t namespace, protocol; /* indexes */
    uint64_t round;              /* in which it was last reported */
    uint32_t first_sent_count;
    int32_t first_lead; /* see peer_is_slow */
    bool replaces_another;
};

struct sockets {
    struct namespace namespaces[NAMESPACES_MAX];
    size_t namespace_count;
    struct known_socket *items;
    size_t count, capacity;
    struct key_map by_inode;
    struct key_map listeners;      /* a namespace and a port */
    struct key_map latest_by_peer; /* the inode of the latest Unix connection to a name */
    uint64_t round, single_requests;
    uint8_t namespace, protocol; /* of the request that is being answered */
};

struct sockets *sockets_new(void)
{
    struct sockets *sockets = mem_alloc(1, sizeof *sockets);

    sockets->round = 1;
    return sockets;
}

static void forget_all(struct sockets *sockets)
{
    sockets->count = 0;
    key_map_free(&sockets->by_inode);
    key_map_free(&sockets->listeners);
    key_map_free(&sockets->latest_by_peer);
}

void sockets_free(struct sockets *sockets)
{
    for (size_t i = 0; i < sockets->namespace_count; i++)
        if (sockets->namespaces[i].fd >= 0)
            close(sockets->namespaces[i].fd);
    forget_all(sockets);
    free(sockets->items);
    free(sockets);
}

void sockets_next_round(struct sockets *sockets)
{
    sockets->round++;
    sockets->single_requests = 0;
    if (sockets->count > SOCKETS_MAX)
        forget_all(sockets);
}

static struct known_socket *find_or_add(struct sockets *sockets, uint32_t inode)
{
    if (!key_map_get(&sockets->by_inode, inode)) {
        *LIST_PUSH(sockets) = (struct known_socket){.key.inode = inode};
        key_map_set(&sockets->by_inode, inode, (uint32_t)sockets->count);
    }
    return &sockets->items[key_map_get(&sockets->by_inode, inode) - 1];
}

/*
 * A side that answers at once acknowledges with its answer, and one that is slow sends a bare
 * acknowledgement first. So the side that sends more of those is the one that is waited for.
 */
static bool peer_is_slow(const struct known_socket *socket, const struct tcp_info *tcp,
                         int32_t lead)
{
    bool has_history = tcp->tcpi_data_segs_out - socket->first_sent_count >= 2;

    return lead > (has_history ? socket->first_lead : 0);
}

static enum socket_turn turn_of(struct known_socket *socket, const struct socket_report *report)
{
    const struct tcp_info *tcp = &report->tcp;
    int32_t lead = (int32_t)((tcp->tcpi_segs_in - tcp->tcpi_data_segs_in) -
                             (tcp->tcpi_segs_out - tcp->tcpi_data_segs_out));

    if (!socket->round) {
        socket->first_sent_count = tcp->tcpi_data_segs_out;
        socket->first_lead = lead;
    }
    if (report->is_closed_by_peer)
        return TURN_RECEIVED;
    if (report->is_connecting || report->unsent > 0)
        return TURN_AWAITING;
    if (!tcp->tcpi_data_segs_in)
        return tcp->tcpi_data_segs_out ? TURN_AWAITING : TURN_SILENT;
    if (!tcp->tcpi_data_segs_out || tcp->tcpi_last_data_recv < tcp->tcpi_last_data_sent)
        return TURN_RECEIVED;
    return tcp->tcpi_last_data_sent < tcp->tcpi_last_data_recv || peer_is_slow(socket, tcp, lead)
               ? TURN_AWAITING
               : TURN_LIKELY_ANSWER;
}

static void name_peer(const struct socket_key *key, char name[SOCKET_NAME_MAX])
{
    const uint32_t *address = key->id.idiag_dst;
    bool is_mapped =
        key->family == AF_INET6 && !address[0] && !address[1] && address[2] == htonl(UINT16_MAX);
    bool is_v6 = key->family == AF_INET6 && !is_mapped;
    char text[INET6_ADDRSTRLEN] = "";

    inet_ntop(is_v6 ? AF_INET6 : AF_INET, is_mapped ? address + 3 : address, text, sizeof text);
    snprintf(name, SOCKET_NAME_MAX, is_v6 ? "[%s]:%u" : "%s:%u", text, ntohs(key->id.idiag_dport));
}

/* A listing has the listeners before the connections. */
static void take_inet(void *context, const struct socket_report *report)
{
    struct sockets *sockets = context;
    uint64_t port = key_pair(sockets->namespace, report->key.id.idiag_sport);
    bool is_tcp = report->key.protocol == IPPROTO_TCP;

    if (is_tcp && report->is_listening)
        key_map_set(&sockets->listeners, port, 1);
    if (!report->key.inode)
        return;
    struct known_socket *socket = find_or_add(sockets, report->key.inode);
    struct socket_info *info = &socket->info;
    socket->key = report->key;
    socket->namespace = sockets->namespace;
    socket->protocol = sockets->protocol;
    if (report->is_listening) {
        info->role = SOCKET_LISTENING;
    } else if (!*info->peer) {
        info->role =
            is_tcp && key_map_get(&sockets->listeners, port) ? SOCKET_ACCEPTED : SOCKET_OUTBOUND;
        name_peer(&report->key, info->peer);
    }
    if (is_tcp && info->role == SOCKET_OUTBOUND) {
        uint64_t quiet_ms = report->is_connecting ? 0 : report->tcp.tcpi_last_data_sent;
        uint64_t now_ns = clock_now();
        info->turn = turn_of(socket, report);
        info->sent_ns = now_ns > quiet_ms * NS_PER_MS ? now_ns - quiet_ms * NS_PER_MS : 0;
        info->sent_count = report->tcp.tcpi_data_segs_out;
    }
    socket->round = sockets->round;
}

static void keep_report(void *context, const struct socket_report *report)
{
    *(struct socket_report *)context = *report;
}

/* Its inode is 0 if there is no such socket. */
static struct socket_report ask_unix(int fd, uint32_t inode)
{
    struct socket_report report = {0};

    if (inode)
        sock_diag_ask(fd, &(struct socket_key){.family = AF_UNIX, .inode = inode}, keep_report,
                      &report);
    return report;
}

/*
 * A Unix socket keeps no times. It is taken to await a reply while its request is unread, or if
 * an earlier connection to the same name has closed, as happens with one for each request.
 */
static void update_unix(struct sockets *sockets, struct known_socket *socket)
{
    int fd = sockets->namespaces[socket->namespace].fd;
    struct socket_report own = ask_unix(fd, socket->key.inode);
    struct socket_info *info = &socket->info;

    if (!own.key.inode)
        return;
    if (!*info->peer) {
        struct socket_report peer = ask_unix(fd, own.peer_inode);
        text_copy(info->peer, sizeof info->peer, *own.name ? own.name : peer.name);
        info->role = *own.name ? (own.peer_inode ? SOCKET_ACCEPTED : SOCKET_LISTENING)
                     : *peer.name || !own.peer_inode ? SOCKET_OUTBOUND
                                                     : SOCKET_PAIR;
        info->peer_inode = own.peer_inode;
        info->sent_ns = clock_now();
        if (*peer.name && !*own.name) {
            uint64_t key = key_of_text(socket->namespace, peer.name);
            uint32_t earlier = key_map_get(&sockets->latest_by_peer, key);
            socket->replaces_another = earlier && !ask_unix(fd, earlier).key.inode;
            key_map_set(&sockets->latest_by_peer, key, socket->key.inode);
        }
    }
    info->turn = own.unsent > 0 || socket->replaces_another ? TURN_AWAITING : TURN_UNKNOWN;
}

static bool find_namespace(struct sockets *sockets, int tid, uint8_t *index)
{
    struct stat own, theirs;
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/ns/net", tid);
    if (stat(path, &theirs) != 0 || stat("/proc/self/ns/net", &own) != 0)
        return false;
    for (*index = 0; *index < sockets->namespace_count; ++*index)
        if (sockets->namespaces[*index].inode == theirs.st_ino)
            return sockets->namespaces[*index].fd >= 0;
    if (*index == NAMESPACES_MAX)
        return false;
    sockets->namespaces[sockets->namespace_count++] =
        (struct namespace){theirs.st_ino, sock_diag_open(tid, own.st_ino == theirs.st_ino), {0}};
    return sockets->namespaces[*index].fd >= 0;
}

/* Leaves its family 0 if sock_diag cannot tell of it. */
static void identify(struct sockets *sockets, struct known_socket *socket, int tid, int fd)
{
    char path[64], name[32] = "";

    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, fd);
    getxattr(path, "system.sockprotoname", name, sizeof name - 1);
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        if (strcmp(name, protocols[i].name) != 0)
            continue;
        socket->info.is_out_of_reach = !find_namespace(sockets, tid, &socket->namespace);
        socket->key.family = socket->info.is_out_of_reach ? 0 : protocols[i].all.family;
        socket->protocol = (uint8_t)i;
        socket->info.is_unix_stream = strcmp(name, "UNIX-STREAM") == 0;
    }
    /* Such a socket hears from the kernel, and from no peer. */
    if (strcmp(name, "NETLINK") == 0)
        socket->info.role = SOCKET_LISTENING;
}

/* This may move the sockets. */
static void update_inet(struct sockets *sockets, const struct known_socket *socket)
{
    struct namespace *namespace = &sockets->namespaces[socket->namespace];
    struct socket_key key = socket->key;

    sockets->namespace = socket->namespace;
    sockets->protocol = socket->protocol;
    if (namespace->listed[socket->protocol] == sockets->round)
        return;
    if (!socket->info.role || ++sockets->single_requests > SINGLE_REQUESTS_MAX) {
        namespace->listed[socket->protocol] = sockets->round;
        key = protocols[socket->protocol].all;
    }
    sock_diag_ask(namespace->fd, &key, take_inet, sockets);
}

struct socket_info *sockets_find(struct sockets *sockets, int tid, int fd, uint32_t inode)
{
    bool is_new = !key_map_get(&sockets->by_inode, inode);
    struct known_socket *socket = find_or_add(sockets, inode);

    if (is_new)
        identify(sockets, socket, tid, fd);
    bool may_change = socket->info.role == SOCKET_UNKNOWN ||
                      (socket->info.role == SOCKET_OUTBOUND && socket->key.protocol != IPPROTO_UDP);
    if (!socket->key.family || !may_change || socket->round == sockets->round)
        return &socket->info;
    socket->info.turn = TURN_UNKNOWN;
    if (socket->key.family == AF_UNIX) {
        socket->round = sockets->round;
        update_unix(sockets, socket);
    } else {
        update_inet(sockets, socket);
    }
    return &find_or_add(sockets, inode)->info;
}
