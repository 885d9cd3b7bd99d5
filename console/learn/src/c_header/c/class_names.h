static inline const char *model_name(model_result label, char text[MODEL_NAME_BYTES]) {
    for (unsigned index = 0; index < MODEL_NAME_BYTES; index++) {
        text[index] =
            (char)(label < MODEL_CLASSES ? MODEL_FLASH_BYTE(&model_names[label][index]) : 0);
    }
    return text;
}
