/* The centres are fixed, so there is nothing to remember. */
typedef uint8_t model_past;

/* The parameters are each channel's origin and gain, then each centre's label and coordinates. */
static inline uint8_t model_label(model_past *past, const int16_t *readings) {
    const uint8_t *cursor = model_parameters;
    (void)past;

    /* A far sample shrinks the space, so that squared distances fit 32 bits. */
    int32_t places[MODEL_CHANNELS];
    uint8_t zoom = 0;
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        int32_t origin = model_read_i16(&cursor);
        int32_t gain = model_read_i16(&cursor);
        int32_t place = ((readings[channel] - origin) * gain) >> MODEL_ZOOM;
        while ((place >> zoom) > MODEL_REACH || (place >> zoom) < -MODEL_REACH) zoom++;
        places[channel] = place;
    }

    uint8_t nearest = 0;
    uint32_t least_distance = UINT32_MAX;
    for (uint8_t centre = 0; centre < MODEL_CENTRES; centre++) {
        uint8_t label = model_read_u8(&cursor);
        uint32_t distance = 0;
        for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
            int32_t coordinate = model_read_i16(&cursor);
            uint32_t gap = (uint32_t)((places[channel] >> zoom) - (coordinate >> zoom));
            distance += gap * gap;
        }
        if (distance < least_distance) {
            least_distance = distance;
            nearest = label;
        }
    }
    return nearest;
}
