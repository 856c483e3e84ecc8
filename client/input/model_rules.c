#include "client/input/model_rules.h"

#include <inttypes.h>

#include "client/output/terminal.h"

bool model_rules_set(Invocation *invocation)
{
    static const Field fields[] = {TEXT_RULES_FIELDS, {0}};
    g_autoptr(Packer) params = packer_new();
    bool any = false;
    for (const Field *field = fields; field->name; field++) {
        const Value *value = value_field(invocation->options, field->name);
        if (value)
            pack_object(params, field->name, value);
        any = any || value;
    }
    g_autoptr(Message) result = any ? invocation_call(invocation, "create", params) : NULL;
    return !any || result;
}

void warn_of_cut_sentences(const char *file, uint64_t count)
{
    if (count > 0)
        terminal_warn("%s%s%" PRIu64
                      " %s too long to parse, and cut into pieces; if each line is a "
                      "sentence, give --document line or --tokenized",
                      file ? file : "", file ? ": " : "", count,
                      count == 1 ? "sentence was" : "sentences were");
}

void model_rules_clear(ModelRules *rules)
{
    g_clear_pointer(&rules->reply, message_free);
    g_clear_pointer(&rules->settings.abbreviations, g_hash_table_unref);
}

static void ask(ModelRules *rules)
{
    Error *error = &rules->invocation->error;
    if (error->code == ERROR_NONE) {
        rules->reply = invocation_call(rules->invocation, "abbreviations", NULL);
        if (error->code == ERROR_UNKNOWN_NAME) /* release 1.0.0 has no such method, or settings */
            *error = (Error){0};
    }
    const Value *reply = rules->reply ? message_root(rules->reply) : NULL;
    const Value *words = value_field(reply, "abbreviations");
    const char *letters = field_string(reply, "letters");
    rules->settings = (ProseSettings){
        .has_language = value_field(reply, "language") != NULL,
        .letters = letters ? letters : "",
        .abbreviations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 0; i < value_length(words); i++)
        prose_add_words(rules->settings.abbreviations, value_string(value_item(words, i)),
                        ABBREVIATION_TITLE);
}

bool model_rules_sentence_starts(ModelRules *rules, const char *text, size_t size, size_t position)
{
    /* Settings only ever take certain starts away. */
    if (!prose_sentence_starts(NULL, text, size, position))
        return false;
    if (!rules->invocation)
        return true;
    if (!rules->settings.abbreviations)
        ask(rules);
    return prose_sentence_starts(&rules->settings, text, size, position);
}
