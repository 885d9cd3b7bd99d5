static const char WIFI_NAME[] = "";
static const char WIFI_PASSWORD[] = "";

static const char BROKER_HOST[] = "";
static const uint16_t BROKER_PORT = 1883;
// Leave these empty if the broker needs no login.
static const char BROKER_USER[] = "";
static const char BROKER_PASSWORD[] = "";

// The label is repeated this often. It bounds how long a lost message, or a dead board, goes unnoticed.
static const uint32_t HEARTBEAT_S = 300;
