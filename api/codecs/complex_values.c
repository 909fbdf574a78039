#include "api/codecs/complex_values.h"

#include "ops/core/phrase.h"

bool pair_up_parts(op_ctx *ctx, const tensor *t, shape *found)
{
    if (found->rank > 1 && found->dims[found->rank - 1] == 2)
        found->dims[--found->rank] = 0;
    else if (found->rank == 1 && found->dims[0] % 2 == 0)
        found->dims[0] /= 2;
    else if (shape_count(found) > 0)
        return fail_data(ctx, t,
                         "the numbers of %s lie as %s, but COMPLEX64 takes pairs; give each as "
                         "[real, imaginary]",
                         t->path, shape_phrase(found).text);
    return true;
}
