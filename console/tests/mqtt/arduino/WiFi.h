// As much of the ESP32's Arduino core as the exported sketch uses, on a clock that leaps.
#pragma once

#include <stdint.h>
#include <time.h>

#include <string>

// Since the board started, which was at midnight before a Monday.
inline uint64_t elapsed_ms;
inline bool has_time_zone;

// It wraps in the first minute.
inline unsigned long millis() { return (uint32_t)(elapsed_ms - 30000); }
inline void delay(uint32_t) { elapsed_ms += 1000; }

inline void configTzTime(const char *, const char *) { has_time_zone = true; }
inline bool getLocalTime(struct tm *local, uint32_t) {
    const time_t first_monday = 4 * 86400;
    time_t now = first_monday + (time_t)(elapsed_ms / 1000);
    return has_time_zone && gmtime_r(&now, local);
}

inline struct {
    void begin(unsigned long) {}
    void println(const char *) {}
} Serial;

enum wl_status_t { WL_CONNECTED = 3, WL_DISCONNECTED = 6 };

inline struct {
    wl_status_t state = WL_DISCONNECTED;
    void begin(const char *, const char *) { state = WL_CONNECTED; }
    wl_status_t status() { return state; }
    std::string macAddress() { return "24:0A:C4:00:00:01"; }
} WiFi;

struct WiFiClient {};
