/* Files that are mapped into memory instead of being read. Their pages cost nothing until they are
 * touched, and the system can take them back. A file must not change while it is mapped. */
#pragma once

#include "ops/core/arena.h"

/* Maps `size` bytes of an open file, from `offset` on, until the arena gives up this point. They
 * are read-only, and do not count against its limit. NULL if that fails. */
const void *mapping_open(arena *owner, int file, size_t offset, size_t size);

/* If `address` lies in a mapping, gives up that mapping's pages, which come back when they are
 * read. Call it once the bytes have been copied into another form. */
void mapping_release_pages(const void *address);
