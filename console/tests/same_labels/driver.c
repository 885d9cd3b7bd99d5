/* Steps the model in `desk.h` through lines of "follows_gap first second", and prints each label. */
#include <stdio.h>

#include "desk.h"

int main(void) {
    static desk_state state;
    int follows_gap;
    int16_t readings[DESK_CHANNELS];
    while (scanf("%d %hd %hd", &follows_gap, &readings[0], &readings[1]) == 3) {
        if (follows_gap) desk_restart(&state);
        printf("%d\n", desk_step_raw(&state, readings));
    }
    return 0;
}
