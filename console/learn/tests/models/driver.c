/* Steps the model in `room.h` through the rows in `rows.h`, raw and then in their own units.
 * Prints a letter for each label between brackets. */
#include <math.h>

#include "room.h"

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/sleep.h>
#define COPY memcpy_P
static void put(char letter) {
    UCSR0B = 1 << TXEN0;
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = (uint8_t)letter;
}
#else
#include <stdio.h>
#include <string.h>
#define COPY memcpy
#define put putchar
#endif

#include "rows.h"

static void print(uint8_t label) {
    put('<');
    put((char)(label == ROOM_NO_LABEL ? 'z' : 'a' + label));
    put('>');
    put('\n');
}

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
#ifdef __AVR__
    /* simavr quits when the chip sleeps with interrupts off. */
    cli();
    sleep_mode();
#endif
    return 0;
}
