/* vault.h - a router's keys and certificate, which can be replaced while it serves.
 *
 * The vault holds the files' text. Each loop makes its own keyring from that, so that checking a
 * signature takes no lock. Requests and connections keep the keyring that they began with.
 */
#pragma once

#include <gnutls/gnutls.h>

#include "api/access/keys.h"

/* Paths, or NULL. The last two go together. */
struct vault_files {
    const char *keys;
    const char *certificate;
    const char *private_key;
};

struct vault;

/* Belongs to one thread. */
struct keyring {
    struct keys keys;                     /* none if there is no keys file */
    gnutls_certificate_credentials_t tls; /* or NULL */

    struct scope scope;
    uint64_t generation;
    size_t holders;
};

/* Goes with the scope. */
enum status vault_open(struct scope *scope, struct vault_files files, struct vault **out);

/* Reads the files again. If any is not valid, the vault stays as it was. From any thread. */
enum status vault_reload(struct scope *scope, struct vault *vault);

/* Makes `*held`, which may be NULL, a keyring with what the vault now holds. */
void vault_refresh(struct vault *vault, struct keyring **held);

struct keyring *keyring_hold(struct keyring *keyring);

/* Takes a keyring or NULL, and suits arena_on_free. */
void keyring_release(void *argument);
