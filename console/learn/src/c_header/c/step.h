struct model_state {
    uint8_t has_answered;
    uint8_t missed_last;
    model_result label;
#if MODEL_READS_CLOCK
    /* Of the week, counted from 1. It is 0 while there is no time. */
    int16_t minute_number;
    uint8_t lacked_time;
#endif
#if MODEL_LASTS
    /* Since the last complete sample. It stops counting once the pause is long. */
    uint32_t idle_periods;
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

/* Forgets all of the past but its lasting averages. */
static inline void model_resume(model_past *past) {
#if MODEL_LASTS
    past->memory.recent_samples = 0;
#if MODEL_SETTLES
    model_clear(&past->evidence, sizeof past->evidence);
#endif
#else
    model_clear(past, sizeof *past);
#endif
}

/* At a gap or a fault. */
static inline void model_break_off(model_state *state) {
    model_resume(&state->past);
    state->has_answered = 0;
    state->label = MODEL_NO_LABEL;
}

#if MODEL_LASTS
static inline void model_count_idle(model_state *state, uint32_t periods) {
    uint32_t until_long = MODEL_SHORT_PAUSE_PERIODS + UINT32_C(1) - state->idle_periods;
    state->idle_periods += periods < until_long ? periods : until_long;
}
#endif

static inline void model_pause(model_state *state, uint32_t periods) {
    if (periods > MODEL_GAP_PERIODS) model_break_off(state);
#if MODEL_LASTS
    /* The next step counts its own period. */
    if (periods > 0) model_count_idle(state, periods - 1);
#endif
}

#if MODEL_READS_CLOCK
static inline void model_set_time(model_state *state, uint8_t weekday, uint8_t hour, uint8_t minute) {
    int16_t days_since_monday = (int16_t)((weekday + 6) % 7);
    uint8_t is_valid = weekday <= 7 && hour < 24 && minute < 60;
    state->minute_number = (int16_t)(is_valid ? (days_since_monday * 24 + hour) * 60 + minute + 1 : 0);
}

/* The clock is the last channel. It reads the minute of the week, or -1. */
static inline model_result model_answer(model_state *state, const int16_t *readings) {
    int16_t channels[MODEL_CHANNELS];
    for (uint8_t sensor = 0; sensor < MODEL_SENSORS; sensor++) channels[sensor] = readings[sensor];
    channels[MODEL_SENSORS] = (int16_t)(state->minute_number - 1);

    /* What it has settled on without the time must not hold back its first answer with it. */
    uint8_t lacks_time = state->minute_number == 0;
    if (state->lacked_time && !lacks_time) model_resume(&state->past);
    state->lacked_time = lacks_time;
    return model_label(&state->past, channels);
}
#else
static inline void model_set_time(model_state *state, uint8_t weekday, uint8_t hour, uint8_t minute) {
    (void)state, (void)weekday, (void)hour, (void)minute;
}

static inline model_result model_answer(model_state *state, const int16_t *readings) {
    return model_label(&state->past, readings);
}
#endif

static inline model_result model_step_raw(model_state *state, const int16_t readings[MODEL_SENSORS]) {
    uint8_t is_missed = 0;
    for (uint8_t sensor = 0; sensor < MODEL_SENSORS; sensor++) {
        if (readings[sensor] == MODEL_MISSING) is_missed = 1;
    }

#if MODEL_LASTS
    model_count_idle(state, 1);
    if (!state->has_answered && state->idle_periods > MODEL_SHORT_PAUSE_PERIODS) {
        state->past.memory.all_samples = 0;
    }
    if (!is_missed) state->idle_periods = 0;
#endif

    if (!is_missed) {
        state->label = model_answer(state, readings);
        state->has_answered = 1;
    } else if (state->missed_last || !state->has_answered) {
        model_break_off(state);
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
