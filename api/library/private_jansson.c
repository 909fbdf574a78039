/* A shared object has a copy of jansson to itself, so that replacing the allocator leaves a
 * program's own jansson alone. Debian's archive reaches stdin in a way that only an executable can,
 * so cmake/library.cmake points it here. Only json_loadf looks at it, to name its source. */
#include <stdio.h>

FILE *jansson_stdin;
