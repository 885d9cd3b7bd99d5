#define MODEL_TIME_OF_DAY 0x2
#define MODEL_TIME_AWAY 0x6
#define MODEL_DAY_OF_WEEK 0xA

#define MODEL_MINUTES_PER_DAY 1440

/* A feature of the clock, which reads the `minute` of the week. It is 0 while there is no time. */
static inline int16_t model_clock_feature(uint8_t form, int16_t pivot, int16_t minute) {
    if (minute < 0) return 0;
    if (form == MODEL_DAY_OF_WEEK) {
        uint8_t days = (uint8_t)pivot;
        for (int day = minute / MODEL_MINUTES_PER_DAY; day > 0; day--) days >>= 1;
        return days & 1;
    }
    if (pivot < 0) return 0;

    /* From the nearest time of day that the pivot is. */
    int after = (minute - pivot) % MODEL_MINUTES_PER_DAY;
    if (after < -MODEL_MINUTES_PER_DAY / 2) after += MODEL_MINUTES_PER_DAY;
    if (after >= MODEL_MINUTES_PER_DAY / 2) after -= MODEL_MINUTES_PER_DAY;
    return (int16_t)(form == MODEL_TIME_AWAY && after < 0 ? -after : after);
}
