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
static inline model_result model_step(model_state *state, const double values[MODEL_SENSORS]);

/* The same for raw readings, without any floating point. */
static inline model_result model_step_raw(model_state *state, const int16_t readings[MODEL_SENSORS]);

/* Writes a label's name, in UTF-8, into `text`, and returns `text`. MODEL_NO_LABEL has an empty
 * name. */
static inline const char *model_name(model_result label, char text[MODEL_NAME_BYTES]);
