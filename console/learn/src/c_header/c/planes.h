static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t *at = model_parameters;
    verdict->extra_bits = model_byte(&at);
    verdict->gain = 256;
    for (uint8_t plane = 0; plane < MODEL_SCORES; plane++) {
        uint8_t tag = model_byte(&at);
        int32_t constant = model_constant(&at, 1);
        verdict->scores[plane] = (constant + model_weigh(&at, tag & 0x80, features, MODEL_FEATURES)) >> (tag & 0x1F);
    }
}
