#define MODEL_GRADED 0x80
#define MODEL_GRADE_MASK 7
#define MODEL_SHIFT_MASK 0x1F

/* A weighted sum. The low bits of a graded weight say how far its product is shifted. */
static inline int32_t model_weigh(const uint8_t **cursor, uint8_t is_graded,
                                  const int16_t *features, uint8_t count) {
    int32_t sum = 0;
    for (uint8_t feature = 0; feature < count; feature++) {
        int16_t weight = model_read_i16(cursor);
        int32_t product = (int32_t)weight * features[feature];
        if (is_graded) product >>= 2 * ((uint16_t)weight & MODEL_GRADE_MASK);
        sum += product;
    }
    return sum;
}

static inline int32_t model_read_i24(const uint8_t **cursor) {
    uint16_t low = (uint16_t)model_read_i16(cursor);
    int32_t high = model_signed_byte(model_read_u8(cursor));
    return high * INT32_C(65536) + low;
}

static inline int32_t model_read_i32(const uint8_t **cursor) {
    uint16_t low = (uint16_t)model_read_i16(cursor);
    int32_t high = model_read_i16(cursor);
    return high * INT32_C(65536) + low;
}
