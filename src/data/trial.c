#include "data/trial.h"

static const struct field remedy_fields[] = {
    FIELD(remedy, COUNT, index),
    FIELD(remedy, TEXT, name),
    FIELD(remedy, TEXT, action),
    FIELD(remedy, TEXT, flags),
    FIELD(remedy, TEXT, variables),
    FIELD(remedy, COUNT, blocking),
    {0},
};

static const struct field launch_fields[] = {
    FIELD(launch, COUNT, remedy), FIELD(launch, COUNT, pass), FIELD(launch, TEXT, file),
    FIELD(launch, TEXT, failure), FIELD(launch, TEXT, state), {0},
};

static const char *remedy_fault(const void *document, const void *record)
{
    const struct trial *trial = document;
    const struct remedy *remedy = record;
    return remedy->index == trial->remedies.count - 1 ? NULL : "is out of order, or repeated";
}

static const char *launch_fault(const void *document, const void *record)
{
    const struct trial *trial = document;
    const struct launch *launch = record;
    if (launch->remedy >= trial->remedies.count || launch->pass >= TRIAL_PASSES_MAX)
        return "names an unknown remedy or pass";
    return text_equal(launch->state, "ended") ? NULL : "does not end in 'ended'";
}

static const struct record_type types[] = {
    RECORD_TYPE(trial, remedies, remedy, TRIAL_REMEDIES_MAX, remedy_fault),
    RECORD_TYPE(trial, launches, launch, (int64_t)TRIAL_REMEDIES_MAX *TRIAL_PASSES_MAX,
                launch_fault),
    {0},
};

const struct record_format trial_format = {
    .name = "advice",
    .version = 1,
    .remedy = "Give a NAME_advice.dat as bench_nbc_advise wrote it.",
    .types = types,
};

bool trial_read(const char *path, struct trial *trial, struct error *error)
{
    *trial = (struct trial){0};
    return record_read(&trial_format, path, trial, &trial->pool, &(struct record_source){0}, error);
}

void trial_release(struct trial *trial)
{
    record_release(&trial_format, trial, &trial->pool);
}
