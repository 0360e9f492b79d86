/* A counter that is split over several items, so that no one shard takes all of its writes.
 *
 * Each writer adds to votes#0 ... votes#7 at random. A reader asks for all eight and adds them up.
 *
 *   cc split_counter.c $(pkg-config --cflags --libs cleave libcurl) -o split_counter
 *   ./split_counter http://127.0.0.1:8000 1000
 *
 * It needs a table called "counters" whose key is the string "id", on a server with no --keys.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include <cleave/salt.h>
#include <curl/curl.h>

#define COUNTER "votes"

enum {
    PARTS = 8,
    KEY_SIZE = sizeof COUNTER + CLEAVE_SALT_SIZE_MAX,
    TEXT_SIZE = 1024
};

/* Returns the reply, which lasts until the next call. Exits if the call fails. */
static const char *call(CURL *curl, const char *operation, const char *body)
{
    static char reply[TEXT_SIZE];
    char target[TEXT_SIZE];
    snprintf(target, sizeof target, "X-Amz-Target: DynamoDB_20120810.%s", operation);
    struct curl_slist *headers = curl_slist_append(NULL, target);
    headers = curl_slist_append(headers, "Content-Type: application/x-amz-json-1.0");
    FILE *into = fmemopen(reply, sizeof reply, "w");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, into);
    CURLcode code = curl_easy_perform(curl);
    fclose(into);
    curl_slist_free_all(headers);

    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (code != CURLE_OK || status != 200) {
        fprintf(stderr, "%s: %s\n", operation, code != CURLE_OK ? curl_easy_strerror(code) : reply);
        exit(1);
    }
    return reply;
}

static void add_one(CURL *curl, uint64_t *generator)
{
    char room[KEY_SIZE], body[TEXT_SIZE];
    uint32_t suffix = cleave_salt_random(generator, PARTS);
    struct cleave_bytes key = cleave_salt_key(cleave_text(COUNTER), suffix, room);
    snprintf(body, sizeof body,
             "{\"TableName\": \"counters\", \"Key\": {\"id\": {\"S\": \"%.*s\"}},"
             " \"UpdateExpression\": \"ADD n :one\","
             " \"ExpressionAttributeValues\": {\":one\": {\"N\": \"1\"}}}",
             (int)key.size, key.data);
    call(curl, "UpdateItem", body);
}

static long read_total(CURL *curl)
{
    char room[PARTS * KEY_SIZE], body[TEXT_SIZE];
    struct cleave_bytes keys[PARTS];
    size_t count = cleave_salt_read_keys(cleave_text(COUNTER), PARTS, NULL, room, keys);
    long total = 0;
    for (size_t i = 0; i < count; i++) {
        snprintf(body, sizeof body,
                 "{\"TableName\": \"counters\", \"Key\": {\"id\": {\"S\": \"%.*s\"}},"
                 " \"ConsistentRead\": true}",
                 (int)keys[i].size, keys[i].data);
        /* The item has one number, so this needs no JSON parser. */
        const char *number = strstr(call(curl, "GetItem", body), "\"N\":\"");
        long part = number ? strtol(number + strlen("\"N\":\""), NULL, 10) : 0;
        printf("%.*s\t%ld\n", (int)keys[i].size, keys[i].data, part);
        total += part;
    }
    return total;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: split_counter ENDPOINT VOTES\n", stderr);
        return 2;
    }
    uint64_t generator;
    CURL *curl = curl_easy_init();
    if (!curl || getentropy(&generator, sizeof generator) != 0)
        return 1;
    curl_easy_setopt(curl, CURLOPT_URL, argv[1]);
    for (long votes = strtol(argv[2], NULL, 10); votes > 0; votes--)
        add_one(curl, &generator);
    printf("total\t%ld\n", read_total(curl));
    curl_easy_cleanup(curl);
    return 0;
}
