/* A sum is worth `*sum` times 4^zoom. Zooms out until the square of `root` fits, and gives `root` at that zoom. */
static inline int32_t model_make_room(int32_t *sum, uint8_t *zoom, int32_t root) {
    for (root >>= *zoom; *sum < -0x10000000 || *sum >= 0x10000000 || root < -0x4000 || root >= 0x4000; root >>= 1) {
        *sum >>= 2;
        ++*zoom;
    }
    return root;
}

static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t fresh = 0x40, graded = 0x80, added = 0x20, wide = 0x40, last = 0x80;
    const uint8_t *at = model_parameters;
    int16_t named[48];
    verdict->extra_bits = 8;
    verdict->gain = 256;
    for (uint8_t score = 0; score < MODEL_SCORES; score++) {
        int32_t sum = model_constant(&at, 0) * 256;
        uint8_t absent = sum == -0x10000000, zoom = 0, count = 0, tag;
        do {
            uint8_t feature = model_byte(&at);
            tag = model_byte(&at);
            if (feature & fresh) count = 0;
            named[count++] = features[feature & 0x3F];
            int32_t root = model_weigh(&at, feature & graded, named, count) >> (tag & 0x1F);
            root = model_make_room(&sum, &zoom, root + model_constant(&at, tag & wide));
            sum += tag & added ? root * root : -root * root;
        } while (!(tag & last));
        if (MODEL_SCORES > 1) {
            model_make_room(&sum, &zoom, 0);
            if (zoom) sum = (sum >> 4) - (16 + 2 * zoom) * INT32_C(0x1000000);
            if (absent) sum = INT32_MIN;
        }
        verdict->scores[score] = sum;
    }
}
