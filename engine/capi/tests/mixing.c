// Puts an effect of the game's on the jungle demo, reads the loudness, and hears a hit in Unreal's coordinates.
#include "check.h"

enum { FRAMES = 24000 };

typedef struct {
    int calls, releases;
} Counts;

static uint32_t silence_the_right(void *user, float *planes, uint32_t channels, uint32_t frames) {
    ((Counts *)user)->calls++;
    CHECK(channels == 2);
    memset(planes + frames, 0, frames * sizeof *planes);
    return 0;
}

static void count_release(void *user) {
    ((Counts *)user)->releases++;
}

// The peak of each side in the second half of the next half second.
static void listen(dsg_engine *engine, float peaks[2]) {
    static float samples[2 * FRAMES];
    OK(dsg_render(engine, samples, FRAMES));
    peaks[0] = peaks[1] = 0;
    for (int i = FRAMES; i < 2 * FRAMES; i++)
        if (samples[i] > peaks[i % 2]) peaks[i % 2] = samples[i];
}

static void hear_a_scene(const char *bank) {
    static float samples[2 * FRAMES];
    const dsg_vector far_off = {90000, 0, 0}, beside = {90000, 100, 0}, ahead = {1, 0, 0}, above = {0, 0, 1};
    float powers[2][2] = {{0, 0}, {0, 0}};
    for (int is_occluded = 0; is_occluded < 2; is_occluded++) {
        dsg_engine *engine;
        dsg_config config = DSG_INIT(dsg_config);
        config.axes = DSG_AXES_LEFT_Z_UP;
        config.unit = 0.01f;
        config.dry = 1;
        OK(dsg_engine_create(&config, &engine));
        OK(dsg_load(engine, bank, NULL));
        CHECK(dsg_place_listener(engine, 256, &far_off, NULL, &ahead, &above, NULL) == DSG_ERROR_ARGUMENT);
        OK(dsg_place_listener(engine, 1, &far_off, NULL, &ahead, &above, NULL));
        OK(dsg_move_emitter(engine, "troll", &beside, NULL));
        OK(dsg_occlude(engine, "troll", (float)is_occluded));
        OK(dsg_play(engine, "hit", "troll", NULL));
        OK(dsg_render(engine, samples, FRAMES));
        for (int i = 0; i < 2 * FRAMES; i++) powers[is_occluded][i % 2] += samples[i] * samples[i];
        OK(dsg_engine_destroy(engine));
    }
    CHECK(powers[0][1] > 10 * powers[0][0] && powers[0][1] > 10 * powers[1][1] && powers[1][1] > 0);
}

void test_mixing(const char *bank) {
    float peaks[2];
    Counts counts = {0, 0};
    dsg_engine *engine;
    dsg_loudness loudness = DSG_INIT(dsg_loudness);
    OK(dsg_engine_create(NULL, &engine));
    OK(dsg_load(engine, bank, NULL));
    CHECK(dsg_set_bus_value(engine, "music", "bell.hz", 800, 0, DSG_DEFAULT_TIME) == DSG_ERROR_UNKNOWN_NAME);
    CHECK(dsg_insert_effect(engine, "master", NULL, 0, count_release, &counts) == DSG_ERROR_ARGUMENT);
    CHECK(dsg_insert_effect(engine, "master", silence_the_right, 1u << 20, count_release, &counts) == DSG_ERROR_ARGUMENT);
    CHECK(counts.releases == 2 && dsg_get_loudness(engine, &loudness) == DSG_EMPTY);

    OK(dsg_insert_effect(engine, "master", silence_the_right, 0, count_release, &counts));
    OK(dsg_measure_loudness(engine, 1));
    OK(dsg_start(engine, "main"));
    listen(engine, peaks);
    CHECK(peaks[0] > 0.001f && peaks[1] == 0 && counts.calls > 100 && counts.releases == 2);
    OK(dsg_get_loudness(engine, &loudness));
    CHECK(loudness.momentary > -60 && loudness.momentary < loudness.true_peak && loudness.true_peak < 0);

    OK(dsg_remove_effect(engine, "master"));
    listen(engine, peaks);
    CHECK(peaks[1] > 0.001f);
    OK(dsg_engine_destroy(engine));
    CHECK(counts.releases == 3);
    hear_a_scene(bank);
}
