typedef struct {
#if MODEL_TRACES
    uint16_t samples;
    int16_t previous[MODEL_CHANNELS];
    /* With 15 fractional bits. */
    int32_t averages[MODEL_TRACES];
#endif
    uint8_t started, held;
#if MODEL_SETTLES
    uint16_t overruled, heat, sums[MODEL_CLASSES];
#endif
} model_past;

#if MODEL_TRACES
/* Adds a feature for each running average to the readings. */
static inline void model_remember(model_past *past, int16_t *features) {
    const uint8_t trend = 1, share = 2, jitter = 3;
    const uint8_t *at = model_traces;
    /* The nth sample weighs about 1/n, so that a slow average does not cling to its first reading. */
    uint8_t slowest = 0;
    if (past->samples < UINT16_MAX) past->samples++;
    for (uint16_t samples = past->samples; samples > 1; samples >>= 1) slowest++;
    for (uint8_t trace = 0; trace < MODEL_TRACES; trace++) {
        uint8_t first = model_byte(&at), second = model_byte(&at);
        uint8_t form = first >> 6, source = first & 0x3F, rate = second >> 4, gain = second & 0x0F;
        int32_t pivot = model_word(&at), reading = features[source], sample = reading - pivot;
        if (form == share) sample = reading > pivot;
        if (form == jitter) sample = slowest ? reading - past->previous[source] : 0;
        if (form == jitter && sample < 0) sample = -sample;
        int32_t target = model_saturate(sample) * INT32_C(32768), *average = &past->averages[trace];
        *average += (target - *average) >> (rate < slowest ? rate : slowest);
        features[MODEL_CHANNELS + trace] = model_saturate((form == trend ? target - *average : *average) >> (15 - gain));
    }
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) past->previous[channel] = features[channel];
}
#endif

#if MODEL_SETTLES
static inline uint16_t model_bounded(int32_t value) {
    return (uint16_t)(value < 0 ? 0 : value > UINT16_MAX ? UINT16_MAX : value);
}

/* Whether the evidence for `winner` is enough to leave the label that is held. */
static inline uint8_t model_is_convinced(model_past *past, const model_verdict *verdict, uint8_t winner) {
    const uint16_t patience = MODEL_PATIENCE;
    past->heat = model_bounded((int32_t)past->heat - (past->heat >> MODEL_COOLING | 1));
    for (uint8_t rival = 0; rival < MODEL_CLASSES; rival++) {
        if (rival == past->held) continue;
        int32_t margin = model_margin(verdict, rival, past->held);
        int32_t vote = margin * MODEL_BYTE(&model_vote_weights[margin > 0 ? rival : past->held]) >> 8;
        vote = vote > 256 ? 256 : vote < -256 ? -256 : vote;
        past->sums[rival] = model_bounded(past->sums[rival] + (vote < 0 ? 4 * vote : vote));
    }
    if (winner == past->held) {
        past->overruled = 0;
        return 0;
    }
    /* Recent changes raise the threshold. */
    uint32_t threshold = MODEL_THRESHOLD + (uint32_t)MODEL_THRESHOLD * (past->heat >> 8) / 16;
    return past->overruled++ >= patience || past->sums[winner] >= threshold;
}
#endif

static inline uint8_t model_label(model_past *past, const int16_t *readings) {
    int16_t features[MODEL_FEATURES];
    model_verdict verdict;
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) features[channel] = readings[channel];
#if MODEL_TRACES
    model_remember(past, features);
#endif
    model_judge(features, &verdict);
    uint8_t winner = model_winner(&verdict);
#if MODEL_SETTLES
    if (past->started && !model_is_convinced(past, &verdict, winner)) return past->held;
    past->heat = past->started ? model_bounded((int32_t)past->heat + 4096) : 0;
    past->overruled = 0;
    for (uint8_t rival = 0; rival < MODEL_CLASSES; rival++) past->sums[rival] = 0;
#endif
    past->started = 1;
    return past->held = winner;
}
