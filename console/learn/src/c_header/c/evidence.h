#define MODEL_FULL_VOTE 256
/* A vote for the held label undoes this many against it. */
#define MODEL_HELD_ADVANTAGE 4
/* This much heat raises the threshold by its starting value. */
#define MODEL_HEAT_OF_CHANGE 4096

typedef struct {
    uint8_t is_started;
    uint8_t held;
    /* The samples in a row on which the model has disagreed with the held label. */
    uint16_t overruled;
    /* Rises with each change, and then fades. */
    uint16_t heat;
    /* The votes for each rival. */
    uint16_t sums[MODEL_CLASSES];
} model_evidence;

static inline uint16_t model_clamp_u16(int32_t value) {
    if (value < 0) return 0;
    if (value > UINT16_MAX) return UINT16_MAX;
    return (uint16_t)value;
}

static inline int32_t model_vote(const model_verdict *verdict, uint8_t rival, uint8_t held) {
    int32_t margin = model_margin(verdict, rival, held);
    uint8_t favoured = margin > 0 ? rival : held;
    int32_t vote = (margin * MODEL_FLASH_BYTE(&model_vote_weights[favoured])) >> 8;
    if (vote > MODEL_FULL_VOTE) vote = MODEL_FULL_VOTE;
    if (vote < -MODEL_FULL_VOTE) vote = -MODEL_FULL_VOTE;
    return vote < 0 ? MODEL_HELD_ADVANTAGE * vote : vote;
}

/* Recent changes raise it. */
static inline uint32_t model_threshold(const model_evidence *evidence) {
    uint32_t rise = (uint32_t)MODEL_THRESHOLD * (evidence->heat >> 8) / (MODEL_HEAT_OF_CHANGE >> 8);
    return MODEL_THRESHOLD + rise;
}

static inline void model_hold(model_evidence *evidence, uint8_t label) {
    evidence->is_started = 1;
    evidence->held = label;
    evidence->overruled = 0;
    for (uint8_t rival = 0; rival < MODEL_CLASSES; rival++) evidence->sums[rival] = 0;
}

/* The label to give, which becomes the model's own only on enough evidence. */
static inline uint8_t model_settle(model_evidence *evidence, const model_verdict *verdict) {
    /* As a variable, a patience of 0 draws no warning that a comparison is always true. */
    const uint16_t patience = MODEL_PATIENCE;
    uint8_t winner = model_winner(verdict);
    if (!evidence->is_started) {
        model_hold(evidence, winner);
        return winner;
    }

    int32_t heat = evidence->heat;
    evidence->heat = model_clamp_u16(heat - ((evidence->heat >> MODEL_COOLING) | 1));
    for (uint8_t rival = 0; rival < MODEL_CLASSES; rival++) {
        if (rival == evidence->held) continue;
        int32_t vote = model_vote(verdict, rival, evidence->held);
        evidence->sums[rival] = model_clamp_u16(evidence->sums[rival] + vote);
    }

    if (winner == evidence->held) {
        evidence->overruled = 0;
    } else if (evidence->overruled >= patience ||
               evidence->sums[winner] >= model_threshold(evidence)) {
        evidence->heat = model_clamp_u16((int32_t)evidence->heat + MODEL_HEAT_OF_CHANGE);
        model_hold(evidence, winner);
    } else {
        evidence->overruled++;
    }
    return evidence->held;
}
