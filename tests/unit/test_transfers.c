/* The bounds on exports, backups and uploads that wait for their clients. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "daemon/engine/transfers.h"

static const Client writer = {"one", false}, other_writer = {"two", false};
static const Client readers[] = {{"a", true}, {"b", true}, {"c", true}, {"d", true}};

/* Opens an export of ten bytes, if there is room. */
static bool open_export(Transfers *transfers, const Client *client, const char *name)
{
    Error error = {0};
    if (!transfers_make_room(transfers, client, &error)) {
        cr_assert_eq(error.code, ERROR_BUSY);
        return false;
    }
    GHashTable *tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(tables, "digits", g_bytes_new_static("0123456789", 10));
    transfers_add_tables(transfers, client, name, tables);
    return true;
}

static unsigned open_until_busy(Transfers *transfers, const Client *client)
{
    unsigned count = 0;
    while (open_export(transfers, client, client->name))
        count++;
    return count;
}

static bool can_read(Transfers *transfers, const char *name, const char *table)
{
    Error error = {0};
    g_autoptr(GBytes) bytes = transfers_table(transfers, name, table, &error);
    cr_assert_eq(error.code, bytes ? ERROR_NONE : ERROR_UNKNOWN_NAME);
    return bytes != NULL;
}

static Transfers *limited_to(Quota quota, int64_t idle_lifetime, int64_t crowded_lifetime)
{
    return transfers_new(
        &(TransferLimits){quota, quota, quota, quota, idle_lifetime, crowded_lifetime});
}

Test(transfers, no_client_takes_all_places_nor_do_the_read_only_ones_together)
{
    g_autoptr(Transfers) transfers = transfers_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        cr_assert_eq(open_until_busy(transfers, &readers[i]), i < 3 ? 4 : 0);
    cr_assert_eq(open_until_busy(transfers, &writer), 16);
    cr_assert_eq(open_until_busy(transfers, &other_writer), 4);
    cr_assert(transfers_end(transfers, "a"));
    cr_assert_eq(open_until_busy(transfers, &readers[3]), 1);
}

Test(transfers, memory_counts_as_places_do)
{
    g_autoptr(Transfers) transfers = limited_to((Quota){100, 15}, G_TIME_SPAN_DAY, G_TIME_SPAN_DAY);
    cr_assert_eq(open_until_busy(transfers, &writer), 2);
    cr_assert(can_read(transfers, "one", "digits"));
    cr_assert_not(can_read(transfers, "one", "letters"));
}

Test(transfers, the_longest_idle_makes_way)
{
    g_autoptr(Transfers) transfers = limited_to((Quota){2, 1000}, G_TIME_SPAN_DAY, 0);
    cr_assert(open_export(transfers, &writer, "first"));
    cr_assert(open_export(transfers, &writer, "second"));
    cr_assert(can_read(transfers, "first", "digits"));
    cr_assert(open_export(transfers, &writer, "third"));
    cr_assert(can_read(transfers, "first", "digits"));
    cr_assert_not(can_read(transfers, "second", "digits"));
}

Test(transfers, idle_ones_expire_but_an_upload_waits_for_its_job)
{
    g_autoptr(Transfers) transfers = limited_to((Quota){2, 1000}, 0, 0);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    cr_assert(open_export(transfers, &writer, "export"));
    transfers_add_file(transfers, &writer, path, true);
    transfers_expire(transfers, true);
    cr_assert_not(transfers_end(transfers, "export"));
    cr_assert(transfers_touch(transfers, path));
    transfers_expire(transfers, false);
    cr_assert_not(g_file_test(path, G_FILE_TEST_EXISTS));
}
