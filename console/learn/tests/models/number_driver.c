/* Steps the model in `room.h` through the rows in `rows.h`: the periods since the last, and the
 * readings. Prints each number between brackets, with a star if it has moved. */
#include "room.h"

#include "output.h"
#include "rows.h"

int main(void) {
    static room_state state;
    for (unsigned index = 0; index < sizeof rows / sizeof *rows; index++) {
        int16_t row[1 + ROOM_SENSORS];
        char text[ROOM_NAME_BYTES];
        COPY(row, rows[index], sizeof row);
        room_pause(&state, (uint32_t)row[0]);
        room_name(room_step_raw(&state, &row[1]), text);
        put('<');
        for (const char *letter = text; *letter; letter++) put(*letter);
        if (room_has_moved(&state)) put('*');
        put('>');
        put('\n');
    }
    finish();
    return 0;
}
