#include "profile/sites.h"

#include "base/random.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { ORIGINS = 4 * PROFILE_SITES_MAX, FRAMES_MAX = 64 };

/* A return address that a wrapper has seen, or found behind a binding. */
struct origin {
    void *address;
    const struct call *call;
    struct site_record *site; /* NULL in a binding */
    /* For a binding: how far above the wrapper's frame its own caller's address lies. A binding's
     * frames have a fixed size, so that later calls need not unwind the stack, which is slow. */
    ptrdiff_t slot;
};

static struct site_table table = {1, {{.call = "(past the limit)"}}};
static struct origin origins[ORIGINS];
static int origin_count;

struct site_table *sites_table(void)
{
    return &table;
}

/* Its entry, or the empty one that it would take. */
static struct origin *look_up(const struct call *call, void *address)
{
    size_t i = random_mix((uintptr_t)address ^ (uintptr_t)call << 16) % ORIGINS;
    while (origins[i].call && (origins[i].address != address || origins[i].call != call))
        i = (i + 1) % ORIGINS;
    return &origins[i];
}

static struct location locate(void *return_address)
{
    struct location location = {0};
    char *address = (char *)return_address - 1;
    Dl_info info;
    struct link_map *module;
    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return location;
    location.offset = (int64_t)((uintptr_t)address - module->l_addr);
    location.in_program = !*module->l_name;
    snprintf(location.symbol, sizeof location.symbol, "%s", info.dli_sname ? info.dli_sname : "");
    if (!location.in_program ||
        readlink("/proc/self/exe", location.module, sizeof location.module - 1) < 0)
        snprintf(location.module, sizeof location.module, "%s", module->l_name);
    return location;
}

static bool is_in_mpi(const struct location *location)
{
    static const char *const libraries[] = {"libmpi*", "libfmpi*", "mca_*", NULL};
    return !location->in_program && text_matches(basename(location->module), libraries);
}

/* The callers of a wrapper, innermost first. */
struct stack {
    void *first;
    int count;
    struct {
        void *address;
        void **end; /* of the frame that it called */
    } at[FRAMES_MAX];
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct stack *stack = data;
    void *address = (void *)_Unwind_GetIP(context); /* NOLINT(performance-no-int-to-ptr) */
    if (stack->count > 0 || address == stack->first) {
        stack->at[stack->count].address = address;
        stack->at[stack->count++].end =
            (void **)_Unwind_GetCFA(context); /* NOLINT(performance-no-int-to-ptr) */
    }
    return stack->count < FRAMES_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static struct site_record *add_site(const struct call *call, const struct stack *stack, int depth,
                                    struct location place)
{
    struct site_record *site = &table.at[table.count++];
    snprintf(site->call, sizeof site->call, "%s", call->name);
    site->kind = call->kind;
    site->place = place;
    while (!place.in_program && ++depth < stack->count)
        if ((place = locate(stack->at[depth].address)).in_program)
            site->caller = place;
    return site;
}

static void remember(struct origin origin)
{
    struct origin *entry = look_up(origin.call, origin.address);
    origin_count += !entry->call;
    *entry = origin;
}

static struct site_record *find_by_unwinding(const struct call *call, void *return_address,
                                             void **frame)
{
    struct stack stack = {.first = return_address, .at[0].address = return_address};
    _Unwind_Backtrace(add_frame, &stack);
    int depth = 0;
    struct location place = locate(return_address);
    while (is_in_mpi(&place) && depth + 1 < stack.count)
        place = locate(stack.at[++depth].address);
    void *address = stack.at[depth].address;
    if (depth > 0) {
        void **slot = stack.at[depth].end - 1;
        while (slot > frame && *slot != address)
            slot--;
        remember((struct origin){return_address, call, NULL, slot > frame ? slot - frame : 0});
    }
    struct site_record *site = look_up(call, address)->site;
    if (!site)
        remember((struct origin){address, call, site = add_site(call, &stack, depth, place), 0});
    return site;
}

struct site_record *sites_find(const struct call *call, void *return_address, void *frame)
{
    const struct origin *origin = look_up(call, return_address);
    if (origin->slot)
        origin = look_up(call, ((void **)frame)[origin->slot]);
    if (origin->site)
        return origin->site;
    bool full = table.count == PROFILE_SITES_MAX || origin_count > ORIGINS / 2;
    return full ? table.at : find_by_unwinding(call, return_address, frame);
}
