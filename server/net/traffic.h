#pragma once

#include <stdint.h>

/* Bytes that a TCP socket's peer has sent or acknowledged so far. */
uint64_t socket_traffic(int socket);
