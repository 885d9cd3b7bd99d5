/* A score for each class, or the lead of `a` for each pair of classes a < b. */
typedef struct {
    int32_t scores[MODEL_SCORES];
    /* A margin is a lead >> extra_bits, times gain >> 8. */
    uint8_t extra_bits;
    int16_t gain;
} model_verdict;

static inline int16_t model_saturate(int32_t value) {
    return (int16_t)(value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : value);
}

static inline int32_t model_pair(const model_verdict *verdict, uint8_t a, uint8_t b) {
    return verdict->scores[a * (2 * MODEL_CLASSES - a - 1) / 2 + b - a - 1];
}

/* The class with the highest score or the most votes, and the lowest of those on a tie. */
static inline uint8_t model_winner(const model_verdict *verdict) {
    uint8_t winner = 0;
    int32_t best = INT32_MIN;
    for (uint8_t own = 0; own < MODEL_CLASSES; own++) {
#if MODEL_BY_PAIRS
        int32_t merit = 0;
        for (uint8_t other = 0; other < MODEL_CLASSES; other++) {
            if (other < own) merit += model_pair(verdict, other, own) < 0;
            if (other > own) merit += model_pair(verdict, own, other) >= 0;
        }
#else
        int32_t merit = verdict->scores[own];
#endif
        if (merit > best) {
            best = merit;
            winner = own;
        }
    }
    return winner;
}

/* How far the model prefers `rival` to `held`, in 256ths of a nat. */
static inline int16_t model_margin(const model_verdict *verdict, uint8_t rival, uint8_t held) {
#if MODEL_BY_PAIRS
    int32_t plus = rival < held ? model_pair(verdict, rival, held) : 0;
    int32_t minus = rival < held ? 0 : model_pair(verdict, held, rival);
#else
    int32_t plus = verdict->scores[rival], minus = verdict->scores[held];
#endif
    int32_t lead = minus < 0 ? (plus > INT32_MAX + minus ? INT32_MAX : plus - minus)
                             : (plus < INT32_MIN + minus ? INT32_MIN : plus - minus);
    return model_saturate((int32_t)model_saturate(lead >> verdict->extra_bits) * verdict->gain >> 8);
}
