/* The table of kernels, and the choice of an instruction set. */
#include "compute/kernel.h"

#include <string.h>

static const struct kernel *const kernels[] = {&kernel_gemm, &kernel_triad, &kernel_stencil};

enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT };

const struct kernel *kernel_at(size_t index)
{
    return index < sizeof kernels / sizeof kernels[0] ? kernels[index] : NULL;
}

const struct kernel *kernel_find(const char *name)
{
    for (size_t i = 0; kernel_at(i); i++)
        if (strcmp(kernel_at(i)->name, name) == 0)
            return kernel_at(i);
    return NULL;
}

int kernel_isa_best(void)
{
#ifdef __x86_64__
    /* These also ask whether the operating system saves the wide registers. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? ISA_AVX512 : ISA_AVX2;
#endif
    return ISA_BASELINE;
}

const char *kernel_isa_name(int isa)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return isa >= 0 && isa < ISA_COUNT ? names[isa] : "unknown";
}
