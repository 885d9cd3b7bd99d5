/* In a row's first byte. A fresh row starts a new chain of features. */
#define MODEL_FEATURE_MASK 0x3F
#define MODEL_FRESH 0x40
#define MODEL_LONGEST_CHAIN 48

/* In its second byte. */
#define MODEL_ADDED 0x20
#define MODEL_WIDE 0x40
#define MODEL_LAST 0x80

/* Within these, adding a square cannot overflow. */
#define MODEL_SUM_LIMIT INT32_C(0x10000000)
#define MODEL_ROOT_LIMIT 0x4000

/* The bias of a class that had no training row. */
#define MODEL_ABSENT (-MODEL_SUM_LIMIT)

/* It is worth `value` times 4^zoom. */
typedef struct {
    int32_t value;
    uint8_t zoom;
} model_sum;

/* Zooms out until the square of `root` fits, and gives `root` at that zoom. */
static inline int32_t model_make_room(model_sum *sum, int32_t root) {
    root >>= sum->zoom;
    while (sum->value < -MODEL_SUM_LIMIT || sum->value >= MODEL_SUM_LIMIT ||
           root < -MODEL_ROOT_LIMIT || root >= MODEL_ROOT_LIMIT) {
        root >>= 1;
        sum->value >>= 2;
        sum->zoom++;
    }
    return root;
}

/* Reads one score's rows, and adds or takes away the square of each. */
static inline void model_add_squares(model_sum *sum, const uint8_t **cursor,
                                     const int16_t *features) {
    int16_t chain[MODEL_LONGEST_CHAIN];
    uint8_t length = 0;
    uint8_t tag;
    do {
        uint8_t feature = model_read_u8(cursor);
        tag = model_read_u8(cursor);
        if (feature & MODEL_FRESH) length = 0;
        chain[length++] = features[feature & MODEL_FEATURE_MASK];

        int32_t weighted = model_weigh(cursor, feature & MODEL_GRADED, chain, length);
        int32_t constant = (tag & MODEL_WIDE) ? model_read_i32(cursor) : model_read_i24(cursor);
        int32_t root = model_make_room(sum, (weighted >> (tag & MODEL_SHIFT_MASK)) + constant);
        sum->value += (tag & MODEL_ADDED) ? root * root : -root * root;
    } while (!(tag & MODEL_LAST));
}

/* A sum that has zoomed out keeps its order among the classes' scores, but not its size. */
static inline int32_t model_comparable(model_sum *sum) {
    model_make_room(sum, 0);
    if (sum->zoom == 0) return sum->value;
    return (sum->value >> 4) - (16 + 2 * sum->zoom) * (MODEL_SUM_LIMIT >> 4);
}

static inline void model_judge(const int16_t *features, model_verdict *verdict) {
    const uint8_t *cursor = model_parameters;
    verdict->extra_bits = 8;
    verdict->gain = MODEL_UNIT_GAIN;

    for (uint8_t score = 0; score < MODEL_SCORES; score++) {
        /* A bias has 8 fractional bits, and a square has 16. */
        int32_t bias = model_read_i24(&cursor) * 256;
        model_sum sum = {bias, 0};
        model_add_squares(&sum, &cursor, features);

        if (MODEL_SCORES == 1) {
            verdict->scores[score] = sum.value;
        } else if (bias == MODEL_ABSENT) {
            verdict->scores[score] = INT32_MIN;
        } else {
            verdict->scores[score] = model_comparable(&sum);
        }
    }
}
