// The model reads the local time, and does without it while this is empty.
// It is a POSIX rule, such as "CET-1CEST,M3.5.0,M10.5.0/3" for Paris, or "UTC0".
static const char TIME_ZONE[] = "";
static const char TIME_SERVER[] = "pool.ntp.org";
