/* Prints `@cycles:label` for each of `rows`. peers.py writes those and `predict` into peer.h. */
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

static volatile uint16_t overflows;
static volatile int last_label;

ISR(TIMER1_OVF_vect) {
    overflows++;
}

__attribute__((noinline)) static int do_nothing(number *data) {
    return 0;
}

__attribute__((noinline)) static uint32_t time_call(int (*volatile call)(number *), number *data) {
    overflows = 0;
    TCNT1 = 0;
    TCCR1B = 1 << CS10;
    last_label = call(data);
    uint16_t count = TCNT1;
    TCCR1B = 0;
    return 65536UL * overflows + count;
}

static void send_text(const char *text) {
    for (; *text; text++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *text;
    }
}

static void send_number(const char *mark, uint32_t value) {
    char digits[11];
    send_text(mark);
    send_text(ultoa(value, digits, 10));
}

int main(void) {
    UCSR0B = 1 << TXEN0;
    TIMSK1 = 1 << TOIE1;
    sei();
    for (unsigned row = 0; row < sizeof rows / sizeof *rows; row++) {
        number data[sizeof *rows / sizeof(number)];
        memcpy_P(data, rows[row], sizeof data);
        uint32_t idle = time_call(do_nothing, data);
        send_number("@", time_call(predict, data) - idle);
        send_number(":", last_label);
        send_text("\n");
    }
    /* simavr quits when the chip sleeps with interrupts off. */
    cli();
    sleep_mode();
}
