/* Where a replay stands, for the timeline. */
#ifndef PPTOP_UI_PLAYBACK_H
#define PPTOP_UI_PLAYBACK_H

#include <stdbool.h>
#include <stdint.h>

/* The position is the end of the newest interval that the dashboard was given. */
struct playback {
    bool playing;
    double speed;       /* 1 is the recording's own pace */
    uint64_t length_ns; /* the end of the recording's last interval */
};

#endif
