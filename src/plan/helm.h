/* Holds a time at its target by changing an amount: a message size, or a count of work units.
 *
 * The search times one transfer back to back, at one moment. A real sample follows compute or
 * another size, and a shared machine can halve its speed from one second to the next. */
#ifndef NBC_PLAN_HELM_H
#define NBC_PLAN_HELM_H

#include <stdint.h>

enum { HELM_SAMPLES = 9 };

/* Set the first four members, and zero the rest. */
struct helm {
    int64_t target_ns;
    int64_t first;   /* the amount that the search found */
    int64_t step;    /* amounts are multiples of it */
    double floor_ns; /* the part of the time that no amount changes */

    int64_t moved; /* the amount since the last move; 0 before the first */
    double recent_ns[HELM_SAMPLES];
    int64_t samples;
    int64_t before;          /* the amount before the last move; 0 once that move has been judged */
    double before_miss;      /* and the logarithm of its time over the target */
    int64_t rest, next_rest; /* looks that change nothing, after a move that failed */
};

int64_t helm_amount(const struct helm *helm);

/* Takes in a time that was measured with the present amount. */
void helm_note(struct helm *helm, int64_t ns);

/* Looks at the recent times, and moves the amount if they are plainly off. Returns the amount. */
int64_t helm_look(struct helm *helm);

/* Takes back the move that the last look made, and rests. */
void helm_take_back(struct helm *helm);

#endif
