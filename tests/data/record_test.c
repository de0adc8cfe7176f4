#include "check.h"
#include "fixture.h"

#include <stdlib.h>
#include <unistd.h>

static char path[] = "/tmp/record_test_XXXXXX";

static void save(const struct run *run, const char *mode, struct record_cursor *cursor,
                 long *length)
{
    FILE *file = fopen(path, mode);
    record_write(&run_format, file, run, cursor);
    *length = ftell(file);
    fclose(file);
}

static void any_text_reads_back(void)
{
    static const char letters[] = "a \"\\#'=,\t\n\xc3\xa9\xff";
    struct random random = {2};
    struct run run, back;
    struct error error;
    fixture_start(&run);
    for (int i = 0; i < 500; i++) {
        char text[12] = "";
        for (int64_t at = random_below(&random, sizeof text) - 1; at >= 0; at--)
            text[at] = letters[random_below(&random, sizeof letters - 1)];
        run_add_fact(&run, "env", text, text);
    }
    save(&run, "w", &(struct record_cursor){0}, &(long){0});
    CHECK(run_read(path, &back, &error) && back.facts.count == 500);
    for (int64_t i = 0; i < back.facts.count; i++)
        CHECK_TEXT(back.facts.at[i].value, run.facts.at[i].value);
    run_release(&back);
    run_release(&run);
}

static void a_cut_at_any_byte_gives_the_last_whole_state(void)
{
    struct run run, back;
    struct error error;
    struct record_cursor cursor = {0};
    long ends[3];
    fixture_start(&run);
    save(&run, "w", &cursor, &ends[0]);
    for (int batch = 1; batch <= 2; batch++) {
        fixture_cell(&run, batch, 1e6, 1);
        *LIST_ADD(run.marks) = (struct mark){batch, batch == 2 ? "complete" : "running"};
        save(&run, "a", &cursor, &ends[batch]);
    }
    for (long length = ends[2]; length >= 0; length--) {
        CHECK(truncate(path, length) == 0);
        /* A mark that lacks only its line end still counts. */
        int64_t whole = (length + 1 >= ends[0]) + (length + 1 >= ends[1]) + (length + 1 >= ends[2]);
        bool read = run_read(path, &back, &error);
        CHECK(read == (whole > 0));
        CHECK(!read ||
              (back.visits.count == 12 * (whole - 1) && run_is_complete(&back) == (whole == 3)));
        run_release(&back);
    }
    run_release(&run);
}

int main(void)
{
    close(mkstemp(path));
    RUN(any_text_reads_back);
    RUN(a_cut_at_any_byte_gives_the_last_whole_state);
    unlink(path);
    return check_done();
}
