/* The centres are fixed, so there is nothing to remember. */
typedef uint8_t model_past;

/* The parameters are each channel's origin and gain, then each centre's label and coordinates. */
static inline uint8_t model_label(model_past *past, const int16_t *readings) {
    const uint8_t *at = model_parameters;
    int32_t places[MODEL_CHANNELS];
    uint8_t zoom = 0, nearest = 0;
    uint32_t least = UINT32_MAX;
    (void)past;
    /* A far sample shrinks the space, so that squared distances fit 32 bits. */
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        int32_t offset = (int32_t)readings[channel] - model_word(&at);
        int32_t place = places[channel] = offset * model_word(&at) >> MODEL_ZOOM;
        while (place >> zoom > MODEL_REACH || place >> zoom < -MODEL_REACH) zoom++;
    }
    for (uint8_t centre = 0; centre < MODEL_CENTRES; centre++) {
        uint8_t label = model_byte(&at);
        uint32_t distance = 0;
        for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
            uint32_t gap = (uint32_t)((places[channel] >> zoom) - ((int32_t)model_word(&at) >> zoom));
            distance += gap * gap;
        }
        if (distance < least) {
            least = distance;
            nearest = label;
        }
    }
    return nearest;
}
