// Pulls the jungle demo's music for one set of speakers after another.
#include "check.h"

enum { FRAMES = 12000 };

// A bit for each channel that sounds in the next quarter of a second. Nothing may be written past that.
static unsigned sounding(dsg_engine *engine, int channels) {
    static float samples[8 * FRAMES + 1];
    unsigned bits = 0;
    samples[channels * FRAMES] = 7;
    OK(dsg_render(engine, samples, FRAMES));
    CHECK(samples[channels * FRAMES] == 7);
    for (int i = channels * FRAMES / 2; i < channels * FRAMES; i++)
        if (samples[i] != 0) bits |= 1u << (i % channels);
    return bits;
}

void test_speakers(const char *bank) {
    dsg_engine *engine;
    uint32_t speakers;
    float mono[3] = {7, 7, 7};
    dsg_config config = DSG_INIT(dsg_config);
    config.speakers = 99;
    CHECK(dsg_engine_create(&config, &engine) == DSG_ERROR_ARGUMENT);
    config.speakers = DSG_SPEAKERS_5_1;
    OK(dsg_engine_create(&config, &engine));
    OK(dsg_load(engine, bank, NULL));
    OK(dsg_set_bus(engine, "music", DSG_BUS_REVERB, 0.5f, 0, DSG_DEFAULT_TIME));
    OK(dsg_start(engine, "main"));
    // The music is in front, and its reverb all round.
    CHECK(sounding(engine, 6) == 0x33);

    CHECK(dsg_set_speakers(engine, 99) == DSG_ERROR_ARGUMENT && dsg_get_speakers(engine, NULL) == DSG_ERROR_ARGUMENT);
    OK(dsg_set_speakers(engine, DSG_SPEAKERS_HEADPHONES));
    OK(dsg_get_speakers(engine, &speakers));
    CHECK(speakers == DSG_SPEAKERS_HEADPHONES && sounding(engine, 6) == 0x3);
    OK(dsg_set_speakers(engine, DSG_SPEAKERS_7_1));
    OK(dsg_set_output_speakers(engine, DSG_SPEAKERS_7_1));
    CHECK(sounding(engine, 8) == 0xf3);
    OK(dsg_set_output_speakers(engine, DSG_SPEAKERS_MONO));
    CHECK(sounding(engine, 1) == 0x1);

    OK(dsg_engine_destroy(engine));
    CHECK(dsg_render(engine, mono, 2) == DSG_ERROR_HANDLE && mono[1] == 0 && mono[2] == 7);
}
