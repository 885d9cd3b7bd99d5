struct model_state {
    uint8_t has_answered;
    uint8_t missed_last;
    uint8_t label;
    model_past past;
};

static inline void model_restart(model_state *state) {
    unsigned char *bytes = (unsigned char *)state;
    for (unsigned index = 0; index < sizeof *state; index++) bytes[index] = 0;
}

static inline uint8_t model_step_raw(model_state *state, const int16_t readings[MODEL_CHANNELS]) {
    uint8_t is_missed = 0;
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        if (readings[channel] == MODEL_MISSING) is_missed = 1;
    }

    if (!is_missed) {
        state->label = model_label(&state->past, readings);
        state->has_answered = 1;
    } else if (state->missed_last || !state->has_answered) {
        model_restart(state);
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
