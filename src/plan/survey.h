/* The state of one series while it is measured. Shared by the files of the planner. */
#ifndef NBC_PLAN_SURVEY_H
#define NBC_PLAN_SURVEY_H

#include "plan/campaign.h"
#include "plan/helm.h"
#include "plan/search.h"
#include "plan/stopping.h"

#include "base/random.h"

/* A cell that is being sampled. */
struct station {
    struct cell cell;         /* with the size and work of its next visit */
    double comm_ns, visit_ns; /* forecasts */
    int64_t repeats;          /* visits in a round */
    int64_t rounds_judged;    /* when its interval was last worked out */
    struct prospect prospect;
    LIST(struct visit) visits;
};

struct helms {
    LIST(struct helm) list;
};

struct survey {
    const struct settings *settings;
    const struct rig *rig;
    struct run *run;
    struct error *error;
    int64_t series, element_bytes, threads;

    int64_t start_ns;
    int64_t goal_ns;     /* sampling beyond the least number of rounds ends here */
    int64_t deadline_ns; /* everything ends here; INT64_MAX without a time limit */
    int64_t search_deadline_ns;
    bool failed, stopped;

    struct random random;
    struct search search;
    LIST(double) unit_times; /* of the compute probes */
    LIST(double) overheads;  /* time around a sample */
    double unit_ns, overhead_ns;
    LIST(struct station) stations;
    struct helms rows, columns;

    int64_t round, turn, read_ns, round_end_ns;
    int64_t lost_ns, watched_ns, lost_saved_ns, watched_saved_ns;
};

int64_t survey_now_ns(const struct survey *survey);

/* Both return false once the survey has failed or been told to stop. */
bool survey_going(const struct survey *survey);
bool survey_order(struct survey *survey, struct order order, struct outcome *outcome);

/* Marks the run with a state, and has it saved. */
bool survey_save(struct survey *survey, const char *state);
void survey_enter_phase(struct survey *survey, const char *name);

/* Times compute alone for about that long, to learn how long a unit takes. */
void survey_probe_compute(struct survey *survey, int64_t length_ns);

/* The measuring function of the size search; `context` is the survey. */
enum search_end survey_time_size(void *context, int64_t bytes, double expected_ns, double *ns);

/* Lays out the series' cells, anew or from the run being resumed or replayed. */
void grid_lay_out(struct survey *survey, const struct run *replay);

/* A cell's work for each thread. */
int64_t grid_units(const struct survey *survey, const struct cell *cell);

/* Adds a diagonal cell off the grid. False when the size cannot be measured. */
bool grid_add_probe(struct survey *survey, int64_t bytes);

/* Samples the cells until they are narrow or the time is up. */
void rounds_sample(struct survey *survey);

/* One round of the cells whose prospect is wanted. False when sampling must end. */
bool rounds_take_one(struct survey *survey);

/* Take in a visit, and between rounds, move the sizes and work whose times are off target. */
void steering_note(struct survey *survey, const struct station *station, const struct visit *visit);
void steering_adjust(struct survey *survey);

/* Narrows down the sizes at which overlap starts or stops. */
void edges_refine(struct survey *survey);

#endif
