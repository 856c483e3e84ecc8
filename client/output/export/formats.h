/* The formats' writers. README.md gives each one's layout. */
#pragma once

#include "client/output/export/export.h"

void write_link_grammar(Export *export);
void write_brown(Export *export);
void write_mkcls(Export *export);
void write_glove(Export *export);
void write_matrix_market(Export *export);
void write_pairs(Export *export);
void write_sections(Export *export);
void write_atomese(Export *export);
void write_dense_vectors(Export *export);
void write_word2vec(Export *export);
void write_grammar(Export *export);
void write_shard(Export *export);
void write_section_shard(Export *export);
