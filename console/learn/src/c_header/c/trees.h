static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t *tree = model_parameters;
    verdict->extra_bits = 0;
    verdict->gain = model_word(&tree);
    for (uint8_t score = 0; score < MODEL_SCORES; score++) verdict->scores[score] = 0;
    for (uint8_t trees = model_byte(&tree); trees > 0; trees--) {
        uint16_t length = (uint16_t)model_word(&tree);
        const uint8_t *at = tree;
        uint8_t first;
        tree += length;
        while ((first = model_byte(&at)) < 0x80) {
            uint8_t high = model_byte(&at);
            int16_t threshold = model_signed(high, model_byte(&at));
            uint16_t skip = (uint16_t)model_word(&at);
            if (features[first / 2] > threshold) at += skip;
        }
        verdict->scores[0] += first - (MODEL_CLASSES == 2 ? 0xC0 : 0x80);
        for (int score = 1; score < MODEL_SCORES; score++) verdict->scores[score] += model_byte(&at);
    }
}
