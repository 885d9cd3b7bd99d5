static model_state history;
static unsigned long due_ms;

void setup() {
    Serial.begin(115200);
    due_ms = millis();
}

void loop() {
    static bool has_printed;
    static model_result last_label;
    // The signed difference stays right when millis() wraps.
    if ((long)(millis() - due_ms) < 0) return;
    due_ms += MODEL_PERIOD_MS;

#if MODEL_READS_CLOCK
    read_clock(&history);
#endif
    double values[MODEL_SENSORS];
    read_sensors(values);
    model_result label = model_step(&history, values);
    if (has_printed && label == last_label) return;
    has_printed = true;
    last_label = label;

    // This is the moment to wake a radio.
    char name[MODEL_NAME_BYTES];
    Serial.println(label == MODEL_NO_LABEL ? "a sensor has failed" : model_name(label, name));
}
