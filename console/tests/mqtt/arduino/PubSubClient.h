// The calls of PubSubClient 2.8 that the exported sketch uses. It prints `SECOND TOPIC PAYLOAD` for each message.
#pragma once

#include <assert.h>
#include <stdio.h>

#include "WiFi.h"

inline bool is_on_broker;
inline uint64_t connecting_takes_ms;

class PubSubClient {
    bool has_server = false;
    size_t bytes_to_come = 0;

public:
    explicit PubSubClient(WiFiClient &) {}
    void setServer(const char *, uint16_t) { has_server = true; }
    bool connect(const char *, const char *, const char *) {
        elapsed_ms += connecting_takes_ms;
        return is_on_broker = has_server;
    }
    void disconnect() { is_on_broker = false; }
    bool connected() { return is_on_broker; }
    bool loop() { return is_on_broker; }

    bool beginPublish(const char *topic, unsigned length, bool retained) {
        assert(is_on_broker && !retained);
        bytes_to_come = length;
        return printf("%u %s ", (unsigned)(elapsed_ms / 1000), topic) > 0;
    }
    size_t write(const uint8_t *bytes, size_t length) {
        bytes_to_come -= length;
        return fwrite(bytes, 1, length, stdout);
    }
    int endPublish() {
        assert(bytes_to_come == 0);
        return puts("") >= 0;
    }
};
