/* The attributes of TFLite_Detection_PostProcess. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t max_detections, max_classes_per_detection, detections_per_class, num_classes;
    bool use_regular_nms;
    float nms_score_threshold, nms_iou_threshold, y_scale, x_scale, h_scale, w_scale;
} detection_options;
