// Follows, moves, plays along with and foresees the music of the jungle demo.
#include <math.h>

#include "check.h"

enum { FRAMES = 1024 };

static void pull(dsg_engine *engine, int buffers) {
    float samples[2 * FRAMES];
    while (buffers-- > 0) OK(dsg_render(engine, samples, FRAMES));
}

static dsg_song song_of(dsg_engine *engine) {
    dsg_song song = DSG_INIT(dsg_song);
    OK(dsg_get_song(engine, "main", &song));
    return song;
}

static void forecast_holds(dsg_engine *engine) {
    dsg_forecast *forecast;
    dsg_forecast_state state = DSG_INIT(dsg_forecast_state);
    dsg_event foreseen = DSG_INIT(dsg_event), event = DSG_INIT(dsg_event);
    uint32_t index = 0, notes = 0;
    while (dsg_poll(engine, &event) == DSG_OK) continue;
    OK(dsg_report_notes(engine, NULL, 0, 1));
    OK(dsg_forecast_create(engine, 2, &forecast));
    CHECK(dsg_forecast_get(forecast, 2, &state) == DSG_EMPTY);
    pull(engine, 90);
    OK(dsg_forecast_get(forecast, 0, &state));
    CHECK(!state.stale && state.end - state.start == 96000 && state.count > 0);
    while (dsg_poll(engine, &event) == DSG_OK) {
        OK(dsg_forecast_event(forecast, index++, &foreseen));
        CHECK(event.kind == foreseen.kind && event.frame == foreseen.frame && event.key == foreseen.key);
        CHECK(strcmp(event.name, foreseen.name) == 0 && event.length == foreseen.length);
        notes += event.kind == DSG_EVENT_NOTE_ON;
    }
    CHECK(notes > 4 && dsg_forecast_event(forecast, state.count, &foreseen) == DSG_EMPTY);
    OK(dsg_set(engine, "numberofenemies", 9));
    OK(dsg_forecast_get(forecast, 0, &state));
    CHECK(state.stale);
    OK(dsg_forecast_destroy(forecast));
    CHECK(dsg_forecast_get(forecast, 0, &state) == DSG_ERROR_HANDLE);
    OK(dsg_report_notes(engine, NULL, 0, 0));
}

static void quick_load_keeps_the_music(dsg_engine *engine) {
    dsg_save *save;
    const void *bytes;
    size_t length;
    dsg_restore_options options = DSG_INIT(dsg_restore_options);
    OK(dsg_save_create(engine, &save));
    pull(engine, 40);
    OK(dsg_save_bytes(save, 0, &bytes, &length));
    double before = song_of(engine).count;
    options.keep = "ambience, music";
    OK(dsg_restore_with(engine, bytes, length, &options));
    pull(engine, 1);
    CHECK(song_of(engine).count > before);
    OK(dsg_restore_with(engine, bytes, length, NULL));
    pull(engine, 1);
    CHECK(song_of(engine).count < before);
    OK(dsg_save_destroy(save));
}

void test_music(const char *bank) {
    dsg_engine *engine, *batch;
    dsg_forecast *left_over;
    dsg_song song = DSG_INIT(dsg_song);
    dsg_event event = DSG_INIT(dsg_event);
    dsg_config config = DSG_INIT(dsg_config);
    config.offline = 1;
    OK(dsg_engine_create(&config, &engine));
    OK(dsg_load(engine, bank, NULL));
    CHECK(dsg_get_song(engine, "main", &song) == DSG_EMPTY);
    OK(dsg_start(engine, "main"));
    OK(dsg_seek(engine, "main", 4.5, DSG_BARS));
    OK(dsg_pause(engine, "main"));
    pull(engine, 2);
    song = song_of(engine);
    CHECK(song.paused && song.bar == 5 && song.beat == 3 && fabs(song.beats - 18) < 1e-3);

    OK(dsg_batch_create(engine, &batch));
    OK(dsg_play(batch, "hit", NULL, NULL));
    OK(dsg_batch_submit_on(batch, "main", song.count + 1));
    OK(dsg_resume(engine, "main"));
    pull(engine, 40);
    while (dsg_poll(engine, &event) == DSG_OK && event.kind != DSG_EVENT_SOUND_START) continue;
    CHECK(event.kind == DSG_EVENT_SOUND_START && fabs((double)event.frame - 2 * FRAMES - 48000 * 60 / song.tempo) <= 1);
    song = song_of(engine);
    OK(dsg_set_extra_latency(engine, 0.25));
    CHECK(fabs(song.seconds - song_of(engine).seconds - 0.25) < 1e-4);
    OK(dsg_set_extra_latency(engine, 0));
    OK(dsg_play_note(engine, "drum kit", 36, 100, 1, DSG_BEATS));
    CHECK(dsg_play_note(engine, "drum kit", 256, 100, 1, DSG_BEATS) == DSG_ERROR_ARGUMENT);

    pull(engine, 40);
    forecast_holds(engine);
    quick_load_keeps_the_music(engine);
    OK(dsg_forecast_create(engine, 1, &left_over));
    pull(engine, 1);
    OK(dsg_engine_destroy(engine));
    CHECK(dsg_forecast_event(left_over, 0, &event) == DSG_ERROR_HANDLE);
    OK(dsg_forecast_destroy(left_over));
    OK(dsg_engine_destroy(batch));
}
