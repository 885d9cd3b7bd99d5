typedef struct {
#if MODEL_TRACES
    model_memory memory;
#endif
#if MODEL_SETTLES
    model_evidence evidence;
#else
    /* C has no empty struct. */
    uint8_t unused;
#endif
} model_past;

/* readings -> memory -> model -> evidence -> label */
static inline model_result model_label(model_past *past, const int16_t *readings) {
    int16_t features[MODEL_FEATURES];
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        features[channel] = readings[channel];
    }
#if MODEL_TRACES
    model_remember(&past->memory, features);
#endif

    model_verdict verdict;
    model_judge(features, &verdict);

#if MODEL_SETTLES
    return model_settle(&past->evidence, &verdict);
#else
    (void)past;
    return model_winner(&verdict);
#endif
}
