/* opserve.h. Expected values are worked out by hand.
 * tests/packages has what only the shared object can show. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "api/library/opserve.h"

#include <cmocka.h>

#define FLOATS(...)                                                                                \
    {                                                                                              \
        .data = (const float[]){__VA_ARGS__}, .size = sizeof((const float[]){__VA_ARGS__})         \
    }

enum { LARGE = 1 << 18, THREADS = 4 };

static void assert_status(const opserve_result *result, opserve_status status)
{
    if (result->status != status)
        fail_msg("status %d: %s", result->status, result->text);
}

static void assert_ok(const opserve_result *result)
{
    assert_status(result, OPSERVE_OK);
    opserve_result_free(result);
}

static void assert_refused(const opserve_result *result, const char *code, const char *words)
{
    assert_status(result, OPSERVE_REFUSED);
    assert_string_equal(result->code, code);
    if (!strstr(result->text, words) || !strstr(result->json, code))
        fail_msg("%s", result->json);
    opserve_result_free(result);
}

static const opserve_result *run_one(const char *op, opserve_array input)
{
    return opserve_run(&(opserve_call){op, .inputs = &input, .input_count = 1});
}

static void the_header_has_the_library_s_version(void **state)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", OPSERVE_VERSION_MAJOR, OPSERVE_VERSION_MINOR,
             OPSERVE_VERSION_PATCH);
    assert_string_equal(opserve_version(), version);
}

static void outputs_are_in_the_result_and_in_buffers(void **state)
{
    const int64_t sizes[] = {1, 3}, ends[] = {1, 2};
    const opserve_array inputs[] = {FLOATS(1, 2, 3), {NULL, "INT64", .data = ends, .size = 16}};
    float second[2] = {0};
    opserve_array outputs[] = {{0}, {.buffer = second, .size = sizeof second}};
    const opserve_call call = {"onnx.Split", .inputs = inputs, .input_count = 2, .outputs = outputs,
                               .output_count = 2};
    const opserve_result *result = opserve_run(&call);
    assert_status(result, OPSERVE_OK);
    assert_true(second[0] == 2 && second[1] == 3);
    assert_int_equal(result->output_count, 2);
    assert_string_equal(result->outputs[0].datatype, "FP32");
    assert_true(result->outputs[0].rank == 1 && result->outputs[0].shape[0] == 1);
    assert_true(*(const float *)result->outputs[0].data == 1);
    opserve_result_free(result);

    second[0] = 0;
    outputs[1].size = sizeof(float);
    assert_refused(opserve_run(&call), "data", "has 8 bytes of FP32");
    assert_true(second[0] == 0);

    opserve_array shaped = FLOATS(1, 2, 3);
    shaped.shape = sizes;
    shaped.rank = 2;
    result = run_one("onnx.Transpose", shaped);
    assert_memory_equal(result->outputs->shape, ((int64_t[]){3, 1}), sizeof sizes);
    opserve_result_free(result);
}

static void quantization_goes_by_channel(void **state)
{
    const opserve_array codes = {NULL,
                                 "INT8",
                                 (int64_t[]){2, 2},
                                 2,
                                 (int8_t[]){1, 2, 3, 4},
                                 .size = 4,
                                 .scale_count = 2,
                                 .scales = (double[]){0.5, 2},
                                 .zero_points = (int64_t[]){0, 1},
                                 .axis = 1};
    const opserve_result *result = run_one("tflite.DEQUANTIZE", codes);
    assert_status(result, OPSERVE_OK);
    assert_memory_equal(result->outputs->data, ((float[]){0.5f, 2, 1.5f, 6}), 16);
    opserve_result_free(result);
}

/* The server overwrites a large input with its result. */
static void a_large_input_is_only_read_and_not_kept(void **state)
{
    const size_t size = LARGE * sizeof(float);
    const char *const ops[] = {"onnx.Neg", "onnx.Identity"};
    for (int i = 0; i < 2; i++) {
        float *x = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        x[LARGE - 1] = 5;
        mprotect(x, size, PROT_READ);
        const opserve_result *result = run_one(ops[i], (opserve_array){.data = x, .size = size});
        munmap(x, size);
        assert_status(result, OPSERVE_OK);
        assert_true(((const float *)result->outputs->data)[LARGE - 1] == (i == 0 ? -5 : 5));
        opserve_result_free(result);
    }
}

