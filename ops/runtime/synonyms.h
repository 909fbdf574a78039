/* What other libraries call the operators, for advice on a name that opserve does not have. */
#pragma once

#include "ops/core/phrase.h"

/* A name without what differs between libraries for one job: letter case, underscores, a rank or a
 * version, and abbreviations. MaxPooling2D, max_pool1d and MAX_POOL_2D have one stem. */
typedef struct {
    char text[64];
} name_stem;

name_stem stem_of_name(const char *name);

/* Only in lower case and without underscores. */
name_stem folded_name(const char *name);

/* The `meaning` of each operator whose job some library gives that name, with spaces between. */
phrase meanings_elsewhere(const name_stem *stem);

/* Whether such a list has that word. */
bool lists_word(const char *list, const char *word);
