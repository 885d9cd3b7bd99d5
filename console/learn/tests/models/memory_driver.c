/* Steps the model in `room.h` through the rows in `rows.h`: the periods since the last, the minute of
 * the week or -1, and a reading. Prints each label between brackets. */
#include "room.h"

#include "output.h"
#include "rows.h"

int main(void) {
    static room_state state;
    for (unsigned index = 0; index < sizeof rows / sizeof *rows; index++) {
        int16_t row[3];
        COPY(row, rows[index], sizeof row);
        int16_t minute = row[1];
        room_pause(&state, (uint32_t)row[0]);
        if (minute >= 0) {
            uint8_t weekday = (uint8_t)(minute / 1440 + 1);
            room_set_time(&state, weekday, (uint8_t)(minute / 60 % 24), (uint8_t)(minute % 60));
        }
        print(room_step_raw(&state, &row[2]));
    }
    finish();
    return 0;
}