static void a_mismatch_has_a_cause_and_a_trace(void **state)
{
    int8_t x[256], y[256];
    for (int i = 0; i < 256; i++) {
        x[i] = (int8_t)(i - 128);
        y[i] = (int8_t)(x[i] < 0 ? x[i] * 0.3f : x[i]);
    }
    const opserve_array input = {NULL, "INT8", .data = x, .size = 256, .scale = 1};
    const opserve_array output = {.data = y, .size = 256, .scale = 1};
    opserve_call call = {
        "tflite.LEAKY_RELU", .json = "{\"attributes\": {\"alpha\": 0.3}}", &input, &output, 1, 1};
    const opserve_result *result = opserve_compare(&call);
    assert_status(result, OPSERVE_MISMATCH);
    assert_string_equal(result->cause, "truncation");
    opserve_result_free(result);

    call.json = "{\"attributes\": {\"alpha\": 0.25}, \"index\": 28}";
    result = opserve_trace(&call);
    assert_status(result, OPSERVE_OK);
    const opserve_step *last = &result->steps[result->step_count - 1];
    assert_int_equal(result->steps->integer, -100);
    assert_true(last->integer == -25 && last->real == -25 && strcmp(last->value, "-25") == 0);
    assert_true(*result->constants->value == '[' && isnan(result->constants->real));
    opserve_result_free(result);
}

static void mistakes_are_refused(void **state)
{
    const float x[2] = {0};
    const opserve_array faulty[] = {{.size = 8},
                                    {.data = x, .size = 8, .rank = 1},
                                    {.data = x, .size = 8, .rank = 9},
                                    {.data = x, .size = 8, .scale_count = 2},
                                    {.buffer = (void *)x, .size = 8}};
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++)
        assert_refused(run_one("onnx.Neg", faulty[i]), "malformed", "inputs[0]");
    assert_refused(
        run_one("onnx.Neg", (opserve_array){NULL, NULL, (int64_t[]){3}, 1, x, .size = 8}), "data",
        "takes 12");
    assert_refused(run_one("tflite.DEQUANTIZE",
                           (opserve_array){NULL, "INT8", .data = x, .size = 8, .scale = NAN}),
                   "quantization", "finite");
    assert_refused(run_one("onnx.\xff", (opserve_array)FLOATS(1)), "unknown_op", "");
    assert_refused(opserve_run(NULL), "malformed", "NULL");
    assert_refused(opserve_run(&(opserve_call){"onnx.Neg", .input_count = 1}), "malformed",
                   "inputs");
    assert_refused(opserve_run(&(opserve_call){.json = "[1]"}), "malformed", "object");
    assert_refused(opserve_ask("dance", &(opserve_call){"onnx.Neg"}), "not_found", "dance");
    opserve_model *model;
    opserve_engine *engine;
    assert_refused(opserve_model_open(NULL, "absent.onnx", &model), "model", "absent.onnx");
    assert_refused(opserve_model_read(NULL, "text", 4, &model), "model", "");
    assert_refused(opserve_model_open(NULL, NULL, &model), "malformed", "NULL");
    assert_refused(opserve_engine_open("{\"thread\": 2}", &engine), "malformed", "threads");
    assert_true(!model && !engine);
}

static void every_limit_of_memory_gives_an_answer_or_a_refusal(void **state)
{
    const opserve_array x = FLOATS(1, -2), y = FLOATS(-1, 3);
    size_t refusals = 0;
    for (size_t limit = 1;; limit += limit / 4 + 1000) {
        char options[64];
        opserve_engine *engine;
        snprintf(options, sizeof options, "{\"max_request_memory\": %zu}", limit);
        assert_ok(opserve_engine_open(options, &engine));
        const opserve_result *result =
            opserve_compare(&(opserve_call){"onnx.Neg", .inputs = &x, .outputs = &y, 1, 1, engine});
        opserve_engine_close(engine);
        if (result->status == OPSERVE_MISMATCH) {
            opserve_result_free(result);
            break;
        }
        assert_refused(result, "too_large", "raise the engine's max_request_memory");
        refusals++;
    }
    assert_true(refusals > 0);
}

