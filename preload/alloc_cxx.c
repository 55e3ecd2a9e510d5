/*
 * C++'s new and delete, under their mangled names. jemalloc and tcmalloc have their own, which
 * would bypass malloc. As the standard asks, all forms lead to the two basic ones.
 */
#include "interpose.h"

#include <stdlib.h>

#if __SIZEOF_LONG__ == 8

void *_Znwm(size_t size);
void _ZdlPv(void *block);

DECLARE_NEXT(_Znwm);
DECLARE_NEXT(_Znam);
DECLARE_NEXT(_ZdlPv);
DECLARE_NEXT(_ZdaPv);

/* operator new(size_t); the real one is left to deal with a failure. */
void *_Znwm(size_t size)
{
    void *block = interpose_meets_sanitizer() ? NULL : malloc(size ? size : 1);

    return block ? block : NEXT(_Znwm)(size);
}

/* operator new[](size_t) */
void *_Znam(size_t size)
{
    return (interpose_meets_sanitizer() ? NEXT(_Znam) : _Znwm)(size);
}

/* operator delete(void *) */
void _ZdlPv(void *block)
{
    (interpose_meets_sanitizer() ? NEXT(_ZdlPv) : free)(block);
}

/* operator delete[](void *) */
void _ZdaPv(void *block)
{
    (interpose_meets_sanitizer() ? NEXT(_ZdaPv) : _ZdlPv)(block);
}

/* operator delete(void *, size_t) */
void _ZdlPvm(void *block, size_t size)
{
    (void)size;
    _ZdlPv(block);
}

/* operator delete[](void *, size_t) */
void _ZdaPvm(void *block, size_t size)
{
    (void)size;
    _ZdaPv(block);
}

#endif
