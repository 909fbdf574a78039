#include "ops/families/interpolation.h"

neighbours linear_neighbours(double coordinate, int64_t size)
{
    if (!(coordinate > -1 && coordinate < (double)size))
        return (neighbours){1, {-1}};
    const double below = floor(coordinate), fraction = coordinate - below;
    const int64_t first = (int64_t)below;
    return (neighbours){2, {first, first + 1 < size ? first + 1 : -1}, {1 - fraction, fraction}};
}

real_sum interpolate(const tensor *t, size_t plane, const neighbours *axes)
{
    const int rank = t->shape.rank - 2;
    int64_t counts[MAX_RANK], chosen[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        counts[axis] = axes[axis].count;
    real_sum sum = {0};
    do {
        size_t index = plane;
        double weight = 1;
        bool is_inside = true;
        for (int axis = 0; axis < rank; axis++) {
            const int64_t position = axes[axis].positions[chosen[axis]];
            is_inside &= position >= 0;
            index = index * (size_t)t->shape.dims[2 + axis] + (size_t)position;
            weight *= axes[axis].weights[chosen[axis]];
        }
        const double value = is_inside ? tensor_real(t, index) : 0;
        sum.value += weight * value;
        sum.magnitude += fabs(value);
    } while (next_position(chosen, counts, rank));
    return sum;
}
