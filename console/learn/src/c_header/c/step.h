struct model_state {
    uint8_t has_answered;
    uint8_t missed_last;
    uint8_t label;
#if MODEL_READS_CLOCK
    /* Of the week, counted from 1. It is 0 while there is no time. */
    int16_t minute_number;
    uint8_t lacked_time;
#endif
    model_past past;
};

static inline void model_clear(void *memory, unsigned length) {
    unsigned char *bytes = (unsigned char *)memory;
    for (unsigned index = 0; index < length; index++) bytes[index] = 0;
}

static inline void model_restart(model_state *state) {
    model_clear(state, sizeof *state);
}

#if MODEL_READS_CLOCK
static inline void model_set_time(model_state *state, uint8_t weekday, uint8_t hour, uint8_t minute) {
    int16_t days_since_monday = (int16_t)((weekday + 6) % 7);
    uint8_t is_valid = weekday <= 7 && hour < 24 && minute < 60;
    state->minute_number = (int16_t)(is_valid ? (days_since_monday * 24 + hour) * 60 + minute + 1 : 0);
}

/* The clock is the last channel. It reads the minute of the week, or -1. */
static inline uint8_t model_answer(model_state *state, const int16_t *readings) {
    int16_t channels[MODEL_CHANNELS];
    for (uint8_t sensor = 0; sensor < MODEL_SENSORS; sensor++) channels[sensor] = readings[sensor];
    channels[MODEL_SENSORS] = (int16_t)(state->minute_number - 1);

    /* What it has settled on without the time must not hold back its first answer with it. */
    uint8_t lacks_time = state->minute_number == 0;
    if (state->lacked_time && !lacks_time) model_clear(&state->past, sizeof state->past);
    state->lacked_time = lacks_time;
    return model_label(&state->past, channels);
}
#else
static inline void model_set_time(model_state *state, uint8_t weekday, uint8_t hour, uint8_t minute) {
    (void)state, (void)weekday, (void)hour, (void)minute;
}

static inline uint8_t model_answer(model_state *state, const int16_t *readings) {
    return model_label(&state->past, readings);
}
#endif

static inline uint8_t model_step_raw(model_state *state, const int16_t readings[MODEL_SENSORS]) {
    uint8_t is_missed = 0;
    for (uint8_t sensor = 0; sensor < MODEL_SENSORS; sensor++) {
        if (readings[sensor] == MODEL_MISSING) is_missed = 1;
    }

    if (!is_missed) {
        state->label = model_answer(state, readings);
        state->has_answered = 1;
    } else if (state->missed_last || !state->has_answered) {
        model_clear(&state->past, sizeof state->past);
        state->has_answered = 0;
        state->label = MODEL_NO_LABEL;
    }
    state->missed_last = is_missed;
    return state->label;
}

/* The nearest reading, halves away from zero. */
static inline int16_t model_reading(double steps) {
    if (steps >= INT16_MAX) return INT16_MAX;
    if (steps <= -INT16_MAX) return -INT16_MAX;
    /* Only NAN fails this comparison too. */
    if (!(steps > -INT16_MAX)) return MODEL_MISSING;

    int16_t whole = (int16_t)steps;
    if (steps - whole >= 0.5) return (int16_t)(whole + 1);
    if (steps - whole <= -0.5) return (int16_t)(whole - 1);
    return whole;
}

static inline const char *model_name(uint8_t label, char text[MODEL_NAME_BYTES]) {
    for (unsigned index = 0; index < MODEL_NAME_BYTES; index++) {
        text[index] =
            (char)(label < MODEL_CLASSES ? MODEL_FLASH_BYTE(&model_names[label][index]) : 0);
    }
    return text;
}
