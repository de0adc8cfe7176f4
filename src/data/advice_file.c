#include "data/advice_file.h"

static const struct field variant_fields[] = {
    FIELD(variant, COUNT, index),
    FIELD(variant, TEXT, name),
    FIELD(variant, TEXT, action),
    FIELD(variant, TEXT, flags),
    FIELD(variant, TEXT, variables),
    FIELD(variant, COUNT, blocking),
    {0},
};

static const struct field remark_fields[] = {
    FIELD(remark, TEXT, key),
    FIELD(remark, TEXT, value),
    {0},
};

static const struct field launch_fields[] = {
    FIELD_AS("remedy", launch, COUNT, variant),
    FIELD(launch, COUNT, pass),
    FIELD(launch, TEXT, file),
    FIELD(launch, TEXT, failure),
    FIELD(launch, TEXT, state),
    FIELD_SINCE(2, launch, TEXT, stage),
    {0},
};

static const char *variant_fault(const void *document, const void *record)
{
    const struct advice_file *tried = document;
    const struct variant *variant = record;
    return variant->index == tried->variants.count - 1 ? NULL : "is out of order, or repeated";
}

static const char *launch_fault(const void *document, const void *record)
{
    const struct advice_file *tried = document;
    const struct launch *launch = record;
    if (launch->variant >= tried->variants.count || launch->pass >= ADVICE_PASSES_MAX)
        return "names an unknown remedy or pass";
    static const char *const stages[] = {
        "", STAGE_SCREEN, STAGE_CONFIRM, STAGE_PROFILE, STAGE_PROGRAM, NULL};
    return !text_equal(launch->state, "ended")    ? "lacks its 'ended'"
           : !text_matches(launch->stage, stages) ? "has an unknown stage"
                                                  : NULL;
}

static const struct record_type types[] = {
    RECORD_TYPE("remedy", advice_file, variants, variant, ADVICE_VARIANTS_MAX, variant_fault),
    RECORD_TYPE("remark", advice_file, remarks, remark, 4096, NULL),
    RECORD_TYPE("launch", advice_file, launches, launch,
                (int64_t)ADVICE_VARIANTS_MAX *ADVICE_PASSES_MAX, launch_fault),
    {0},
};

const struct record_format advice_file_format = {
    .name = "advice",
    .version = 2,
    .next_step = "Give a NAME_advice.dat as bench_nbc_advise wrote it.",
    .types = types,
};

bool advice_file_read(const char *path, struct advice_file *tried, struct error *error)
{
    *tried = (struct advice_file){0};
    return record_read(&advice_file_format, path, tried, &tried->pool, &(struct record_source){0},
                       error);
}

bool advice_file_is_program(const struct launch *launch)
{
    return text_equal(launch->stage, STAGE_PROFILE) || text_equal(launch->stage, STAGE_PROGRAM);
}

const char *advice_file_remark(const struct advice_file *tried, const char *key)
{
    LIST_EACH (remark, tried->remarks)
        if (text_equal(remark->key, key))
            return remark->value;
    return "";
}

void advice_file_release(struct advice_file *tried)
{
    record_release(&advice_file_format, tried, &tried->pool);
}
