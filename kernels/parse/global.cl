/* The parsers that need a square table, for sentences whose table is too big for local memory. */
#define TABLE __global
#define TABLE_FENCE CLK_GLOBAL_MEM_FENCE
#define TABLE_NUMBER(team, teams) (get_group_id(0) * (teams) + min((team).number, (teams)-1))

#include "kernels/parse/planar.h"
#include "kernels/parse/tmfg.h"
