/* The rest is the implementation. */

#ifdef __AVR__
#include <avr/pgmspace.h>
#define MODEL_FLASH PROGMEM
#define MODEL_FLASH_BYTE(address) pgm_read_byte(address)
#else
#define MODEL_FLASH
#define MODEL_FLASH_BYTE(address) (*(address))
#endif

/* C99 leaves this to the compiler, and every one in use agrees. */
typedef char model_shifts_keep_the_sign[(-8L >> 1) == -4 ? 1 : -1];

/* Two's complement, without a conversion that C99 leaves to the compiler. */
static inline int model_signed_byte(uint8_t bits) {
    return (bits ^ 0x80) - 0x80;
}

static inline int16_t model_join_bytes(uint8_t high, uint8_t low) {
    return (int16_t)(model_signed_byte(high) * 256 + low);
}

/* Each read moves the cursor on. Numbers are little-endian. */
static inline uint8_t model_read_u8(const uint8_t **cursor) {
    return MODEL_FLASH_BYTE((*cursor)++);
}

static inline int16_t model_read_i16(const uint8_t **cursor) {
    uint8_t low = model_read_u8(cursor);
    uint8_t high = model_read_u8(cursor);
    return model_join_bytes(high, low);
}
