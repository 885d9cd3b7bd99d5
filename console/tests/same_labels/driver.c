/* Steps the model in `desk.h` through lines of "periods first second weekday hour minute", and
 * prints each label. `periods` have passed since the last line, or 0 if the power was cut. The
 * weekday is -1 while the time is not known. */
#include <stdio.h>

#include "desk.h"

int main(void) {
    static desk_state state;
    int periods, weekday, hour, minute;
    int16_t readings[DESK_SENSORS];
    while (scanf("%d %hd %hd", &periods, &readings[0], &readings[1]) == 3
           && scanf("%d %d %d", &weekday, &hour, &minute) == 3) {
        if (periods == 0) desk_restart(&state);
        if (periods > 1) desk_pause(&state, periods);
        if (weekday >= 0) desk_set_time(&state, weekday, hour, minute);
        desk_result label = desk_step_raw(&state, readings);
        printf("%d\n", label == DESK_NO_LABEL ? 255 : (int)label);
    }
    return 0;
}
