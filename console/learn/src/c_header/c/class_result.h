/* A label is the place of a class. */
typedef uint8_t model_result;
/* What a step gives while a reading is missing. */
#define MODEL_NO_LABEL 255
