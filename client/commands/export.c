/* `lgctl export`, and the table of its formats. */
#include <string.h>

#include "client/commands/sources.h"
#include "client/output/export/formats.h"
#include "client/output/export/lexicon.h"

#define FORMAT_NAMES                                                                        \
    "lg|brown|mkcls|glove|vectors|word2vec|mtx|atomese|pairs|sections|shard|section-shard|" \
    "grammar|text"

/* clang-format off */
static const Format formats[] = {
    {.name = "lg", .unit = "disjuncts", .write = write_link_grammar, .of_classes = true,
     .tables = "symbol_names sections senses " LEXICON_TABLES,
     .is_directory = true,
     .files = {"4.0.dict", "4.0.affix", "4.0.regex", "left-out.tsv", "4.0.knowledge",
               "4.0.constituent-knowledge"}},
    {.name = "brown", .unit = "words", .write = write_brown,
     .tables = "class_paths " LEXICON_TABLES},
    {.name = "mkcls", .unit = "words", .write = write_mkcls,
     .tables = LEXICON_TABLES},
    {.name = "glove", .unit = "pairs", .write = write_glove,
     .tables = "symbol_names symbol_counts pairs",
     .is_directory = true, .is_binary = true, .files = {"cooccurrence.bin", "vocab.txt"}},
    {.name = "vectors", .unit = "vectors", .write = write_dense_vectors,
     .tables = "word_names dense_vectors", .usual_min_count = 5},
    {.name = "word2vec", .unit = "vectors", .write = write_word2vec,
     .tables = "symbol_names symbol_counts vector_columns vectors"},
    {.name = "mtx", .unit = "pairs", .write = write_matrix_market,
     .tables = "symbol_names pairs", .files = {"", ".rows", ".columns"}},
    {.name = "atomese", .unit = "sections", .write = write_atomese,
     .tables = "symbol_names sections", .class_tables = LEXICON_TABLES},
    {.name = "pairs", .unit = "pairs", .write = write_pairs,
     .tables = "symbol_names left_totals right_totals pairs"},
    {.name = "sections", .unit = "sections", .write = write_sections,
     .tables = "symbol_names sections"},
    {.name = "grammar", .unit = "bytes", .write = write_grammar, .tables = "grammar",
     .is_binary = true},
    {.name = "shard", .unit = "bytes", .write = write_shard, .tables = "shard", .is_binary = true},
    {.name = "section-shard", .unit = "bytes", .write = write_section_shard,
     .tables = "section_shard", .is_binary = true},
    {0},
};
/* clang-format on */

static bool run_export(Invocation *invocation)
{
    const char *name = field_string(invocation->options, "format");
    if (strcmp(name, "text") == 0)
        return export_text(invocation, field_string(invocation->options, "path"));
    for (const Format *format = formats; format->name; format++)
        if (strcmp(format->name, name) == 0)
            return export_run(invocation, format, field_string(invocation->options, "path"));
    return error_set(&invocation->error, ERROR_USAGE, "there is no format \"%s\"", name);
}

/* clang-format off */
const Command export_commands[] = {
    {.name = "export",
     .usage = "FORMAT PATH",
     .summary = "Write the model in a format that another tool reads",
     .method = "export_open",
     .positional = "format path",
     .hidden = "tables",
     .flags = FIELDS(
         {.name = "format", .type = FIELD_STRING, .required = true, .choices = FORMAT_NAMES,
          .summary = "what to write; for word embeddings take vectors, since word2vec has only "
                     "sparse connector vectors"},
         {.name = "path", .type = FIELD_STRING, .required = true,
          .summary = "a file, or - for standard output; for lg and glove, a directory"},
         {.name = "source", .type = FIELD_STRING,
          .summary = "text: only this source, or the files of this directory"},
         {.name = "folded", .type = FIELD_BOOL,
          .summary = "brown, mkcls: a line for each case-folded word, not for each spelling"},
         {.name = "min_word_count", .type = FIELD_INTEGER, .minimum = 1, .maximum = 1e15,
          .summary = "glove: leave out rarer words, as GloVe's -min-count does; --min-count is "
                     "for pairs"},
         {.name = "ctv", .type = FIELD_BOOL,
          .summary = "atomese: write counts as (ctv 1 0 N), for an AtomSpace before October 2025"},
         {.name = "max_disjuncts", .type = FIELD_INTEGER, .fallback = "20000", .minimum = 0,
          .maximum = 2147483647, .summary = "lg: keep this many of the commonest; 0 keeps all"},
         {.name = "link_types", .type = FIELD_STRING, .fallback = "auto",
          .choices = "auto|both|right|left",
          .summary = "lg: which ends' classes a link's type names; both is the strictest"},
         {.name = "split_marks", .type = FIELD_BOOL,
          .summary = "lg: let link-parser take punctuation off words, for untokenized text"}),
     .run = run_export},
    {0},
};
/* clang-format on */
