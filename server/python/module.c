/* opserve._engine, whose functions api/python/opserve/_engine.pyi describes. */
#include <Python.h>
#include <locale.h>

#include "ops/core/thread_pool.h"
#include "server/python/job.h"
#include "server/resources/machine.h"

#define ENGINE "opserve.engine"
#define MODEL "opserve.model"

int main(int argc, char **argv);

static PyObject *refusal_type, *block_type;

/* Memory that the engine filled, for an array to use as it is. */
typedef struct {
    PyObject header;
    kept_bytes bytes;
} block;

static int lend_block(PyObject *self, Py_buffer *view, int flags)
{
    const kept_bytes *bytes = &((block *)self)->bytes;
    return PyBuffer_FillInfo(view, self, bytes->data, (Py_ssize_t)bytes->size, false, flags);
}

static void free_block(PyObject *self)
{
    free(((block *)self)->bytes.block);
    PyObject_Free(self);
    Py_DECREF(block_type);
}

/* It takes the bytes over, unless it fails. */
static PyObject *new_block(kept_bytes *bytes)
{
    block *made = PyObject_New(block, (PyTypeObject *)block_type);
    if (made) {
        made->bytes = *bytes;
        bytes->block = NULL;
    }
    return (PyObject *)made;
}

static int check_signals(void *thread)
{
    PyEval_RestoreThread(thread);
    const int has_raised = PyErr_CheckSignals();
    PyEval_SaveThread();
    return has_raised;
}

static PyObject *text_of(const char *text, size_t size)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "replace");
}

/* False if an exception is set: the refusal, or what a signal's handler raised. */
static bool run_unlocked(python_job *job, bool hears_signals)
{
    PyThreadState *thread = PyEval_SaveThread();
    job_run(job, hears_signals ? check_signals : NULL, thread);
    PyEval_RestoreThread(thread);
    if (job->is_done || PyErr_Occurred())
        return !PyErr_Occurred();
    const op_error *error = &job->error;
    PyObject *details = Py_BuildValue("NsNI", text_of(error->message, strlen(error->message)),
                                      error_code_name(error->code),
                                      text_of(error->where, strlen(error->where)), job->status);
    if (details)
        PyErr_SetObject(refusal_type, details);
    Py_XDECREF(details);
    return false;
}

static PyObject *run_for_reply(python_job *job, bool hears_signals)
{
    PyObject *list =
        run_unlocked(job, hears_signals) ? PyList_New((Py_ssize_t)job->kept_count) : NULL;
    for (size_t i = 0; i < job->kept_count; i++) {
        kept_bytes *kept = &job->kept[i];
        if (list) {
            PyObject *item = i == 0 ? text_of(kept->data, kept->size) : new_block(kept);
            if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
                Py_CLEAR(list);
        }
        free(kept->block);
    }
    free(job->kept);
    return list;
}

/* These three are converters for PyArg_ParseTuple. */

static int as_engine(PyObject *given, void *engine)
{
    return (*(opserve_engine **)engine = PyCapsule_GetPointer(given, ENGINE)) != NULL;
}

static int as_span(PyObject *given, void *span)
{
    char *bytes;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(given, &bytes, &size) != 0)
        return false;
    *(byte_span *)span = (byte_span){bytes, (size_t)size};
    return true;
}

static int as_model(PyObject *given, void *place)
{
    model_source *source = place;
    if (given == Py_None)
        return true;
    if (PyBytes_Check(given))
        return PyArg_Parse(given, "y", &source->path);
    opserve_model *opened = PyCapsule_GetPointer(given, MODEL);
    source->open = opened ? &opened->model : NULL;
    return opened != NULL;
}

/* `views` holds request->lent_count buffers afterwards, even if it fails. */
static bool borrow_arrays(PyObject *arrays, Py_buffer *views, lent_values *lent,
                          local_request *request)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(arrays); i++) {
        int is_output;
        Py_ssize_t index;
        if (!PyArg_ParseTuple(PyTuple_GetItem(arrays, i), "pny*", &is_output, &index, &views[i]))
            return false;
        lent[i] = (lent_values){is_output, (size_t)index, {views[i].buf, (size_t)views[i].len}};
        request->lent_count++;
    }
    request->lent = lent;
    return true;
}

static bool borrow_files(PyObject *files, form_part *parts, local_request *request)
{
    request->files = (form_parts){parts, (size_t)PyTuple_Size(files)};
    for (Py_ssize_t i = 0; i < PyTuple_Size(files); i++) {
        parts[i].name = "tensors";
        if (!PyArg_ParseTuple(PyTuple_GetItem(files, i), "yO&", &parts[i].file_name, as_span,
                              &parts[i].value))
            return false;
    }
    return true;
}

