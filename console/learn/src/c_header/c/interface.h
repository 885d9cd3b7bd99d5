/* What a step gives while a reading is missing. */
#define MODEL_NO_LABEL 255
/* The raw reading of a sensor that failed. */
#define MODEL_MISSING (-32767 - 1)

/* The model's memory of the recent past. A static one is ready as it is; restart any other. */
typedef struct model_state model_state;

/* Forgets the past and the time. */
static inline void model_restart(model_state *state);

/* Says that the next step comes this many periods after the last. After more than five, the model
 * forgets the past, except that any lasting averages survive up to two hours. */
static inline void model_pause(model_state *state, uint32_t periods);

/* Sets the local time, which holds until the next call. Weekday 1 is Monday, and both 0 and 7 are
 * Sunday. Before the first call, and after one that is out of range, the model does without the
 * time. Only a model with MODEL_READS_CLOCK uses it. */
static inline void model_set_time(model_state *state, uint8_t weekday, uint8_t hour, uint8_t minute);

/* Takes the next sample, in the sensors' own units with NAN for a failed sensor, and gives the
 * label. One missed sample keeps the last label, and a second in a row gives MODEL_NO_LABEL. */
static inline uint8_t model_step(model_state *state, const double values[MODEL_SENSORS]);

/* The same for raw readings, without any floating point. */
static inline uint8_t model_step_raw(model_state *state, const int16_t readings[MODEL_SENSORS]);

/* Writes a label's name, in UTF-8, into `text`, and returns `text`. MODEL_NO_LABEL has an empty
 * name. */
static inline const char *model_name(uint8_t label, char text[MODEL_NAME_BYTES]);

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
