/* For a program that has no second thread to set a context's `cancelled` flag. Its lookout is
 * called on the computing thread whenever that looks at the flag, which is often, and may set it.
 */
#pragma once

typedef struct lookout {
    void (*look)(struct lookout *self);
} lookout;

/* For this thread; NULL for none. Returns the one that it had. */
lookout *lookout_post(lookout *next);
