#include <criterion/criterion.h>

#include "daemon/methods/table.h"
#include "daemon/server/host_methods.h"

static bool lane_suits(Lane lane, MethodKind kind)
{
    switch (lane) {
    case LANE_LOOP:
        return kind == METHOD_INSTANT;
    case LANE_DISK:
        return kind == METHOD_QUERY || kind == METHOD_CHANGE;
    case LANE_CHANGE:
        return kind == METHOD_CHANGE;
    case LANE_JOB:
        return kind == METHOD_JOB;
    default:
        return kind == METHOD_QUERY;
    }
}

Test(method_table, every_method_has_a_row_on_a_lane_of_its_kind)
{
    const Method *method = NULL;
    for (size_t i = 0; (method = method_at(i)); i++) {
        const Handler *row = handler_of(method, host_handlers);
        cr_assert_not_null(row, "%s", method->name);
        cr_expect(lane_suits(row->lane, method->kind), "%s", method->name);
    }
}
