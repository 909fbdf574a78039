/* Nodes whose state a file describes otherwise than by variable tensors among their inputs. */
#pragma once

#include "ops/graph/graph.h"

/* Restates such a node for its operator, once its options and the graph's tensors are read. */
bool settle_stateful_node(op_ctx *ctx, graph *g, graph_node *node);
