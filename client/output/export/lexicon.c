/* Joins the tables of words, forms and classes. */
#include "client/output/export/lexicon.h"

GArray *lexicon_entries(Export *export, bool folded)
{
    Snapshot *snapshot = export->snapshot;
    size_t word_count = snapshot_table_size(snapshot, "word_classes") / sizeof(uint32_t);
    const uint32_t *classes = snapshot_rows(snapshot, "word_classes", word_count, sizeof *classes);
    GPtrArray *names = export_names(export, folded ? "word_names" : "form_names");
    const uint64_t *counts =
        folded ? snapshot_rows(snapshot, "word_counts", names->len, sizeof *counts) : NULL;
    const FormRow *forms =
        folded ? NULL : snapshot_rows(snapshot, "forms", names->len, sizeof *forms);

    GArray *entries = g_array_sized_new(false, false, sizeof(Entry), names->len);
    for (guint i = 0; i < names->len && snapshot_ok(snapshot); i++) {
        uint32_t word = folded ? i : (uint32_t)forms[i].word;
        Entry entry = {names->pdata[i], folded ? counts[i] : forms[i].count, word, classes[word],
                       folded ? 0 : forms[i].first_count};
        g_array_append_val(entries, entry);
    }
    return entries;
}
