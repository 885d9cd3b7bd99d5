/* A trace's forms, besides 0: the plain average. */
#define MODEL_TREND 1
#define MODEL_SHARE 2
#define MODEL_JITTER 3

#define MODEL_FRACTION_BITS 15

typedef struct {
    uint16_t samples;
    int16_t previous[MODEL_CHANNELS];
    /* With MODEL_FRACTION_BITS. */
    int32_t averages[MODEL_TRACES];
} model_memory;

typedef struct {
    uint8_t form;
    uint8_t source;
    /* The average moves 2^-rate of the way to each sample. */
    uint8_t rate;
    /* The feature's fractional bits. */
    uint8_t gain;
    int16_t pivot;
} model_trace;

static inline model_trace model_read_trace(const uint8_t **cursor) {
    uint8_t form_and_source = model_read_u8(cursor);
    uint8_t rate_and_gain = model_read_u8(cursor);
    model_trace trace;
    trace.form = form_and_source >> 6;
    trace.source = form_and_source & 0x3F;
    trace.rate = rate_and_gain >> 4;
    trace.gain = rate_and_gain & 0x0F;
    trace.pivot = model_read_i16(cursor);
    return trace;
}

/* What a trace averages. */
static inline int32_t model_sample(const model_memory *memory, const model_trace *trace,
                                   int32_t reading) {
    if (trace->form == MODEL_SHARE) return reading > trace->pivot;
    if (trace->form != MODEL_JITTER) return reading - trace->pivot;
    if (memory->samples == 1) return 0;
    int32_t step = reading - memory->previous[trace->source];
    return step < 0 ? -step : step;
}

/* Adds a feature for each running average to the readings. */
static inline void model_remember(model_memory *memory, int16_t *features) {
    /* The nth sample weighs about 1/n, so a slow average does not cling to its first reading. */
    if (memory->samples < UINT16_MAX) memory->samples++;
    uint8_t slowest_rate = 0;
    for (uint16_t samples = memory->samples; samples > 1; samples >>= 1) slowest_rate++;

    const uint8_t *cursor = model_traces;
    for (uint8_t index = 0; index < MODEL_TRACES; index++) {
        model_trace trace = model_read_trace(&cursor);
        uint8_t rate = trace.rate < slowest_rate ? trace.rate : slowest_rate;
        int32_t sample = model_saturate(model_sample(memory, &trace, features[trace.source]));
        int32_t target = sample * (INT32_C(1) << MODEL_FRACTION_BITS);

        int32_t *average = &memory->averages[index];
        *average += (target - *average) >> rate;

        int32_t value = trace.form == MODEL_TREND ? target - *average : *average;
        value >>= MODEL_FRACTION_BITS - trace.gain;
        features[MODEL_CHANNELS + index] = model_saturate(value);
    }

    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        memory->previous[channel] = features[channel];
    }
}
