/* A model's text rules: which version of the splitter it is counted by, its language, and its
 * user's tokeniser settings. Rules never change once made, and are counted by reference, so any
 * thread may use them. */
#pragma once

#include "proto/prose.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

/* Counts add up only if all text is split alike, so a version's behaviour is fixed for good. */
enum { FIRST_RULES = 1, CURRENT_RULES = 2 };

typedef struct {
    /* What was chosen. No string is NULL, and each is in one canonical form. */
    unsigned version;
    char *language; /* an ISO 639 code */
    char *letters;
    char *abbreviations, *elision; /* words with a space between them */

    /* What follows from that. */
    ProseSettings prose;
    GHashTable *elided;      /* a set of the words that come off at an apostrophe, in lower case */
    GArray *letter_variants; /* LetterVariant */
    bool has_dotless_i;
} TextRules;

typedef struct {
    gunichar variant, usual;
} LetterVariant;

/* The rules of that version, with no language and no settings. They are never freed. */
const TextRules *text_rules_plain(unsigned version);

/* `base` with those of TEXT_RULES_FIELDS that `fields` has. Fails with ERROR_USAGE, or with
 * ERROR_CONFLICT if the base's version has no such settings. */
const TextRules *text_rules_with(const TextRules *base, const Value *fields, Error *error);

const TextRules *text_rules_ref(const TextRules *rules);
void text_rules_unref(const TextRules *rules);
typedef const TextRules HeldTextRules; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeldTextRules, text_rules_unref)

bool text_rules_equal(const TextRules *one, const TextRules *other);

/* The flags of `lgctl create` that give these rules, for a message. The caller frees it. */
char *text_rules_as_flags(const TextRules *rules);

/* Adds TEXT_RULES_FIELDS to the open map. */
void text_rules_describe(const TextRules *rules, Packer *packer);

/* The stored form, and its name among a store's settings. Unpacking checks everything, and fails
 * with ERROR_STORE, or with ERROR_VERSION for the rules of a later release. */
#define TEXT_RULES_SETTING "text_rules"
GBytes *text_rules_pack(const TextRules *rules);
const TextRules *text_rules_unpack(GBytes *packed, Error *error);
