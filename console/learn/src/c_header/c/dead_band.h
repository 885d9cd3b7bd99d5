typedef struct {
    uint8_t is_started;
    uint8_t has_moved;
    /* For how many samples in a row the score has been outside the band. */
    uint16_t outside;
    int16_t held;
} model_evidence;

/* The nearest number to a score, within those that the model learned from. */
static inline model_result model_number(int32_t score) {
    const int32_t reach = MODEL_REACH;
    if (score > reach) score = reach;
    if (score < -reach) score = -reach;
    return MODEL_LOWEST + ((score + reach) * MODEL_UNITS + reach) / (2 * reach);
}

/* The score is the lead of the second of two classes. It is held until it has left the band for long enough. */
static inline model_result model_settle(model_evidence *band, const model_verdict *verdict) {
    /* As variables, a 0 draws no warning that a comparison is always true. */
    const uint16_t patience = MODEL_PATIENCE;
    const int32_t width = MODEL_THRESHOLD;
    int16_t score = model_margin(verdict, 1, 0);
    int32_t move = model_saturate((int32_t)score - band->held);
    uint8_t is_outside = move > width || -move > width;

    band->has_moved = !band->is_started || (is_outside && band->outside >= patience);
    band->outside = (uint16_t)(is_outside && !band->has_moved ? band->outside + 1 : 0);
    band->is_started = 1;
    if (band->has_moved) band->held = score;
    return model_number(band->held);
}
