"""Drives the Python interpreter that TensorFlow Lite and LiteRT have in common."""

import numpy as np

from . import Answer, Model, tflite_layers, tflite_model

RESOLVERS = {
    "reference": ("BUILTIN_REF", "reference kernels"),
    "optimized": ("BUILTIN_WITHOUT_DEFAULT_DELEGATES", "built-in kernels, no delegate"),
    "xnnpack": ("BUILTIN", "XNNPACK delegate"),
}


def as_file(schema, case):
    fed = [case["inputs"][position] for position in tflite_model.fed_positions(case)]
    return Model(".tflite", tflite_model.build(schema, case), fed)


def interpret(api, schema, package, kernels, case):
    kernels = "xnnpack" if tflite_layers.is_mediapipes(case) else kernels
    resolver, description = RESOLVERS[kernels]
    model = as_file(schema, case)
    try:
        interpreter = api.Interpreter(
            model_content=model.content,
            experimental_op_resolver_type=api.OpResolverType[resolver],
            num_threads=1,
        )
    except ValueError as error:
        # The reference resolver omits a few operators that have just one kernel.
        if kernels == "reference" and "Didn't find op for builtin opcode" in str(error):
            return interpret(api, schema, package, "optimized", case)
        raise
    interpreter.allocate_tensors()
    fed = zip(interpreter.get_input_details(), tflite_model.fed_arrays(case), strict=True)
    for details, array in fed:
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    outputs = [read_output(interpreter, details) for details in interpreter.get_output_details()]
    declined = kernels == "xnnpack" and not is_delegated(interpreter)
    remark = ", which declined the node" if declined else ""
    return Answer(outputs, f"{package} {description}{remark}", declined, model)


def read_output(interpreter, details):
    dtype = object if details["dtype"] is np.bytes_ else details["dtype"]
    if 0 in details["shape"]:  # get_tensor refuses a tensor without bytes.
        return np.empty(details["shape"], dtype)
    return np.asarray(interpreter.get_tensor(details["index"]), object if dtype is object else None)


def is_delegated(interpreter):
    return any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details())
