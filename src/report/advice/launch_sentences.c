#include "report/advice/launch_sentences.h"

#include <inttypes.h>

static bool is_contended(const struct results *results)
{
    LIST_EACH (cell, results->cells)
        if (cell->verdict == VERDICT_CONTENDED)
            return true;
    return false;
}

static void say_failures(struct advice_report *report, const struct variant *variant,
                         bool of_program)
{
    const struct advice_file *tried = &report->advice->input->tried;
    int64_t launched = 0, failed = 0;
    const struct launch *last = NULL;
    LIST_EACH (launch, tried->launches)
        if (launch->variant == variant->index && advice_file_is_program(launch) == of_program) {
            launched++;
            last = *launch->failure && ++failed ? launch : last;
        }
    if (!last)
        return;
    if (report->advice->has_program && !of_program && !last->wrong)
        FINDING(&report->findings, text_equal(last->stage, STAGE_LIBRARY) ? "warning" : "note",
                NONE, "failed", "bench_nbc failed under %s, so %s: %s", variant->label,
                text_equal(last->stage, STAGE_LIBRARY) ? "the library's settings are not known"
                                                       : "it predicts and checks nothing there",
                last->failure);
    else if (advice_file_blames(tried, variant->index) || failed == launched)
        FINDING(&report->findings, "warning", NONE, "failed",
                "%s failed in %" PRId64 " of %" PRId64 " launches: %s", variant->label, failed,
                launched, last->failure);
    else
        FINDING(&report->findings, "note", NONE, "repeated",
                "A launch of %s failed, and is left out. That did not repeat: %s", variant->label,
                last->failure);
}

static void say_contended(struct advice_report *report, const struct variant *variant)
{
    const struct advice_input *input = report->advice->input;
    int64_t launched = 0, contended = 0;
    LIST_EACH (launch, input->tried.launches)
        if (launch->variant == variant->index) {
            launched++;
            contended += is_contended(&input->results.at[launch - input->tried.launches.at]);
        }
    if (contended && contended == launched)
        FINDING(&report->findings, "note", NONE, "contended",
                "%s is ruled out: its workers lacked their cores.", variant->label);
    else if (contended)
        FINDING(&report->findings, "note", NONE, "contended",
                "%" PRId64 " of the %" PRId64 " launches of %s %s contended, and left out.",
                contended, launched, variant->label, contended == 1 ? "was" : "were");
}

static void say_unfinished(struct advice_report *report)
{
    struct findings *findings = &report->findings;
    const struct advice_file *tried = &report->advice->input->tried;
    const char *untried = "", *unsettled = "";
    LIST_EACH (variant, tried->variants)
        if (advice_is_untried(report->advice, variant))
            untried = text_join(&findings->pool, untried, ", ", variant->label);
    struct schedule schedule = advice_schedule(report->advice);
    struct next_launches next = schedule_next(&schedule);
    /* An earlier release searched in another way. */
    for (int64_t i = 0; i < next.count && tried->source.version > 2; i++)
        unsettled =
            text_join(&findings->pool, unsettled, ", ", tried->variants.at[next.variants[i]].label);
    if (*untried || *unsettled)
        FINDING(findings, "warning", NONE, *untried ? "untried" : "unfinished",
                "There was no time for %s%.600s. Go on with --resume, raise --time-limit, or "
                "choose with --only.",
                *untried                      ? ""
                : next.action == NEXT_COMBINE ? "these together: "
                                              : "more launches of ",
                *untried ? untried : unsettled);
}

void launch_sentences_add(struct advice_report *report)
{
    struct findings *findings = &report->findings;
    LIST_EACH (reason, report->advice->input->left_out.list)
        FINDING(findings, "warning", NONE, "left-out-file", "A launch was left out: %s", *reason);
    LIST_EACH (variant, report->advice->input->tried.variants) {
        say_failures(report, variant, true);
        say_failures(report, variant, false);
        if (!report->advice->has_program)
            say_contended(report, variant);
    }
    say_unfinished(report);
    LIST_EACH (fact, report->advice->input->tried.facts) {
        if (text_equal(fact->key, "unknown-variable"))
            FINDING(findings, "warning", NONE, fact->key,
                    "The library does not know %s, so that changes nothing. Check its spelling.",
                    fact->value);
        if (text_equal(fact->key, "foreign-variable"))
            FINDING(
                findings, "warning", NONE, fact->key,
                "The library does not know %s. It changes nothing, unless something else reads it.",
                fact->value);
    }
}
