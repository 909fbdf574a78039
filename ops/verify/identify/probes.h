/* One-node cases that make a device show its arithmetic. */
#pragma once

#include "ops/verify/identify/subject.h"

/* A fresh set of probes, by design, for each value of `round`. NULL in `probes` is no failure. */
bool design_probes(op_ctx *ctx, const subject *s, uint64_t round, probe **probes);

/* The rest is shared by the files that design them. A list grows at `*end`, which then moves on. */

/* A call that the reference refuses is left out. */
bool append_probe(op_ctx *ctx, const subject *s, probe_design design, const op_call *call,
                  probe ***end);

/* A small generated case that gives the subject's output datatype, with the default attributes. */
bool draw_plain_call(op_ctx *ctx, const subject *s, uint64_t seed, uint64_t index, op_call *call);

/* The next such case that is of the subject's kind, run under the reference. False if many draws
 * give none, or if ctx_is_exhausted. */
bool draw_template(op_ctx *ctx, const subject *s, rng *r, op_run *run);

/* Each changes the values and scales of a layer that draw_template gave, and is false if the design
 * does not suit it. */
bool aim_at_edges(op_ctx *ctx, rng *r, op_run *layer);
bool aim_at_multiplier_steps(op_ctx *ctx, rng *r, const op_arithmetic *known, op_run *layer);
bool aim_at_large_sums(op_ctx *ctx, rng *r, int bits, op_run *layer);
bool aim_at_float_sums(rng *r, bool has_one_term, op_run *layer);
