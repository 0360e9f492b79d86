#include "router/catalog/fingerprint.h"

#include "base/bytes.h"

uint64_t fingerprint_of(const struct cleave_hash *function)
{
    static _Thread_local struct memo {
        const struct cleave_hash *function;
        uint64_t fingerprint;
    } memos[16];
    struct memo *memo = memos;
    while (memo->function && memo->function != function && memo + 1 < memos + COUNT_OF(memos))
        memo++;
    if (memo->function != function)
        *memo = (struct memo){function, cleave_hash_fingerprint(function)};
    return memo->fingerprint;
}
