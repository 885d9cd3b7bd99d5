// Replace this example with the local time, from a real-time clock or the network.
static void read_clock(model_state *state) {
    model_set_time(state, 1, 9, 30); /* Monday 09:30 */
}
