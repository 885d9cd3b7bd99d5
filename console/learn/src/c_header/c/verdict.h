/* The gain that leaves a margin as it is. */
#define MODEL_UNIT_GAIN 256

/* A score for each class, or the lead of `a` for each pair of classes a < b. */
typedef struct {
    int32_t scores[MODEL_SCORES];
    /* A margin is a lead >> extra_bits, times gain >> 8. */
    uint8_t extra_bits;
    int16_t gain;
} model_verdict;

static inline int16_t model_saturate(int32_t value) {
    if (value > INT16_MAX) return INT16_MAX;
    if (value < INT16_MIN) return INT16_MIN;
    return (int16_t)value;
}

static inline int32_t model_saturating_sub(int32_t a, int32_t b) {
    if (b < 0 && a > INT32_MAX + b) return INT32_MAX;
    if (b > 0 && a < INT32_MIN + b) return INT32_MIN;
    return a - b;
}

#if MODEL_BY_PAIRS
static inline int32_t model_pair_score(const model_verdict *verdict, uint8_t a, uint8_t b) {
    int first_pair_of_a = a * (2 * MODEL_CLASSES - a - 1) / 2;
    return verdict->scores[first_pair_of_a + b - a - 1];
}

/* The pairs that a class wins. A tie goes to the lower class. */
static inline int32_t model_merit(const model_verdict *verdict, uint8_t label) {
    int32_t votes = 0;
    for (uint8_t other = 0; other < MODEL_CLASSES; other++) {
        if (other < label && model_pair_score(verdict, other, label) < 0) votes++;
        if (other > label && model_pair_score(verdict, label, other) >= 0) votes++;
    }
    return votes;
}

static inline int32_t model_lead(const model_verdict *verdict, uint8_t rival, uint8_t held) {
    if (rival < held) return model_pair_score(verdict, rival, held);
    return model_saturating_sub(0, model_pair_score(verdict, held, rival));
}
#else
static inline int32_t model_merit(const model_verdict *verdict, uint8_t label) {
    return verdict->scores[label];
}

static inline int32_t model_lead(const model_verdict *verdict, uint8_t rival, uint8_t held) {
    return model_saturating_sub(verdict->scores[rival], verdict->scores[held]);
}
#endif

/* The class with the highest merit, and the lowest of those on a tie. */
static inline uint8_t model_winner(const model_verdict *verdict) {
    uint8_t winner = 0;
    int32_t highest = INT32_MIN;
    for (uint8_t label = 0; label < MODEL_CLASSES; label++) {
        int32_t merit = model_merit(verdict, label);
        if (merit > highest) {
            highest = merit;
            winner = label;
        }
    }
    return winner;
}

/* How far the model prefers `rival` to `held`, in 256ths of a nat. */
static inline int16_t model_margin(const model_verdict *verdict, uint8_t rival, uint8_t held) {
    int32_t lead = model_saturate(model_lead(verdict, rival, held) >> verdict->extra_bits);
    return model_saturate((lead * verdict->gain) >> 8);
}
