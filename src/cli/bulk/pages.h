/* pages.h - a table's items in key order, a page at a time, with the next always on its way. */
#pragma once

#include "cli/bulk/courier.h"
#include "cli/bulk/target.h"

struct pages {
    struct target *target;
    struct courier *courier;
    struct buffer items; /* the latest page's: each one's size (LEB128) and attributes */
    struct buffer next;  /* where the page after it starts; empty if it is the last */
};

/* `start` is empty, or an earlier page's `next`. */
void pages_open(struct pages *pages, struct remote *remote, struct target *target, bytes_t start);

/* Not after the last page. */
enum status pages_next(struct scope *scope, struct pages *pages);
