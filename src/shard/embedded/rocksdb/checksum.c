/* Debian's RocksDB computes its log's CRC32C without the processor's help, which takes an eighth of
 * a large write. The linker sends its calls of rocksdb::crc32c::Extend here. */
#include <isa-l/crc.h>
#include <limits.h>

#include "base/bytes.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's --wrap chooses the name. */
uint32_t __wrap__ZN7rocksdb6crc32c6ExtendEjPKcm(uint32_t crc, unsigned char *data, size_t size)
{
    for (size_t piece; size > 0; data += piece, size -= piece) {
        piece = LEAST(size, (size_t)INT_MAX);
        crc = ~crc32_iscsi(data, (int)piece, ~crc);
    }
    return crc;
}
