/* Printing a label, reading constants and ending, on the host and in simavr. It follows `room.h`. */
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

static void finish(void) {
#ifdef __AVR__
    /* simavr quits when the chip sleeps with interrupts off. */
    cli();
    sleep_mode();
#endif
}

static inline void print(room_result label) {
    put('<');
    put((char)(label == ROOM_NO_LABEL ? 'z' : 'a' + label));
    put('>');
    put('\n');
}
