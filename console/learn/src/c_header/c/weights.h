/* A weighted sum. The low bits of a graded weight say how far its product is shifted. */
static inline int32_t model_weigh(const uint8_t **at, uint8_t graded, const int16_t *features, uint8_t count) {
    int32_t sum = 0;
    for (uint8_t feature = 0; feature < count; feature++) {
        int16_t weight = model_word(at);
        int32_t product = (int32_t)weight * features[feature];
        sum += graded ? product >> 2 * ((uint16_t)weight & 7) : product;
    }
    return sum;
}

/* A constant of three or four bytes. */
static inline int32_t model_constant(const uint8_t **at, uint8_t wide) {
    uint16_t low = (uint16_t)model_word(at);
    int32_t high = wide ? model_word(at) : (model_byte(at) ^ 0x80) - 0x80;
    return high * INT32_C(65536) + low;
}
