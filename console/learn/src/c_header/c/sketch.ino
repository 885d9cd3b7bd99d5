static model_state history;
static unsigned long due_ms;

void setup() {
    Serial.begin(115200);
    due_ms = millis();
}

void loop() {
    static int last_label = -1;
    // The signed difference stays right when millis() wraps.
    if ((long)(millis() - due_ms) < 0) return;
    due_ms += MODEL_PERIOD_MS;

#if MODEL_READS_CLOCK
    read_clock(&history);
#endif
    double values[MODEL_SENSORS];
    read_sensors(values);
    uint8_t label = model_step(&history, values);
    if (label == last_label) return;
    last_label = label;

    // This is the moment to wake a radio.
    char name[MODEL_NAME_BYTES];
    Serial.println(label == MODEL_NO_LABEL ? "a sensor has failed" : model_name(label, name));
}
