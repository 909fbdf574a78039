"""MindSpore's enumerations, which a case may give by name or by number."""

ENUMS = {
    "activation_type": [
        *("NO_ACTIVATION", "RELU", "SIGMOID", "RELU6", "ELU", "LEAKY_RELU", "ABS", "RELU1"),
        *("SOFTSIGN", "SOFTPLUS", "TANH", "SELU", "HSWISH", "HSIGMOID", "THRESHOLDRELU", "LINEAR"),
        *("HARD_TANH", "SIGN", "SWISH", "GELU"),
    ],
    "mode": ["PROD", "SUM", "MAXIMUM"],
    "format": ["NCHW", "NHWC"],
}


def enum_number(attribute, value):
    return ENUMS[attribute].index(value.upper()) if isinstance(value, str) else value


def enum_name(attributes, attribute):
    return ENUMS[attribute][enum_number(attribute, attributes.get(attribute, 0))]
