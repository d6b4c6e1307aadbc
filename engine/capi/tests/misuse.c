// Calls every function with NULL, with stale handles and with bad text.
#include <math.h>

#include "check.h"

#define REFUSED(call) (CHECK((call) == expected), CHECK(dsg_last_error()[0] != 0))

static const char not_utf8[] = "caf\xe9\xff";
static const dsg_vector ahead = {0, 0, -1}, above = {0, 1, 0};

static uint32_t mute(void *user, float *planes, uint32_t channels, uint32_t frames) {
    (void)user;
    memset(planes, 0, channels * frames * sizeof *planes);
    return 0;
}

// Every call that takes an engine and text, with `text` in each place in turn.
static void calls_with_text(dsg_engine *engine, const char *text, dsg_status expected) {
    int32_t value;
    uint32_t paused;
    dsg_meter meter = DSG_INIT(dsg_meter);
    dsg_song song = DSG_INIT(dsg_song);
    REFUSED(dsg_load(engine, text, NULL));
    REFUSED(dsg_unload(engine, text));
    REFUSED(dsg_load_sound(engine, text, &value, 0, NULL));
    REFUSED(dsg_load_sequence(engine, text, &value, 0, NULL));
    dsg_import_options format = DSG_INIT(dsg_import_options);
    dsg_feed *feed;
    dsg_tap *tap;
    format.format = DSG_FORMAT_I16;
    REFUSED(dsg_load_feed(engine, text, 128, &format, &feed));
    REFUSED(dsg_tap_create(engine, text, 128, &tap));
    REFUSED(dsg_start(engine, text));
    REFUSED(dsg_start_on(engine, text, DSG_GRID_BARS, 1, NULL));
    REFUSED(dsg_switch(engine, text, NULL));
    REFUSED(dsg_call(engine, text, "stinger"));
    REFUSED(dsg_call(engine, "main", text));
    REFUSED(dsg_goto(engine, text, "battle"));
    REFUSED(dsg_goto(engine, "main", text));
    REFUSED(dsg_seek(engine, text, 1, DSG_BARS));
    REFUSED(dsg_play_note(engine, text, 60, 100, 1, DSG_BEATS));
    REFUSED(dsg_get_song(engine, text, &song));
    REFUSED(dsg_silence(engine, text, "bass", 1));
    REFUSED(dsg_silence(engine, "jungle", text, 1));
    REFUSED(dsg_set(engine, text, 1));
    REFUSED(dsg_set_local(engine, text, "rpm", 1));
    REFUSED(dsg_set_local(engine, "troll", text, 1));
    REFUSED(dsg_play(engine, text, NULL, NULL));
    REFUSED(dsg_play_with(engine, text, NULL, NULL, 0, NULL));
    REFUSED(dsg_set_float(engine, text, 1));
    REFUSED(dsg_set_local_float(engine, text, "rpm", 1));
    REFUSED(dsg_sound_set_float(engine, 1, text, 1));
    REFUSED(dsg_stop(engine, text));
    REFUSED(dsg_fade_out(engine, text, 1, DSG_SECONDS));
    REFUSED(dsg_pause(engine, text));
    REFUSED(dsg_resume(engine, text));
    REFUSED(dsg_sound_set(engine, 1, text, 1));
    REFUSED(dsg_move_emitter(engine, text, &ahead, NULL));
    REFUSED(dsg_remove_emitter(engine, text));
    REFUSED(dsg_aim_emitter(engine, text, &ahead));
    REFUSED(dsg_occlude(engine, text, 1));
    REFUSED(dsg_send(engine, text, "music", 0));
    REFUSED(dsg_send(engine, "troll", text, 0));
    REFUSED(dsg_set_bus(engine, text, DSG_BUS_GAIN, 0, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_set_bus_value(engine, text, "bell.hz", 800, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_set_bus_value(engine, "music", text, 800, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_insert_effect(engine, text, mute, 0, NULL, NULL));
    REFUSED(dsg_remove_effect(engine, text));
    REFUSED(dsg_snapshot(engine, text, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_release(engine, text, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_set_language(engine, text, text));
    REFUSED(dsg_is_paused(engine, text, &paused));
    REFUSED(dsg_get(engine, text, &value));
    REFUSED(dsg_get_meter(engine, text, &meter));
}

// The others that take an engine.
static void calls_without_text(dsg_engine *engine, dsg_status expected) {
    float floats[2] = {1, 1};
    int16_t shorts[2] = {1, 1};
    uint32_t frames;
    const char *text;
    dsg_engine *batch;
    dsg_save *save;
    dsg_event event = DSG_INIT(dsg_event);
    dsg_clock clock = DSG_INIT(dsg_clock);
    dsg_stats stats = DSG_INIT(dsg_stats);
    dsg_forecast *forecast;
    dsg_forecast_state state = DSG_INIT(dsg_forecast_state);
    REFUSED(dsg_forecast_create(engine, 1, &forecast));
    REFUSED(dsg_forecast_get((dsg_forecast *)engine, 0, &state));
    REFUSED(dsg_forecast_event((dsg_forecast *)engine, 0, &event));
    OK(dsg_forecast_destroy(NULL));
    REFUSED(dsg_report_notes(engine, NULL, 0, 1));
    REFUSED(dsg_set_extra_latency(engine, 0));
    REFUSED(dsg_listen(engine, NULL));
    REFUSED(dsg_stop_listening(engine));
    REFUSED(dsg_batch_submit_on(engine, "main", 1));
    REFUSED(dsg_restore_with(engine, "save", 4, NULL));
    dsg_loudness loudness = DSG_INIT(dsg_loudness);
    dsg_device device = DSG_INIT(dsg_device);
    REFUSED(dsg_batch_create(engine, &batch));
    REFUSED(dsg_batch_submit(engine, 0));
    REFUSED(dsg_get_device(engine, &device));
    REFUSED(dsg_set_device(engine, NULL));
    REFUSED(dsg_render(engine, floats, 1));
    REFUSED(dsg_render_i16(engine, shorts, 1));
    REFUSED(dsg_latency(engine, &frames));
    REFUSED(dsg_set_output_latency(engine, 1));
    REFUSED(dsg_set_speakers(engine, DSG_SPEAKERS_STEREO));
    REFUSED(dsg_set_output_speakers(engine, DSG_SPEAKERS_STEREO));
    REFUSED(dsg_get_speakers(engine, &frames));
    REFUSED(dsg_load_memory(engine, floats, sizeof floats, NULL, NULL, NULL));
    REFUSED(dsg_load_reader(engine, NULL, 0, NULL, NULL, NULL));
    REFUSED(dsg_pump(engine));
    REFUSED(dsg_list(engine, NULL, NULL, NULL));
    REFUSED(dsg_set_log(engine, NULL, NULL));
    REFUSED(dsg_sound_stop(engine, 1));
    REFUSED(dsg_sound_control(engine, 1, DSG_SOUND_GAIN, 0, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_sound_seek(engine, 1, 0));
    REFUSED(dsg_sound_query(engine, 1, NULL));
    REFUSED(dsg_sound_fade_out(engine, 1, 1, DSG_SECONDS));
    REFUSED(dsg_sound_pause(engine, 1));
    REFUSED(dsg_sound_resume(engine, 1));
    REFUSED(dsg_sound_is_paused(engine, 1, &frames));
    REFUSED(dsg_move_listener(engine, &ahead, NULL, &ahead, &above));
    REFUSED(dsg_place_listener(engine, 1, &ahead, NULL, &ahead, &above, NULL));
    REFUSED(dsg_remove_listener(engine, 1));
    REFUSED(dsg_poll(engine, &event));
    REFUSED(dsg_get_clock(engine, &clock));
    REFUSED(dsg_get_stats(engine, &stats));
    REFUSED(dsg_measure_loudness(engine, 1));
    REFUSED(dsg_get_loudness(engine, &loudness));
    REFUSED(dsg_save_create(engine, &save));
    REFUSED(dsg_restore(engine, floats, sizeof floats));
    REFUSED(dsg_record(engine));
    REFUSED(dsg_take_recording(engine, &text));
    REFUSED(dsg_stop_recording(engine, &text));
    CHECK(floats[0] == 0 && floats[1] == 0 && shorts[0] == 0 && shorts[1] == 0 && !batch && !save);
}

static void null_pointers(dsg_engine *engine) {
    const dsg_status expected = DSG_ERROR_ARGUMENT;
    const void *bytes;
    size_t length;
    uint64_t id;
    REFUSED(dsg_engine_create(NULL, NULL));
    REFUSED(dsg_engine_open(NULL, NULL));
    REFUSED(dsg_batch_create(engine, NULL));
    REFUSED(dsg_id(NULL, &id));
    REFUSED(dsg_id("hit", NULL));
    REFUSED(dsg_list_device(0, NULL));
    REFUSED(dsg_set_android_context(NULL, &id));
    REFUSED(dsg_set_android_context(&id, NULL));
    REFUSED(dsg_get_device(engine, NULL));
    REFUSED(dsg_render(engine, NULL, 1));
    REFUSED(dsg_render_i16(engine, NULL, 1));
    REFUSED(dsg_latency(engine, NULL));
    REFUSED(dsg_get_speakers(engine, NULL));
    REFUSED(dsg_load_memory(engine, NULL, 1, NULL, NULL, NULL));
    REFUSED(dsg_load_reader(engine, NULL, 1, NULL, NULL, NULL));
    REFUSED(dsg_move_emitter(engine, "troll", NULL, NULL));
    REFUSED(dsg_aim_emitter(engine, "troll", NULL));
    REFUSED(dsg_place_listener(engine, 1, NULL, NULL, &ahead, &above, NULL));
    REFUSED(dsg_move_listener(engine, NULL, NULL, &ahead, &above));
    REFUSED(dsg_move_listener(engine, &ahead, NULL, NULL, &above));
    REFUSED(dsg_move_listener(engine, &ahead, NULL, &ahead, NULL));
    REFUSED(dsg_poll(engine, NULL));
    REFUSED(dsg_poll_heard(engine, NULL));
    REFUSED(dsg_get_loudness(engine, NULL));
    REFUSED(dsg_get(engine, "kills", NULL));
    REFUSED(dsg_load_sound(engine, "new", NULL, 1, NULL));
    REFUSED(dsg_feed_write(NULL, &id, sizeof id, NULL));
    REFUSED(dsg_feed_query(NULL, NULL));
    REFUSED(dsg_tap_read(NULL, NULL, 0, NULL, NULL));
    REFUSED(dsg_tap_spectrum(NULL, NULL, 0));
    OK(dsg_feed_destroy(NULL));
    OK(dsg_tap_destroy(NULL));
    REFUSED(dsg_load_sequence(engine, "new", NULL, 1, NULL));
    REFUSED(dsg_list(engine, NULL, NULL, NULL));
    REFUSED(dsg_play_with(engine, "hit", NULL, NULL, 1, NULL));
    REFUSED(dsg_sound_query(engine, 1, NULL));
    REFUSED(dsg_is_paused(engine, "main", NULL));
    REFUSED(dsg_sound_is_paused(engine, 1, NULL));
    REFUSED(dsg_get_clock(engine, NULL));
    REFUSED(dsg_get_meter(engine, "master", NULL));
    REFUSED(dsg_get_stats(engine, NULL));
    REFUSED(dsg_save_create(engine, NULL));
    REFUSED(dsg_save_bytes(NULL, 0, &bytes, &length));
    REFUSED(dsg_save_bytes(NULL, 0, NULL, NULL));
    REFUSED(dsg_restore(engine, NULL, 1));
    REFUSED(dsg_take_recording(engine, NULL));
    REFUSED(dsg_stop_recording(engine, NULL));
    OK(dsg_engine_destroy(NULL));
    OK(dsg_save_destroy(NULL));
}

static void bad_values(dsg_engine *engine) {
    const dsg_status expected = DSG_ERROR_ARGUMENT;
    const dsg_vector nowhere = {0, NAN, 0};
    uint64_t id;
    dsg_engine *other;
    dsg_config config = DSG_INIT(dsg_config);
    dsg_switch_options options = DSG_INIT(dsg_switch_options);
    dsg_event event = DSG_INIT(dsg_event);
    REFUSED(dsg_id(not_utf8, &id));
    REFUSED(dsg_play(engine, "hit", not_utf8, NULL));
    REFUSED(dsg_set_device(engine, not_utf8));
    REFUSED(dsg_start_on(engine, "main", DSG_GRID_MARKER, 0, not_utf8));
    REFUSED(dsg_start_on(engine, "main", 99, 0, NULL));
    REFUSED(dsg_fade_out(engine, "main", (double)NAN, DSG_SECONDS));
    REFUSED(dsg_fade_out(engine, "main", 1, 99));
    REFUSED(dsg_set_bus(engine, "music", DSG_BUS_GAIN, INFINITY, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_set_speakers(engine, 99));
    REFUSED(dsg_set_output_speakers(engine, 99));
    REFUSED(dsg_set_bus(engine, "music", 99, 0, 0, DSG_DEFAULT_TIME));
    REFUSED(dsg_move_emitter(engine, "troll", &ahead, &nowhere));
    options.via = not_utf8;
    REFUSED(dsg_switch(engine, "cave", &options));
    config.device = not_utf8;
    REFUSED(dsg_engine_open(&config, &other));
    config.device = NULL;
    config.rate = 1;
    REFUSED(dsg_engine_create(&config, &other));
    CHECK(!other && strstr(dsg_last_error(), "rate"));
    event.size = 0;
    REFUSED(dsg_poll(engine, &event));

    CHECK(dsg_play(engine, "hti", NULL, NULL) == DSG_ERROR_UNKNOWN_NAME && strstr(dsg_last_error(), "`hti`"));
    CHECK(dsg_load(engine, "absent.dsb", NULL) == DSG_ERROR_IO && strstr(dsg_last_error(), "absent.dsb"));
    CHECK(dsg_load_memory(engine, not_utf8, sizeof not_utf8, NULL, NULL, NULL) == DSG_ERROR_BANK);
    CHECK(dsg_restore(engine, not_utf8, sizeof not_utf8) == DSG_ERROR_SAVE);
    CHECK(dsg_set_device(engine, NULL) == DSG_ERROR_DEVICE);
    CHECK(dsg_set_android_context(&id, &id) == DSG_ERROR_DEVICE && strstr(dsg_last_error(), "Android"));
    CHECK(dsg_batch_submit(engine, 0) == DSG_ERROR_HANDLE);
}

// A program built against an older header has shorter structs, and a newer one has longer.
static void other_sizes(dsg_engine *engine) {
    struct {
        dsg_clock clock;
        uint64_t beyond;
    } longer;
    memset(&longer, 0xff, sizeof longer);
    longer.clock.size = (uint32_t)offsetof(dsg_clock, heard);
    OK(dsg_get_clock(engine, &longer.clock));
    CHECK(longer.clock.rate == 48000 && longer.clock.heard == UINT64_MAX);
    longer.clock.size = (uint32_t)sizeof longer;
    OK(dsg_get_clock(engine, &longer.clock));
    CHECK(longer.clock.heard == 0 && longer.beyond == UINT64_MAX && longer.clock.size == sizeof longer);
}

void test_misuse(const char *bank) {
    const void *bytes;
    size_t length;
    dsg_engine *engine, *stale, *stale_batch;
    dsg_save *stale_save;
    OK(dsg_engine_create(NULL, &stale));
    OK(dsg_batch_create(stale, &stale_batch));
    OK(dsg_save_create(stale, &stale_save));
    OK(dsg_engine_destroy(stale));
    OK(dsg_engine_destroy(stale_batch));
    OK(dsg_save_destroy(stale_save));
    OK(dsg_engine_create(NULL, &engine));
    OK(dsg_load(engine, bank, NULL));

    calls_with_text(NULL, "main", DSG_ERROR_ARGUMENT);
    calls_without_text(NULL, DSG_ERROR_ARGUMENT);
    calls_with_text(stale, "main", DSG_ERROR_HANDLE);
    calls_without_text(stale, DSG_ERROR_HANDLE);
    calls_with_text(stale_batch, "main", DSG_ERROR_HANDLE);
    calls_without_text(stale_batch, DSG_ERROR_HANDLE);
    CHECK(dsg_engine_destroy(stale) == DSG_ERROR_HANDLE && dsg_save_destroy(stale_save) == DSG_ERROR_HANDLE);
    CHECK(dsg_save_bytes(stale_save, 0, &bytes, &length) == DSG_ERROR_HANDLE);
    calls_with_text(engine, NULL, DSG_ERROR_ARGUMENT);
    calls_with_text(engine, not_utf8, DSG_ERROR_ARGUMENT);
    null_pointers(engine);
    bad_values(engine);
    other_sizes(engine);
    CHECK(strchr(dsg_version(), '.'));
    OK(dsg_engine_destroy(engine));
}
