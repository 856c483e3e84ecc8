/* The parsers that need a square table, for sentences whose table fits local memory. */
#define TABLE __local
#define TABLE_FENCE CLK_LOCAL_MEM_FENCE
#define TABLE_NUMBER(team, teams) min((team).number, (teams)-1)

#include "kernels/parse/planar.h"
#include "kernels/parse/tmfg.h"
