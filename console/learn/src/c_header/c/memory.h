/* A trace's forms, besides 0: the plain average. */
#define MODEL_TREND 0x4
#define MODEL_SHARE 0x8
#define MODEL_JITTER 0xC
#define MODEL_LASTING_TREND 0x1
#define MODEL_RISE 0x5
/* Set in the forms that outlast a short pause, and in those of the clock. */
#define MODEL_LASTING_BIT 0x1
#define MODEL_CLOCK_BIT 0x2

#define MODEL_FRACTION_BITS 15
/* The floor under a rise falls 2^this times as quickly as it climbs. */
#define MODEL_FLOOR_FALL_BITS 6

typedef struct {
    /* Since the last gap or fault. */
    uint16_t recent_samples;
#if MODEL_LASTS
    /* Since the last long one. */
    uint16_t all_samples;
#endif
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
    trace.form = form_and_source >> 4;
    trace.source = form_and_source & 0x0F;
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
    if (memory->recent_samples == 1) return 0;
    int32_t step = reading - memory->previous[trace->source];
    return step < 0 ? -step : step;
}

/* Counts a sample, and gives the slowest rate at which it may be averaged. The nth weighs about
 * 1/n, so that a slow average does not cling to its first reading. */
static inline uint8_t model_count_sample(uint16_t *count) {
    if (*count < UINT16_MAX) ++*count;
    uint8_t slowest_rate = 0;
    for (uint16_t samples = *count; samples > 1; samples >>= 1) slowest_rate++;
    return slowest_rate;
}

#if MODEL_LASTS
static inline uint8_t model_lasting_rate(const model_trace *trace, uint8_t slowest_rate, int falls) {
    if (trace->form != MODEL_RISE) return trace->rate < slowest_rate ? trace->rate : slowest_rate;
    if (slowest_rate == 0) return 0;
    if (!falls) return trace->rate;
    return (uint8_t)(trace->rate > MODEL_FLOOR_FALL_BITS ? trace->rate - MODEL_FLOOR_FALL_BITS : 0);
}
#endif

/* Adds a feature for each trace to the readings. */
static inline void model_remember(model_memory *memory, int16_t *features) {
    uint8_t slowest_rate = model_count_sample(&memory->recent_samples);
#if MODEL_LASTS
    uint8_t slowest_lasting_rate = model_count_sample(&memory->all_samples);
#endif

    const uint8_t *cursor = model_traces;
    for (uint8_t index = 0; index < MODEL_TRACES; index++) {
        model_trace trace = model_read_trace(&cursor);
        int16_t reading = features[trace.source];
#if MODEL_HAS_CALENDAR
        if (trace.form & MODEL_CLOCK_BIT) {
            features[MODEL_CHANNELS + index] = model_clock_feature(trace.form, trace.pivot, reading);
            continue;
        }
#endif
        int32_t sample = model_saturate(model_sample(memory, &trace, reading));
        int32_t target = sample * (INT32_C(1) << MODEL_FRACTION_BITS);

        int32_t *average = &memory->averages[index];
        uint8_t rate = trace.rate < slowest_rate ? trace.rate : slowest_rate;
        uint8_t is_difference = trace.form == MODEL_TREND;
#if MODEL_LASTS
        if (trace.form & MODEL_LASTING_BIT) {
            rate = model_lasting_rate(&trace, slowest_lasting_rate, target < *average);
            is_difference = 1;
        }
#endif
        *average += (target - *average) >> rate;

        int32_t value = is_difference ? target - *average : *average;
        value >>= MODEL_FRACTION_BITS - trace.gain;
        features[MODEL_CHANNELS + index] = model_saturate(value);
    }

    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        memory->previous[channel] = features[channel];
    }
}
