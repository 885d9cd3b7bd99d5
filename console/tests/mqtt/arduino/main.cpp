// Runs the sketch through the story in its arguments: `light LUX`, `until SECOND` or `outage SECONDS`.

#include <stdlib.h>

static double light;

#include "desk/desk.ino"

int main(int count, char **words) {
    setup();
    for (int word = 1; word + 1 < count; word += 2) {
        std::string action = words[word];
        double number = atof(words[word + 1]);
        if (action == "light") {
            light = number;
        } else if (action == "until") {
            while ((double)elapsed_ms < number * 1000) loop();
        } else {
            assert(action == "outage");
            is_on_broker = false;
            connecting_takes_ms = (uint64_t)(number * 1000);
        }
    }
}
