/* Whether the last step took a new estimate, which is when a Tacit node would transmit. The first
 * does, and so does the first after a pause or a fault. */
static inline uint8_t model_has_moved(const model_state *state);
