/* The functions that bench.sv imports. Verilator compiles this file as C++, and other simulators as
 * C, so it is both. */
#include <opserve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CODES = 256 };

/* `ys` may be NULL. */
static const opserve_result *ask(const char *verb, const char *xs, const char *ys, size_t count)
{
    opserve_array input = {0}, output = {0};
    input.datatype = "INT8";
    input.data = xs;
    input.size = count;
    input.scale = 0.05f;
    input.zero_point = 3;
    output.data = ys;
    output.size = ys ? count : 0;
    output.scale = 0.07f;
    output.zero_point = -20;

    opserve_call call = {0};
    call.op = "tflite.LEAKY_RELU";
    call.json = "{\"attributes\": {\"alpha\": 0.2}}";
    call.inputs = &input;
    call.outputs = &output;
    call.input_count = call.output_count = 1;
    return opserve_ask(verb, &call);
}

/* A constant that the reference uses for the input `x`. */
int reference_constant(char x, const char *name)
{
    const opserve_result *trace = ask("trace", &x, NULL, 1);
    for (size_t i = 0; i < trace->constant_count; i++) {
        if (strcmp(trace->constants[i].name, name) == 0) {
            const int value = (int)trace->constants[i].integer;
            opserve_result_free(trace);
            return value;
        }
    }
    fprintf(stderr, "There is no constant %s in:\n%s\n", name, trace->text);
    exit(EXIT_FAILURE);
}

/* Prints the verdict, and is 0 for a match. */
int reference_compare(const char *xs, const char *ys)
{
    const opserve_result *verdict = ask("compare", xs, ys, CODES);
    const int status = (int)verdict->status;
    puts(verdict->text);
    opserve_result_free(verdict);
    return status;
}

#ifdef __cplusplus
}
#endif
