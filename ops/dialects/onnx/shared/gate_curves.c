#include "ops/dialects/onnx/shared/gate_curves.h"

#include <string.h>
#include <strings.h>

#include "ops/kernels/activation.h"
#include "ops/kernels/leaky.h"
#include "ops/kernels/scaled_curves.h"
#include "ops/kernels/transcendental.h"

typedef struct {
    const char *name;
    gate_curve curve; /* with its default arguments */
    int argument_count;
} named_curve;

static bool find_curve(isa set, const char *name, size_t length, named_curve *found)
{
    const named_curve all[] = {
        {"Sigmoid", {KERNEL(set, sigmoid)}},
        {"Tanh", {KERNEL(set, hyperbolic_tangent)}},
        {"Relu", {KERNEL(set, positive_part)}},
        {"Softsign", {KERNEL(set, softsign)}},
        {"Softplus", {KERNEL(set, softplus)}},
        {"LeakyRelu", {KERNEL(set, leaky_below_zero), {0.01f}}, 1},
        {"ThresholdedRelu", {KERNEL(set, thresholded), {1}}, 1},
        {"Elu", {KERNEL(set, elu), {1}}, 1},
        {"Affine", {KERNEL(set, affine_curve), {1, 0}}, 2},
        {"ScaledTanh", {KERNEL(set, scaled_tanh), {1, 1}}, 2},
        {"HardSigmoid", {KERNEL(set, hard_sigmoid), {0.2f, 0.5}}, 2},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        *found = all[i];
        if (strlen(found->name) == length && strncasecmp(found->name, name, length) == 0)
            return true;
    }
    return false;
}

/* Leaves `argument` as it is once the list is used up. */
static void take_argument(real_list *list, double *argument)
{
    if (list->count == 0)
        return;
    *argument = (float)*list->values++;
    list->count--;
}

static const char *default_names(const recurrent_sizes *s)
{
    const bool is_one_way = s->directions == 1;
    if (s->gates == RNN_GATES)
        return "Tanh,Tanh";
    if (s->gates == GRU_GATES)
        return is_one_way ? "Sigmoid,Tanh" : "Sigmoid,Tanh,Sigmoid,Tanh";
    return is_one_way ? "Sigmoid,Tanh,Tanh" : "Sigmoid,Tanh,Tanh,Sigmoid,Tanh,Tanh";
}

bool read_gate_curves(op_ctx *ctx, const op_node *node, const recurrent_sizes *s,
                      gate_curve curves[MOST_GATE_CURVES])
{
    static const char separators[] = ", ";
    const recurrent_attrs *a = node->attrs;
    real_list alphas = a->activation_alpha, betas = a->activation_beta;
    const char *names = a->activations && *a->activations ? a->activations : default_names(s);
    size_t count = 0;
    for (names += strspn(names, separators); *names; names += strspn(names, separators), count++) {
        const size_t length = strcspn(names, separators);
        named_curve found;
        if (!find_curve(ctx->isa, names, length, &found))
            return fail_attribute(ctx, "activations",
                                  "activations holds %s; give one such as Sigmoid, Tanh or Relu",
                                  quoted_span(names, length).text);
        if (found.argument_count > 0)
            take_argument(&alphas, &found.curve.args.alpha);
        if (found.argument_count > 1)
            take_argument(&betas, &found.curve.args.beta);
        if (count < MOST_GATE_CURVES)
            curves[count] = found.curve;
        names += length;
    }
    const size_t wanted = gate_curve_count(s->gates) * (size_t)s->directions;
    /* RNN's default names two, whatever its direction. */
    return count == wanted || (s->gates == RNN_GATES && count == 2) ||
           fail_attribute(ctx, "activations", "activations has %zu name%s; give %zu", count,
                          plural(count), wanted);
}