static void the_caller_s_rounding_and_flags_are_neither_used_nor_changed(void **state)
{
    const opserve_array inputs[] = {FLOATS(1), FLOATS(0x1p-30f)};
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    const opserve_result *result =
        opserve_run(&(opserve_call){"onnx.Add", .inputs = inputs, .input_count = 2});
    const int error = errno, flags = fetestexcept(FE_ALL_EXCEPT), rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_true(error == EDOM && flags == 0 && rounding == FE_UPWARD);
    assert_true(*(const float *)result->outputs->data == 1);
    opserve_result_free(result);
}

static int stop_after_a_call_of_its_own(void *count)
{
    assert_ok(run_one("onnx.Neg", (opserve_array)FLOATS(1)));
    return ++*(int *)count == 2;
}

static void a_long_call_can_be_stopped(void **state)
{
    const int64_t sizes[] = {1, 1, 1024, 1024};
    float *zeros = calloc(1 << 20, sizeof *zeros);
    const opserve_array x = {NULL, NULL, sizes, 4, zeros, .size = 4 << 20};
    int count = 0;
    const opserve_call call = {"onnx.Conv",
                               .json = "{\"attributes\": {\"pads\": [255, 255, 255, 255]}}",
                               .inputs = (opserve_array[]){x, x},
                               .input_count = 2,
                               .should_stop = stop_after_a_call_of_its_own,
                               .stop_argument = &count};
    assert_refused(opserve_run(&call), "deadline", "stopped");
    assert_int_equal(count, 2);
    free(zeros);
}

static void *run_often(void *call)
{
    const opserve_result *first = opserve_run(call);
    for (int i = 0; i < 20; i++) {
        opserve_call again = *(opserve_call *)call;
        again.outputs = first->outputs;
        again.output_count = first->output_count;
        const opserve_result *verdict = opserve_compare(&again);
        if (verdict->status != OPSERVE_OK)
            return (void *)verdict;
        opserve_result_free(verdict);
    }
    return (void *)first;
}

static void threads_share_a_model_and_an_engine(void **state)
{
    opserve_call call = {.json = "{\"seed\": 1}"};
    assert_ok(opserve_engine_open("{\"threads\": 2}", &call.engine));
    assert_ok(opserve_model_open(call.engine, "examples/models/tiny.tflite", &call.model));
    pthread_t threads[THREADS];
    const opserve_result *results[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run_often, &call);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], (void **)&results[i]);
    opserve_engine_close(call.engine);
    opserve_model_close(call.model);
    for (int i = THREADS - 1; i >= 0; i--) {
        assert_status(results[i], OPSERVE_OK);
        assert_memory_equal(results[i]->outputs->data, results[0]->outputs->data,
                            results[0]->outputs->size);
        opserve_result_free(results[i]);
    }
}

static void *run_once(void *call)
{
    return (void *)opserve_run(call);
}

static void a_small_stack_is_refused(void **state)
{
    const opserve_call call = {.json = "{\"op\": \"onnx.Neg\", \"inputs\": [{\"data\": 1}]}"};
    pthread_attr_t attributes;
    pthread_t thread;
    const opserve_result *result;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, run_once, (void *)&call), 0);
    pthread_join(thread, (void **)&result);
    pthread_attr_destroy(&attributes);
    assert_refused(result, "too_large", "512 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_has_the_library_s_version),
        cmocka_unit_test(outputs_are_in_the_result_and_in_buffers),
        cmocka_unit_test(quantization_goes_by_channel),
        cmocka_unit_test(a_large_input_is_only_read_and_not_kept),
        cmocka_unit_test(a_mismatch_has_a_cause_and_a_trace),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(every_limit_of_memory_gives_an_answer_or_a_refusal),
        cmocka_unit_test(the_caller_s_rounding_and_flags_are_neither_used_nor_changed),
        cmocka_unit_test(a_long_call_can_be_stopped),
        cmocka_unit_test(a_small_stack_is_refused),
        cmocka_unit_test(threads_share_a_model_and_an_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
