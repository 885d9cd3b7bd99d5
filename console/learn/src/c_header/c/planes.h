/* Each score is a constant plus a weighted sum of the features. */
static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t *cursor = model_parameters;
    verdict->extra_bits = model_read_u8(&cursor);
    verdict->gain = MODEL_UNIT_GAIN;

    for (uint8_t plane = 0; plane < MODEL_SCORES; plane++) {
        uint8_t tag = model_read_u8(&cursor);
        int32_t constant = model_read_i32(&cursor);
        int32_t sum = model_weigh(&cursor, tag & MODEL_GRADED, features, MODEL_FEATURES);
        verdict->scores[plane] = (constant + sum) >> (tag & MODEL_SHIFT_MASK);
    }
}
