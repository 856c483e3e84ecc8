/* Makes edits to a grammar, undoes them, and keeps them through learning. */
#pragma once

#include "daemon/learn/grammar.h"

/* Changes to one draft. They cost time in proportion to their number, plus one pass over the words,
 * and reach the draft together or not at all. A step that cannot be taken fails the task. */
typedef struct Editor Editor;

/* `classes` are the draft's, over at least the words that will be moved. */
Editor *editor_new(Task *task, const Vocabulary *vocabulary, Grammar *draft, Classes *classes);
void editor_free(Editor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Editor, editor_free)

/* By the name that it had before this editor, or was opened with. NO_ID if there is none. */
uint32_t editor_find_class(const Editor *editor, const char *name);
/* An empty class, which the links and the tree treat as they do the class of `word`. */
uint32_t editor_open_class(Editor *editor, const char *name, uint32_t word);

/* `word` is the one by which the user picked the class, or NO_ID. */
void editor_name(Editor *editor, uint32_t class_id, const char *name, uint32_t word);
void editor_move(Editor *editor, uint32_t word, uint32_t class_id);
/* `is_undone` has an item for each of the draft's edits. */
void editor_undo(Editor *editor, const bool *is_undone);

/* Puts the changes in the draft. Returns task_ok. */
bool editor_finish(Editor *editor);

/* For ClassRequest.is_pinned: the moved words, and one word of each named class, which so outlasts
 * the others. NULL if the grammar has no edits. The caller frees them. */
bool *grammar_pins(const Grammar *grammar, const Vocabulary *vocabulary);

/* Makes a draft's newly learned classes show its edits, whatever the recipe has made of the pins.
 * `before` is the grammar that it was learned from. Only the name of a class with no word left is
 * dropped. */
void grammar_keep_edits(Task *task, const Vocabulary *vocabulary, const Grammar *before,
                        Grammar *draft);
