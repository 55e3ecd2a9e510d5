/* What the kernel says of a blocked thread: its system call, an epoll set and a socket. */
#include "collect/waits/descriptors.h"
#include "collect/waits/system_call.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { TCP = 6 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct system_call call;
    struct socket_report report;
    uint32_t inode;
    int fd;

    assert(text);
    if (system_call_parse(text, &call))
        assert(call.running || (*call.name && (call.role != CALL_FUTEX || call.operation)));
    assert(!descriptors_parse_epoll_line(text, &fd, &inode) || inode);
    if (sock_diag_parse(data, size, 0, &report))
        assert(strlen(report.name) < sizeof report.name);
    sock_diag_parse(data, size, TCP, &report);
    free(text);
    return 0;
}
