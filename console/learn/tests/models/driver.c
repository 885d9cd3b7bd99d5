/* Steps the model in `room.h` through the rows in `rows.h`, raw and then in their own units.
 * Prints a letter for each label between brackets. */
#include <math.h>

#include "room.h"

#include "output.h"
#include "rows.h"

int main(void) {
    static room_state state;
    for (unsigned row = 0; row < sizeof raw_rows / sizeof *raw_rows; row++) {
        int16_t readings[ROOM_CHANNELS];
        COPY(readings, raw_rows[row], sizeof readings);
        print(room_step_raw(&state, readings));
    }
    room_restart(&state);
    for (unsigned row = 0; row < sizeof value_rows / sizeof *value_rows; row++) {
        double values[ROOM_CHANNELS];
        COPY(values, value_rows[row], sizeof values);
        print(room_step(&state, values));
    }
    finish();
    return 0;
}
