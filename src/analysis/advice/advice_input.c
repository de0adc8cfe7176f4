#include "analysis/advice/advice_input.h"

#include "analysis/profile/load.h"
#include "analysis/run/results_build.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>

const char *advice_input_path(struct advice_input *input, const struct launch *launch)
{
    return text_format(&input->tried.pool, "%s/%s", input->folder, launch->file);
}

/* A run that ended early would look like a gain. */
static bool read_time(const struct advice_input *input, const char *path, struct program_time *time,
                      struct error *error)
{
    struct profile profile;
    bool ok = load_profile(&path, 1, &profile, error);
    const struct profile_total *total = profile.totals.at, *first = input->first.profile.totals.at;
    if (ok && !text_equal(total->state, first->state) && text_equal(first->state, PROFILE_COMPLETE))
        ok = error_set(error, "%s is incomplete: the program ended before MPI_Finalize.", path);
    else if (ok && total->run_ns == 0)
        ok = error_set(error, "%s is empty: the program ended before the window began.", path);
    if (ok) {
        *time = (struct program_time){(double)total->run_ns / (double)total->ranks / 1e9, 0};
        LIST_EACH (rank, profile.ranks)
            time->waiting_s += (double)rank->exposed_ns / (double)total->ranks / 1e9;
    }
    profile_release(&profile);
    return ok;
}

bool advice_input_read_next(struct advice_input *input, struct error *error)
{
    const struct launch *launch = &input->tried.launches.at[input->runs.count];
    const char *path = advice_input_path(input, launch);
    struct run *run = LIST_ADD(input->runs);
    struct results *results = LIST_ADD(input->results);
    struct program_time *time = LIST_ADD(input->times);
    *time = (struct program_time){NAN, NAN};
    if (input->runs.count == 1 && advice_file_has_program(&input->tried))
        return profile_results_read(&path, 1, &input->first, error);
    if (*launch->failure)
        return true;
    if (advice_file_is_program(launch))
        return advice_file_has_program(&input->tried) ? read_time(input, path, time, error) : true;
    if (!run_read(path, run, error)) {
        run_release(run);
        *run = (struct run){0};
        return false;
    }
    results_build(run, 1, results);
    return true;
}

void advice_input_drop_last(struct advice_input *input)
{
    results_release(&input->results.at[--input->results.count]);
    run_release(&input->runs.at[--input->runs.count]);
    input->times.count--;
    if (--input->tried.launches.count == 0) {
        profile_results_release(&input->first);
        input->first = (struct profile_results){0};
    }
}

bool advice_input_read(const char *path, struct advice_input *input, struct error *error)
{
    *input = (struct advice_input){0};
    struct advice_file *tried = &input->tried;
    if (!advice_file_read(path, tried, error))
        return false;
    input->folder = dirname(text_format(&tried->pool, "%s", path));
    bool any = false;
    LIST_EACH (launch, tried->launches) {
        if (advice_input_read_next(input, error))
            any |= !*launch->failure;
        else if (!any && advice_file_has_program(tried))
            return false;
        else
            *LIST_ADD(input->left_out.list) = text_keep(&tried->pool, error->message);
    }
    return any || input->left_out.list.count == 0;
}

void advice_input_release(struct advice_input *input)
{
    LIST_EACH (results, input->results)
        results_release(results);
    LIST_EACH (run, input->runs)
        run_release(run);
    free(input->runs.at);
    free(input->results.at);
    free(input->times.at);
    free(input->left_out.list.at);
    profile_results_release(&input->first);
    advice_file_release(&input->tried);
}
