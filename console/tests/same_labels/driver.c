/* Steps the model in `desk.h` through lines of "follows_gap first second weekday hour minute", and
 * prints each label. The weekday is -1 while the time is not known. */
#include <stdio.h>

#include "desk.h"

int main(void) {
    static desk_state state;
    int follows_gap, weekday, hour, minute;
    int16_t readings[DESK_SENSORS];
    while (scanf("%d %hd %hd", &follows_gap, &readings[0], &readings[1]) == 3
           && scanf("%d %d %d", &weekday, &hour, &minute) == 3) {
        if (follows_gap) desk_restart(&state);
        if (weekday >= 0) desk_set_time(&state, weekday, hour, minute);
        printf("%d\n", desk_step_raw(&state, readings));
    }
    return 0;
}
