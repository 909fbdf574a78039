/* A case's arithmetic: a name, or an object of changes to a named one. */
#include <strings.h>

#include "api/case/case.h"
#include "api/codecs/json_fields.h"
#include "ops/runtime/arithmetics.h"

static bool read_base(op_ctx *ctx, const char *name, const char *where, op_arithmetic *arithmetic)
{
    int index;
    if (!read_choice(ctx, name, arithmetic_names(), ERR_UNSUPPORTED, where, &index))
        return false;
    *arithmetic = (op_arithmetic){arithmetic_at((size_t)index)};
    return true;
}

#define PATH "/arithmetic"

/* Leaves `choice` at 0 if the key is absent. */
static bool read_named(op_ctx *ctx, const json_t *object, const char *key, const char *const *names,
                       int *choice)
{
    const char *name = names[0];
    phrase where = {0};
    phrase_add(&where, PATH "/%s", key);
    return json_read_text(ctx, object, PATH, key, &name) &&
           read_choice(ctx, name, names, ERR_UNSUPPORTED, where.text, choice);
}

static bool read_multiplier(op_ctx *ctx, const json_t *object, op_arithmetic *arithmetic)
{
    int64_t bits = 0;
    int mode, ratio;
    if (!json_read_integer(ctx, object, PATH, "multiplier_bits", 2, 32, &bits) ||
        !json_read_bool(ctx, object, PATH, "multiplier_cut", &arithmetic->cuts_multiplier) ||
        !read_named(ctx, object, "rounding", rounding_names, &mode) ||
        !read_named(ctx, object, "precision", precision_names, &ratio))
        return false;
    if (bits > 0 && mode >= ROUND_FP32_HALF_EVEN)
        return fail(ctx, ERR_UNSUPPORTED, PATH "/multiplier_bits",
                    "%s multiplies by a float, so it has no multiplier_bits; leave that out",
                    rounding_names[mode]);
    arithmetic->rounding = (rounding_mode)mode;
    arithmetic->precision = (ratio_precision)ratio;
    arithmetic->multiplier_bits = (int)bits;
    return bits > 0 || !arithmetic->cuts_multiplier ||
           fail(ctx, ERR_MALFORMED, PATH "/multiplier_cut",
                "multiplier_cut needs the width to cut to; give multiplier_bits too");
}

static bool read_table(op_ctx *ctx, const json_t *list, device_habits *habits)
{
    if (json_array_size(list) != CODE_TABLE_SIZE)
        return fail(ctx, ERR_MALFORMED, PATH "/table",
                    "table must be a list of %d codes: the results from the lowest input up",
                    CODE_TABLE_SIZE);
    int16_t *table = ctx_alloc(ctx, CODE_TABLE_SIZE, sizeof *table);
    for (size_t i = 0; table && i < CODE_TABLE_SIZE; i++) {
        int64_t code;
        if (!json_whole_number(json_array_get(list, i), &code) || code < INT8_MIN ||
            code > UINT8_MAX)
            return fail(ctx, ERR_MALFORMED, PATH "/table",
                        "entry %zu of table is no 8-bit code; give a whole number", i);
        table[i] = (int16_t)code;
    }
    habits->table = table;
    return table != NULL;
}

static bool read_habits(op_ctx *ctx, const json_t *object, device_habits *habits)
{
    enum { FEWEST_BITS = 8, MOST_BITS = 63 };
    const json_t *table = json_field(object, "table");
    int64_t bits = 0;
    int clamp, operands, sums, results;
    if (!json_read_integer(ctx, object, PATH, "accumulator_bits", FEWEST_BITS, MOST_BITS, &bits) ||
        !json_read_bool(ctx, object, PATH, "accumulator_saturates",
                        &habits->accumulator_saturates) ||
        !json_read_bool(ctx, object, PATH, "in_floats", &habits->works_in_floats) ||
        !read_named(ctx, object, "clamp", clamp_names, &clamp) ||
        !read_named(ctx, object, "operands", held_precision_names, &operands) ||
        !read_named(ctx, object, "sums", held_precision_names, &sums) ||
        !read_named(ctx, object, "results", held_precision_names, &results) ||
        (table && !read_table(ctx, table, habits)))
        return false;
    habits->accumulator_bits = (int)bits;
    habits->clamp = (clamp_habit)clamp;
    habits->operands = (held_precision)operands;
    habits->sums = (held_precision)sums;
    habits->results = (held_precision)results;
    return bits > 0 || !habits->accumulator_saturates ||
           fail(ctx, ERR_MALFORMED, PATH "/accumulator_saturates",
                "accumulator_saturates needs a width; give accumulator_bits too");
}

static bool read_object(op_ctx *ctx, json_t *object, op_arithmetic *arithmetic)
{
    const char *base = reference_arithmetic.name;
    if (!json_check_keys(ctx, object, PATH,
                         NAMES("base", "rounding", "multiplier_bits", "multiplier_cut", "precision",
                               "accumulator_bits", "accumulator_saturates", "clamp", "table",
                               "in_floats", "operands", "sums", "results")) ||
        !json_read_text(ctx, object, PATH, "base", &base) ||
        !read_base(ctx, base, PATH "/base", arithmetic) ||
        !read_multiplier(ctx, object, arithmetic) || !read_habits(ctx, object, &arithmetic->habits))
        return false;
    const bool is_only_a_name = json_object_size(object) == 1 && json_field(object, "base");
    arithmetic->is_custom = !is_only_a_name;
    return true;
}

bool read_arithmetic(op_ctx *ctx, json_t *value, op_arithmetic *arithmetic)
{
    if (json_is_object(value))
        return read_object(ctx, value, arithmetic);
    if (!json_is_string(value))
        return fail(ctx, ERR_MALFORMED, "/arithmetic", "arithmetic must be a name or an object");
    if (strcasecmp(json_string_value(value), CUSTOM_ARITHMETIC_NAME) == 0)
        return fail(
            ctx, ERR_MALFORMED, "/arithmetic",
            "state a custom arithmetic as an object, such as {\"rounding\": \"half-even\"}");
    return read_base(ctx, json_string_value(value), "/arithmetic", arithmetic);
}
