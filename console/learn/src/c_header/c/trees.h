/* A leaf's first byte is at least this. A split's is twice its feature. */
#define MODEL_LEAF 0x80
/* With two classes, a leaf is this plus the first class's lead. */
#define MODEL_TIED_LEAF 0xC0

/* Walks to a leaf, and adds its shares to the scores. */
static inline void model_add_tree(const uint8_t *cursor, const int16_t *features, int32_t *scores) {
    uint8_t first = model_read_u8(&cursor);
    while (first < MODEL_LEAF) {
        /* A threshold is big-endian. */
        uint8_t high = model_read_u8(&cursor);
        uint8_t low = model_read_u8(&cursor);
        uint16_t left_bytes = (uint16_t)model_read_i16(&cursor);
        if (features[first / 2] > model_join_bytes(high, low)) cursor += left_bytes;
        first = model_read_u8(&cursor);
    }

    scores[0] += first - (MODEL_CLASSES == 2 ? MODEL_TIED_LEAF : MODEL_LEAF);
    for (int score = 1; score < MODEL_SCORES; score++) scores[score] += model_read_u8(&cursor);
}

static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t *cursor = model_parameters;
    verdict->extra_bits = 0;
    verdict->gain = model_read_i16(&cursor);
    for (uint8_t score = 0; score < MODEL_SCORES; score++) verdict->scores[score] = 0;

    for (uint8_t trees = model_read_u8(&cursor); trees > 0; trees--) {
        uint16_t tree_bytes = (uint16_t)model_read_i16(&cursor);
        model_add_tree(cursor, features, verdict->scores);
        cursor += tree_bytes;
    }
}