static PyObject *answer(PyObject *module, PyObject *arguments)
{
    python_job job = {answer_verb};
    local_request *request = &job.request;
    PyObject *arrays, *files, *reply = NULL;
    int hears_signals;
    if (!PyArg_ParseTuple(arguments, "O&psO&O!O!O&O&", as_engine, &job.engine, &hears_signals,
                          &request->verb, as_span, &job.text, &PyTuple_Type, &arrays, &PyTuple_Type,
                          &files, as_model, &request->model, as_model, &request->reference))
        return NULL;
    Py_buffer *views = PyMem_Calloc((size_t)PyTuple_Size(arrays), sizeof *views);
    lent_values *lent = PyMem_Calloc((size_t)PyTuple_Size(arrays), sizeof *lent);
    form_part *parts = PyMem_Calloc((size_t)PyTuple_Size(files), sizeof *parts);
    if (!views || !lent || !parts)
        PyErr_NoMemory();
    else if (borrow_arrays(arrays, views, lent, request) && borrow_files(files, parts, request))
        reply = run_for_reply(&job, hears_signals);
    for (size_t i = 0; i < request->lent_count; i++)
        PyBuffer_Release(&views[i]);
    PyMem_Free(views);
    PyMem_Free(lent);
    PyMem_Free(parts);
    return reply;
}

static PyObject *route(PyObject *module, PyObject *arguments)
{
    python_job job = {answer_route};
    int hears_signals;
    return PyArg_ParseTuple(arguments, "O&psO&", as_engine, &job.engine, &hears_signals, &job.path,
                            as_span, &job.text)
               ? run_for_reply(&job, hears_signals)
               : NULL;
}

static void close_engine(PyObject *capsule)
{
    opserve_engine_close(PyCapsule_GetPointer(capsule, ENGINE));
}

static PyObject *new_engine(PyObject *module, PyObject *options)
{
    python_job job = {open_engine};
    PyObject *capsule = as_span(options, &job.text) && run_unlocked(&job, false)
                            ? PyCapsule_New(job.opened, ENGINE, close_engine)
                            : NULL;
    if (!capsule)
        opserve_engine_close(job.opened);
    return capsule;
}

static void close_model(PyObject *capsule)
{
    opserve_model_close(PyCapsule_GetPointer(capsule, MODEL));
}

static PyObject *new_model(PyObject *module, PyObject *arguments)
{
    python_job job = {open_model};
    int hears_signals, is_path;
    PyObject *given;
    if (!PyArg_ParseTuple(arguments, "O&pOp", as_engine, &job.engine, &hears_signals, &given,
                          &is_path) ||
        !(is_path ? PyArg_Parse(given, "y", &job.path) : as_span(given, &job.text)))
        return NULL;
    PyObject *capsule =
        run_unlocked(&job, hears_signals) ? PyCapsule_New(job.opened, MODEL, close_model) : NULL;
    if (!capsule)
        opserve_model_close(job.opened);
    return capsule;
}

static PyObject *cores(PyObject *module, PyObject *nothing)
{
    return PyLong_FromSize_t(smaller(machine_cores(), MAX_THREADS));
}

/* The old pool cannot be stopped, since its threads stayed in the parent. */
static PyObject *renew_threads(PyObject *module, PyObject *capsule)
{
    opserve_engine *engine;
    if (!as_engine(capsule, &engine))
        return NULL;
    if (engine->team)
        engine->team = thread_pool_start(engine->team->size);
    Py_RETURN_NONE;
}

/* The words are copied, since a command may change them. */
static PyObject *become_command(PyObject *module, PyObject *words)
{
    const Py_ssize_t count = PyTuple_Size(words);
    if (count < 0)
        return NULL;
    char **argv = calloc((size_t)count + 1, sizeof *argv);
    for (Py_ssize_t i = 0; argv && i < count; i++) {
        const char *word = PyBytes_AsString(PyTuple_GetItem(words, i));
        if (!word || !(argv[i] = strdup(word)))
            Py_FatalError("cannot read the command line");
    }
    if (!argv)
        return PyErr_NoMemory();
    setlocale(LC_ALL, "C");
    exit(main((int)count, argv));
}

PyMODINIT_FUNC PyInit__engine(void)
{
    static PyMethodDef functions[] = {
        {"answer", answer, METH_VARARGS},
        {"route", route, METH_VARARGS},
        {"new_engine", new_engine, METH_O},
        {"new_model", new_model, METH_VARARGS},
        {"cores", cores, METH_NOARGS},
        {"renew_threads", renew_threads, METH_O},
        {"become_command", become_command, METH_O},
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "opserve._engine", NULL, -1, functions};
    static PyType_Slot slots[] = {{Py_bf_getbuffer, lend_block}, {Py_tp_dealloc, free_block}, {0}};
    static PyType_Spec spec = {"opserve._engine.Block", sizeof(block), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    if (!(block_type = PyType_FromSpec(&spec)) ||
        !(refusal_type = PyErr_NewException("opserve._engine.Refusal", NULL, NULL)))
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddObjectRef(module, "Refusal", refusal_type) != 0)
        Py_CLEAR(module);
    return module;
}
