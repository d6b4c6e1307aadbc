// Uses the library with no bank: PCM, one sound's controls, a feed, a tap, the listing and the log.
#include "check.h"

enum { RATE = 48000, FRAMES = 1280, BINS = 256 };

static float loudest_left(dsg_engine *engine) {
    float samples[2 * FRAMES], loudest = 0;
    OK(dsg_render(engine, samples, FRAMES));
    for (int frame = FRAMES / 2; frame < FRAMES; frame++)
        if (samples[2 * frame] > loudest) loudest = samples[2 * frame];
    return loudest;
}

static void count_sounds(void *user, const dsg_entry *entry) {
    *(int *)user += entry->kind == DSG_ENTRY_SOUND && strcmp(entry->name, "hum") == 0 && entry->seconds == 0.5;
}

static void count_errors(void *user, uint32_t level, const char *message) {
    *(int *)user += level == DSG_LOG_ERROR && strstr(message, "rpm") != NULL;
}

static void one_sound(dsg_engine *engine) {
    static int16_t half[RATE / 2];
    for (int frame = 0; frame < RATE / 2; frame++) half[frame] = 16384;
    dsg_import_options pcm = DSG_INIT(dsg_import_options);
    pcm.format = DSG_FORMAT_I16;
    pcm.rate = RATE;
    OK(dsg_load_sound(engine, "hum", half, sizeof half, &pcm));
    CHECK(dsg_load_sound(engine, "bad", half, sizeof half, NULL) == DSG_ERROR_FILE);
    CHECK(dsg_load_sequence(engine, "bad", half, sizeof half, NULL) == DSG_ERROR_FILE);

    int sounds = 0, errors = 0;
    OK(dsg_list(engine, NULL, count_sounds, &sounds));
    OK(dsg_set_log(engine, count_errors, &errors));
    dsg_play_options options = DSG_INIT(dsg_play_options);
    options.pan = -1;
    options.from = 0.25;
    options.repeat = DSG_REPEAT_LOOP;
    const dsg_local unknown = {"rpm", 10.5f};
    dsg_sound hum;
    OK(dsg_play_with(engine, "hum", &options, &unknown, 1, &hum));
    CHECK(loudest_left(engine) == 0.5f);
    OK(dsg_pump(engine));
    OK(dsg_set_log(engine, NULL, NULL));
    CHECK(sounds == 1 && errors == 1);

    dsg_sound_info info = DSG_INIT(dsg_sound_info);
    OK(dsg_sound_query(engine, hum, &info));
    CHECK(info.state == DSG_STATE_PLAYING && info.length == 0.5 && info.position > 0.276 && info.position < 0.277);
    OK(dsg_sound_control(engine, hum, DSG_SOUND_GAIN, -20, 0, DSG_DEFAULT_TIME));
    OK(dsg_sound_seek(engine, hum, 0.1));
    float quieter = loudest_left(engine);
    OK(dsg_sound_query(engine, hum, &info));
    CHECK(quieter > 0.0499f && quieter < 0.0501f && info.position > 0.126 && info.position < 0.127);
    OK(dsg_unload(engine, "hum"));
    CHECK(loudest_left(engine) == 0);
    OK(dsg_sound_query(engine, hum, &info));
    CHECK(info.state == DSG_STATE_ENDED);
}

static void feed_and_tap(dsg_engine *engine) {
    float samples[2 * FRAMES], bins[BINS];
    // A square wave of four frames is a sine at a quarter of the rate.
    for (int at = 0; at < 2 * FRAMES; at++) samples[at] = at & 4 ? 0.25f : -0.25f;
    dsg_import_options format = DSG_INIT(dsg_import_options);
    format.format = DSG_FORMAT_F32;
    format.rate = RATE;
    format.channels = 2;
    format.bus = "voice";
    dsg_feed *feed;
    dsg_tap *tap;
    uint32_t frames;
    OK(dsg_load_feed(engine, "chat", 2 * FRAMES, &format, &feed));
    OK(dsg_tap_create(engine, "voice", RATE, &tap));
    OK(dsg_feed_write(feed, samples, sizeof samples, &frames));
    OK(dsg_play(engine, "chat", NULL, NULL));
    CHECK(frames == FRAMES && loudest_left(engine) == 0.25f);
    OK(dsg_tap_read(tap, samples, 4, &frames, NULL));
    OK(dsg_tap_spectrum(tap, bins, BINS));
    CHECK(frames == 4 && samples[0] == -0.25f && bins[BINS / 2] > 0.353f && bins[BINS / 2] < 0.354f);
    loudest_left(engine);
    dsg_feed_info info = DSG_INIT(dsg_feed_info);
    OK(dsg_feed_query(feed, &info));
    CHECK(info.fill == 0 && info.underruns == 1);
    CHECK(dsg_tap_destroy((dsg_tap *)feed) == DSG_ERROR_HANDLE);
    OK(dsg_tap_destroy(tap));
    OK(dsg_engine_destroy(engine));
    OK(dsg_feed_write(feed, samples, sizeof samples, NULL));
    OK(dsg_feed_destroy(feed));
}

void test_outside(void) {
    dsg_engine *engine;
    OK(dsg_engine_create(NULL, &engine));
    one_sound(engine);
    feed_and_tap(engine);
}
