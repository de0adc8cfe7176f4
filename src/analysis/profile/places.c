#include "analysis/profile/places.h"

#include <inttypes.h>
#include <string.h>

/* Longer arguments of a template are dropped. */
enum { ARGUMENTS_MAX = 24 };

/* Goes through a path's frames, from the innermost. */
#define EACH_FRAME(at, path) \
    for (int64_t(at) = (path), depth = 0; (at) != NONE && depth < PROFILE_PATH_MAX; \
         (at) = profile->frames.at[at].caller, depth++)

/* Past the bracket that closes the one at `at`, or the end. */
static const char *past_brackets(const char *at)
{
    const char open = *at, close = open == '<' ? '>' : ')';
    for (int depth = 0; *at;) {
        depth += (*at == open) - (*at == close);
        at++;
        if (depth == 0)
            break;
    }
    return at;
}

static const char *shorten_cplusplus(struct pool *pool, const char *at)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *name = text_format(pool, "%s", at), *end = name;
    while (*at && !text_starts(at, " [clone")) {
        const char *next = at + 1, *kept = at;
        if (text_starts(at, "operator")) {
            next = at + strlen("operator");
            next += text_starts(next, "()") ? 2 : strspn(next, "<>=!+-*/[]&|^%~, ");
        } else if (*at == '(') {
            kept = NULL;
            next = text_starts(at, anonymous) ? at + strlen(anonymous) : past_brackets(at);
            next += text_starts(next, " const") ? strlen(" const") : 0;
        } else if (*at == '<' && (next = past_brackets(at)) - at > ARGUMENTS_MAX) {
            kept = NULL;
            end = mempcpy(end, "<...>", strlen("<...>"));
        } else if (*at == ' ') { /* what came before was the type of the result */
            kept = NULL;
            end = name;
        }
        end = kept ? mempcpy(end, kept, (size_t)(next - kept)) : end;
        at = next;
    }
    *end = '\0';
    return name;
}

const char *places_function(struct pool *pool, const struct frame *frame)
{
    static const char *const fortran[] = {"*.f", "*.f[0-9][0-9]", "*.for", "*.ftn", "*.fpp", NULL};
    const char *name = frame->function;
    if (strchr(name, '(') || strstr(name, "::") || strchr(name + (*name != 0), '<'))
        return shorten_cplusplus(pool, name);
    /* A compiler marks its copies of a function, as in solve.constprop.0. */
    int length = (int)strcspn(name, ".");
    const char *member = strstr(name, "_MOD_");
    if (text_starts(name, "__") && member && member >= name + 2)
        return text_format(pool, "%.*s::%.*s", (int)(member - name - 2), name + 2,
                           (int)strcspn(member + 5, "."), member + 5);
    if (text_starts(name, "MAIN__"))
        return "the main program";
    if (!length || !text_matches(frame->file, fortran))
        return text_format(pool, "%.*s", length, name);
    length -= name[length - 1] == '_';
    member = strstr(name, "_mp_"); /* Intel's */
    return member && member + 4 < name + length
               ? text_format(pool, "%.*s::%.*s", (int)(member - name), name,
                             (int)(name + length - member - 4), member + 4)
               : text_format(pool, "%.*s", length, name);
}

const char *places_name(struct pool *pool, const struct profile *profile, int64_t frame)
{
    const struct frame *at = &profile->frames.at[frame];
    const char *function = places_function(pool, at);
    if (at->line != NONE)
        return text_format(pool, "%s:%" PRId64 "%s%s", basename(at->file), at->line,
                           *function ? " in " : "", function);
    return *function ? function
                     : text_format(pool, "%s+0x%" PRIx64,
                                   basename(profile->modules.at[at->module].path), at->offset);
}

const char *places_path(struct pool *pool, const struct profile *profile, int64_t path)
{
    struct pool parts = {0};
    const char *text = "";
    EACH_FRAME(at, path)
    text = text_join(&parts, text, " < ", places_name(&parts, profile, at));
    text = text_format(pool, "%s", text);
    text_release(&parts);
    return text;
}

/* The higher, the more it tells a user. A system's header is no code of theirs, even when inlined.
 */
static int worth(const struct profile *profile, int64_t frame)
{
    static const char *const headers[] = {"/usr/include/*", "/usr/lib/*", "*/include/c++/*", NULL};
    const struct frame *at = &profile->frames.at[frame];
    bool own = profile->modules.at[at->module].own && !text_matches(at->file, headers),
         named = *at->function || at->line != NONE;
    return own && at->line != NONE ? 3 : own && named ? 2 : own || named;
}

int64_t places_own_frame(const struct profile *profile, int64_t path)
{
    int64_t best = path;
    EACH_FRAME(at, path)
    best = worth(profile, at) > worth(profile, best) ? at : best;
    return best;
}

/* The library's function that the user's code called, and the last named one that this led to. */
static const char *way_in(struct pool *pool, const struct profile *profile, int64_t path,
                          int64_t own)
{
    const char *first = NULL, *last = NULL;
    EACH_FRAME(at, path)
    {
        if (at == own)
            break;
        if (*profile->frames.at[at].function)
            first = places_function(pool, &profile->frames.at[at]);
        last = last ?: first;
    }
    return !first                    ? ""
           : text_equal(first, last) ? text_format(pool, " (through %s)", first)
                                     : text_format(pool, " (through %s to %s)", first, last);
}

const char *places_describe(struct pool *pool, const struct profile *profile, int64_t path,
                            bool with_caller)
{
    int64_t own = places_own_frame(profile, path), caller = NONE;
    if (own == NONE)
        return "an unknown place";
    const struct frame *frames = profile->frames.at;
    EACH_FRAME(at, frames[own].caller)
    if (caller == NONE && (with_caller ? worth(profile, at) >= worth(profile, own)
                                       : frames[at].module != frames[own].module &&
                                             frames[at].offset && worth(profile, at) == 3))
        caller = at;
    return text_format(
        pool, "%s%s%s%s", places_name(pool, profile, own), caller == NONE ? "" : ", from ",
        caller == NONE ? "" : places_name(pool, profile, caller), way_in(pool, profile, path, own));
}
