import numpy as np

from . import explains


@explains("tflite litert", "BATCH_MATMUL")
def scales_of_other_rows(d):
    """Under dynamic range, a second batch axis makes the kernel mix up its rows' scales or sums."""
    left, right = d.inputs
    if left.dtype.kind != "f" or right.dtype.kind != "i":
        return False
    affected = [left, right] if d.attributes.get("asymmetric_quantize_inputs") else [left]
    if not any(sum(size > 1 for size in operand.shape[:-2]) > 1 for operand in affected):
        return False
    # It steps along each batch axis as along the last, so the first run of that one is right.
    return np.indices(d.ours.shape)[:-3].any(axis=0)


@explains("micro", "SignalEnergy")
def bins_outside_the_range(d):
    """The kernel leaves the bins outside its range as it found them."""
    bins = np.arange(d.ours.size)
    return (bins < d.attributes["start_index"]) | (bins >= d.attributes["end_index"])


@explains("micro", "SignalFramer", "SignalStacker")
def frames_that_are_not_whole(d):
    """The kernel leaves a frame as it found it until enough samples have arrived."""
    is_valid = d.case["outputs"][1]["data"][0]
    return d.output == 0 and not is_valid and ~d.ours.any(axis=-1, keepdims=True)


@explains("tflite litert micro", "TFLite_Detection_PostProcess")
def places_without_a_detection(d):
    """The kernel leaves the places that no detection takes as it found them."""
    per_box, found = d.attributes["max_classes_per_detection"], d.case["outputs"][3]["data"][0]
    if d.output == 3:
        return False
    places = np.arange(d.ours.shape[1]).reshape((1, -1, 1)[: d.ours.ndim])
    if d.attributes.get("use_regular_nms"):
        return places >= d.attributes["max_detections"]
    return (places // per_box >= found) | (places % per_box >= d.attributes["num_classes"])
