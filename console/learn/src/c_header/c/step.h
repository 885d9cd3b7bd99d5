struct model_state {
    uint8_t answered, missed, label;
    model_past past;
};

static inline void model_restart(model_state *state) {
    unsigned char *bytes = (unsigned char *)state;
    for (unsigned at = 0; at < sizeof *state; at++) bytes[at] = 0;
}

static inline uint8_t model_step_raw(model_state *state, const int16_t readings[MODEL_CHANNELS]) {
    uint8_t missing = 0;
    for (uint8_t channel = 0; channel < MODEL_CHANNELS; channel++) {
        if (readings[channel] == MODEL_MISSING) missing = 1;
    }
    if (!missing) {
        state->label = model_label(&state->past, readings);
        state->answered = 1;
    } else if (state->missed || !state->answered) {
        model_restart(state);
        state->label = MODEL_NO_LABEL;
    }
    state->missed = missing;
    return state->label;
}

/* The nearest reading, halves away from zero. */
static inline int16_t model_reading(double steps) {
    if (steps >= 32767) return 32767;
    if (steps <= -32767) return -32767;
    if (!(steps > -32767)) return MODEL_MISSING;
    int16_t whole = (int16_t)steps;
    return (int16_t)(whole + (steps - whole >= 0.5) - (steps - whole <= -0.5));
}

static inline const char *model_name(uint8_t label, char text[MODEL_NAME_BYTES]) {
    for (unsigned at = 0; at < MODEL_NAME_BYTES; at++) {
        text[at] = (char)(label < MODEL_CLASSES ? MODEL_BYTE(&model_names[label][at]) : 0);
    }
    return text;
}
