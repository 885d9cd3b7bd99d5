static inline uint8_t model_has_moved(const model_state *state) {
    return state->past.evidence.has_moved && !state->missed_last;
}

/* With no zeros at the end of its decimals. */
static inline const char *model_name(model_result label, char text[MODEL_NAME_BYTES]) {
    char backwards[MODEL_NAME_BYTES];
    uint8_t length = 0;
    if (label != MODEL_NO_LABEL) {
        int32_t rest = label < 0 ? -label : label;
        /* The power of ten of the next digit. */
        int place = rest ? MODEL_EXPONENT : 0;
        for (; place < 0 && rest % 10 == 0; place++) rest /= 10;
        for (; place > 0; place--) backwards[length++] = '0';
        do {
            backwards[length++] = (char)('0' + rest % 10);
            rest /= 10;
            if (++place == 0) backwards[length++] = '.';
        } while (rest || place <= 0);
        if (label < 0) backwards[length++] = '-';
    }
    for (uint8_t index = 0; index < length; index++) text[index] = backwards[length - 1 - index];
    text[length] = 0;
    return text;
}
