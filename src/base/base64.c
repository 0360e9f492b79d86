#include "base/base64.h"

#include <openssl/evp.h>

void base64_encode(struct buffer *out, bytes_t bytes)
{
    unsigned char *end = (unsigned char *)buffer_reserve(out, (bytes.size + 2) / 3 * 4 + 1);
    out->size += (size_t)EVP_EncodeBlock(end, (const unsigned char *)bytes.data, (int)bytes.size);
}

bool base64_decode(struct buffer *out, bytes_t text)
{
    if (text.size == 0)
        return true;
    if (text.size % 4)
        return false;
    size_t whole = text.size / 4 * 3;
    unsigned char *end = (unsigned char *)buffer_reserve(out, whole);
    /* OpenSSL trims white space, and reads "=" as zero bits wherever it stands. */
    size_t padding = text.data[text.size - 1] != '=' ? 0 : text.data[text.size - 2] != '=' ? 1 : 2;
    if (memchr(text.data, '=', text.size - padding) ||
        EVP_DecodeBlock(end, (const unsigned char *)text.data, (int)text.size) != (int)whole)
        return false;
    out->size += whole - padding;
    return true;
}
