/* Apart from the rest because <linux/tcp.h> clashes with the header that libuv includes. */
#include "server/net/traffic.h"

#include <linux/tcp.h>
#include <netinet/in.h>

uint64_t socket_traffic(int socket)
{
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_bytes_received + info.tcpi_bytes_acked;
}
