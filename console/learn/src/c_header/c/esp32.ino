static const uint32_t SAMPLE_EVERY_MS = MODEL_PERIOD_MS > 0 ? MODEL_PERIOD_MS : 1;
static const uint32_t CONNECT_EVERY_MS = 10000;

static WiFiClient network;
static PubSubClient broker(network);
static model_state history;

// The label and any fault, as members of a JSON object.
static std::string news;
static bool is_news_sent;
static uint32_t unsent_samples;

// Only differences of these are used, which stay right when millis() wraps.
static uint32_t sampled_at_ms, published_at_ms, tried_broker_at_ms;

static uint32_t ms_since(uint32_t then_ms) {
    return (uint32_t)millis() - then_ms;
}

static std::string as_json(const char *text) {
    std::string quoted = "\"";
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < ' ' || byte == '"' || byte == '\\') {
            char escape[sizeof "\\u0000"];
            snprintf(escape, sizeof escape, "\\u%04x", byte);
            quoted += escape;
        } else {
            quoted += *text;
        }
    }
    return quoted + '"';
}

static std::string describe(model_result label, const double values[MODEL_SENSORS]) {
    char name[MODEL_NAME_BYTES];
    if (label != MODEL_NO_LABEL) return "\"label\":" + as_json(model_name(label, name));
    for (int sensor = 0; sensor < MODEL_SENSORS; sensor++) {
        if (isnan(values[sensor])) return "\"label\":null,\"fault\":" + as_json(SENSOR_TITLES[sensor]);
    }
    return "\"label\":null";
}

static void sample_if_due() {
    uint32_t periods = ms_since(sampled_at_ms) / SAMPLE_EVERY_MS;
    if (periods == 0) return;
    sampled_at_ms += periods * SAMPLE_EVERY_MS;
    // Connecting can block for several periods. Those samples are lost, and the model must know.
    model_pause(&history, periods);

#if MODEL_READS_CLOCK
    struct tm now;
    if (TIME_ZONE[0] && getLocalTime(&now, 10)) {
        model_set_time(&history, (uint8_t)now.tm_wday, (uint8_t)now.tm_hour, (uint8_t)now.tm_min);
    }
#endif
    double values[MODEL_SENSORS];
    read_sensors(values);
    std::string latest = describe(model_step(&history, values), values);
    unsent_samples++;
    if (latest != news) is_news_sent = false;
    news = latest;
}

// The Wi-Fi library joins the network again by itself.
static void stay_connected() {
    if (broker.loop() || ms_since(tried_broker_at_ms) < CONNECT_EVERY_MS) return;

    const char *user = BROKER_USER[0] ? BROKER_USER : NULL;
    if (WiFi.status() != WL_CONNECTED) {
        Serial.println("Not on Wi-Fi yet. If that lasts, check WIFI_NAME and WIFI_PASSWORD.");
    } else if (broker.connect(WiFi.macAddress().c_str(), user, user ? BROKER_PASSWORD : NULL)) {
        // The last message may have been lost with the connection.
        is_news_sent = false;
    } else {
        Serial.println("The broker cannot be reached, or refuses. Check BROKER_HOST and the login.");
    }
    tried_broker_at_ms = (uint32_t)millis();
}

static void publish_if_due() {
    bool is_due = !is_news_sent || ms_since(published_at_ms) >= HEARTBEAT_S * 1000;
    if (!is_due || !broker.connected()) return;

    std::string message = "{" + news + ",\"heartbeat_s\":" + std::to_string(HEARTBEAT_S) +
                          ",\"samples\":" + std::to_string(unsent_samples) + "}";
    // Unlike publish(), these take a message that is longer than the library's buffer.
    is_news_sent = broker.beginPublish(TOPIC, (unsigned)message.size(), false) &&
                   broker.write((const uint8_t *)message.data(), message.size()) == message.size() &&
                   broker.endPublish();
    if (!is_news_sent) {
        // Part of it may have gone, so the connection is of no more use.
        broker.disconnect();
        return;
    }
    published_at_ms = (uint32_t)millis();
    unsent_samples = 0;
    Serial.println(message.c_str());
}

void setup() {
    Serial.begin(115200);
    WiFi.begin(WIFI_NAME, WIFI_PASSWORD);
    broker.setServer(BROKER_HOST, BROKER_PORT);
#if MODEL_READS_CLOCK
    if (TIME_ZONE[0]) {
        configTzTime(TIME_ZONE, TIME_SERVER);
    } else {
        Serial.println("The model does without the time of day. Set TIME_ZONE to give it that.");
    }
#endif
    tried_broker_at_ms = (uint32_t)millis();
    // The first sample is due at once.
    sampled_at_ms = (uint32_t)millis() - SAMPLE_EVERY_MS;
}

void loop() {
    sample_if_due();
    stay_connected();
    publish_if_due();
    delay(1);
}
