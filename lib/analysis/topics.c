#include "analysis/topics.h"

#include "core/error.h"

static const struct {
    const char *name;
    void (*tell)(bcat__account *t);
} TOPICS[] = {
    {"answer", bcat__tell_answer},
    {"doubts", bcat__tell_doubts},
    {"data", bcat__tell_data},
    {"waits", bcat__tell_waits},
    {"effects", bcat__tell_effects},
    {"comparisons", bcat__tell_comparisons},
    {"checks", bcat__tell_checks},
    {"prediction", bcat__tell_prediction},
    {"validation", bcat__tell_validation},
    {"sampler", bcat__tell_sampler},
    {"parameters", bcat__tell_parameters},
    {"methods", bcat__tell_methods},
};

bcat_status bcat_analysis_account(bcat_analysis *analysis, const char *topic, bcat_table **out,
                                  bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(analysis);
    BCAT_REQUIRE(topic);
    size_t index = 0;
    while (strcmp(topic, TOPICS[index].name) != 0)
        if (++index == sizeof TOPICS / sizeof *TOPICS)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "an account has no topic \"%.60s\"", topic);
    BCAT_TRY(bcat__analysis_start(analysis, err));
    bcat__account t = {.a = analysis,
                       .result = bcat__result_new(
                           "$kind,$text,$cell_1,$cell_2,$cell_3,$cell_4,$cell_5,$cell_6,$cell_7")};
    TOPICS[index].tell(&t);
    if (t.arena.failed)
        (void)bcat__out_of_memory(&t.error);
    bcat__arena_release(&t.arena);
    if (err && t.error.status != BCAT_OK)
        *err = t.error;
    return bcat__result_end(t.error.status, t.result, out, err);
}
