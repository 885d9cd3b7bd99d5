// A quiet node on an ESP32. It publishes its label over MQTT when that changes, and as a heartbeat.
//
// 1. Install the esp32 boards (2.0 or later) and the PubSubClient library (2.8 or later).
// 2. Fill in the settings and read_sensors() below.
// 3. Listen with: tacit run --mqtt BROKER --topic 'tacit-sketch/#'

#include <PubSubClient.h>
#include <WiFi.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include <string>
