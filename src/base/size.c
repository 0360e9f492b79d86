#include "base/size.h"

#include <ctype.h>
#include <strings.h>

static const char units[] = {'K', 'M', 'G'};

static bool is_suffix(bytes_t text, const char *suffix)
{
    return text.size == strlen(suffix) && strncasecmp(text.data, suffix, text.size) == 0;
}

bool size_parse(bytes_t text, uint64_t max, uint64_t *out)
{
    size_t digits = 0;
    while (digits < text.size && isdigit((unsigned char)text.data[digits]))
        digits++;
    bytes_t suffix = bytes_skip(text, digits);
    const char *unit =
        suffix.size ? memchr(units, toupper((unsigned char)*suffix.data), sizeof units) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    suffix = bytes_skip(suffix, unit != NULL);
    if (suffix.size && !is_suffix(suffix, "B") && !is_suffix(suffix, "iB"))
        return false;
    if (!bytes_to_number((bytes_t){text.data, digits}, max >> shift, out))
        return false;
    *out <<= shift;
    return true;
}

const char *size_text(struct arena *arena, uint64_t size)
{
    if (size < KIB)
        return arena_printf(arena, "%u B", (unsigned)size);
    size_t unit = size < MIB ? 0 : size < GIB ? 1 : 2;
    return arena_printf(arena, "%.1f %ciB", (double)size / (double)(KIB << (10 * unit)),
                        units[unit]);
}
