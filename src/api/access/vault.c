#include "api/access/vault.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/size.h"

#define FILE_SIZE_MAX (4 * MIB)

/* The files' contents; no data for one that was not named. */
struct texts {
    struct arena arena;
    bytes_t keys;
    bytes_t certificate;
    bytes_t private_key;
};

struct vault {
    struct vault_files files;
    pthread_mutex_t mutex; /* guards the texts */
    struct texts texts;
    _Atomic uint64_t generation;
};

static enum status read_file(struct scope *scope, const char *path, struct arena *arena,
                             bytes_t *out)
{
    if (!path)
        return ST_OK;
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(scope, ST_INVALID, "cannot read %s: %s", path, strerror(errno));
    struct buffer text = {.arena = arena};
    while (!feof(file) && !ferror(file) && text.size <= FILE_SIZE_MAX)
        text.size += fread(buffer_reserve(&text, BUFSIZ), 1, BUFSIZ, file);
    int error = ferror(file) ? errno : text.size > FILE_SIZE_MAX ? EFBIG : 0;
    fclose(file);
    *out = buffer_bytes(&text);
    return error ? fail(scope, ST_INVALID, "cannot read %s: %s", path, strerror(error)) : ST_OK;
}

static gnutls_datum_t datum_of(bytes_t text)
{
    return (gnutls_datum_t){(unsigned char *)text.data, (unsigned)text.size};
}

static enum status keyring_fill(struct keyring *keyring, const struct vault_files *files,
                                const struct texts *texts)
{
    struct scope *scope = &keyring->scope;
    if (files->keys &&
        keys_parse(scope, arena_copy(&scope->arena, texts->keys), &keyring->keys) != ST_OK)
        return fail(scope, ST_INVALID, "%s: %s", files->keys, scope->error);
    if (!files->certificate)
        return ST_OK;
    gnutls_datum_t certificate = datum_of(texts->certificate), key = datum_of(texts->private_key);
    int result = gnutls_certificate_allocate_credentials(&keyring->tls);
    if (result == GNUTLS_E_SUCCESS)
        result = gnutls_certificate_set_x509_key_mem(keyring->tls, &certificate, &key,
                                                     GNUTLS_X509_FMT_PEM);
    if (result < 0)
        return fail(scope, ST_INVALID, "%s and %s are not a PEM certificate and its plain key: %s",
                    files->certificate, files->private_key, gnutls_strerror(result));
    return ST_OK;
}

static struct keyring *keyring_new(void)
{
    return keyring_hold(must_calloc(1, sizeof(struct keyring)));
}

struct keyring *keyring_hold(struct keyring *keyring)
{
    keyring->holders++;
    return keyring;
}

void keyring_release(void *argument)
{
    struct keyring *keyring = argument;
    if (!keyring || --keyring->holders > 0)
        return;
    if (keyring->tls)
        gnutls_certificate_free_credentials(keyring->tls);
    arena_free(&keyring->scope.arena);
    free(keyring);
}

static enum status read_texts(struct scope *scope, const struct vault_files *files,
                              struct texts *out)
{
    TRY(read_file(scope, files->keys, &out->arena, &out->keys));
    TRY(read_file(scope, files->certificate, &out->arena, &out->certificate));
    TRY(read_file(scope, files->private_key, &out->arena, &out->private_key));
    struct keyring *trial = keyring_new();
    enum status status = keyring_fill(trial, files, out);
    if (status != ST_OK)
        scope_explain(scope, "%s", trial->scope.error);
    keyring_release(trial);
    return status;
}

enum status vault_reload(struct scope *scope, struct vault *vault)
{
    struct texts fresh = {0}, unused;
    enum status status = read_texts(scope, &vault->files, &fresh);
    unused = fresh;
    if (status == ST_OK) {
        pthread_mutex_lock(&vault->mutex);
        unused = vault->texts;
        vault->texts = fresh;
        vault->generation++;
        pthread_mutex_unlock(&vault->mutex);
    }
    arena_free(&unused.arena);
    return status;
}

static void vault_close(void *argument)
{
    struct vault *vault = argument;
    arena_free(&vault->texts.arena);
    pthread_mutex_destroy(&vault->mutex);
}

enum status vault_open(struct scope *scope, struct vault_files files, struct vault **out)
{
    struct vault *vault = *out = ARENA_NEW(&scope->arena, struct vault, 1);
    vault->files = files;
    pthread_mutex_init(&vault->mutex, NULL);
    arena_on_free(&scope->arena, vault_close, vault);
    return vault_reload(scope, vault);
}

void vault_refresh(struct vault *vault, struct keyring **held)
{
    if (*held && (*held)->generation == vault->generation)
        return;
    keyring_release(*held);
    struct keyring *keyring = *held = keyring_new();
    pthread_mutex_lock(&vault->mutex);
    keyring->generation = vault->generation;
    enum status status = keyring_fill(keyring, &vault->files, &vault->texts);
    pthread_mutex_unlock(&vault->mutex);
    assert(status == ST_OK);
}
