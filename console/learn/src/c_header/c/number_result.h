/* A label is a number, as a count of MODEL_UNITs. Its name is that number written out. It holds
 * until the model's estimate leaves the dead band. */
typedef int32_t model_result;
/* What a step gives while a reading is missing. */
#define MODEL_NO_LABEL (-INT32_C(2147483647) - 1)
