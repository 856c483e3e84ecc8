#include <criterion/criterion.h>
#include <string.h>

#include "proto/wire/counted.h"

Test(counted, only_one_is_singular)
{
    cr_assert(strcmp(counted(1, "class"), "1 class") == 0);
    cr_assert(strcmp(counted(0, "class"), "0 classes") == 0);
    cr_assert(strcmp(counted(2, "match"), "2 matches") == 0);
    cr_assert(strcmp(counted(UINT64_MAX, "rare pair"), "18446744073709551615 rare pairs") == 0);
}
