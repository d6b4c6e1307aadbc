// Uses the library as a game would, on the jungle demo.
#include "check.h"
#include "jungle.h"

enum { FRAMES = 1000, SHOT_FRAME = 12345 };

typedef struct {
    char *bytes;
    size_t length;
    int releases;
} File;

static File read_file(const char *path) {
    File whole = {NULL, 0, 0};
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    whole.length = (size_t)ftell(file);
    whole.bytes = (char *)malloc(whole.length);
    rewind(file);
    CHECK(fread(whole.bytes, 1, whole.length, file) == whole.length && fclose(file) == 0);
    return whole;
}

static FILE *create(const char *folder, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    CHECK(file);
    return file;
}

static void count_release(void *user) {
    ((File *)user)->releases++;
}

static int64_t read_at(void *user, uint64_t offset, void *buffer, size_t length) {
    memcpy(buffer, ((File *)user)->bytes + offset, length);
    return (int64_t)length;
}

static void render(dsg_engine *engine, int buffers, FILE *heard) {
    float samples[2 * FRAMES];
    while (buffers-- > 0) {
        OK(dsg_render(engine, samples, FRAMES));
        if (heard) CHECK(fwrite(samples, sizeof samples, 1, heard) == 1);
    }
}

static void check_reports(dsg_engine *engine, dsg_sound shot) {
    int bars = 0, shots = 0;
    int32_t value;
    dsg_event event = DSG_INIT(dsg_event);
    dsg_clock clock = DSG_INIT(dsg_clock);
    dsg_meter meter = DSG_INIT(dsg_meter);
    dsg_stats stats = DSG_INIT(dsg_stats);
    while (dsg_poll(engine, &event) == DSG_OK) {
        CHECK(event.kind != DSG_EVENT_ERROR);
        bars += event.kind == DSG_EVENT_BAR && event.frame == 0 && strcmp(event.sequence, "jungle") == 0;
        shots += event.kind == DSG_EVENT_SOUND_START && event.sound == shot && event.id == JUNGLE_SOUND_HIT_ID &&
                 event.frame == SHOT_FRAME;
    }
    CHECK(bars == 1 && shots == 1);
    OK(dsg_get(engine, JUNGLE_REGISTER_NUMBEROFENEMIES, &value));
    OK(dsg_get_clock(engine, &clock));
    OK(dsg_get_meter(engine, JUNGLE_BUS_MUSIC, &meter));
    OK(dsg_get_stats(engine, &stats));
    CHECK(value == 2 && clock.has_beat && clock.bar == 1 && clock.next_beat > clock.heard);
    CHECK(meter.peak_left > meter.rms_left && meter.rms_left > 0 && stats.voices > 0 && stats.players == 1);
}

static void play_and_record(const char *bank, const char *folder) {
    const dsg_vector left = {-3.3f, 0.1f, -1}, fast = {20, 0, 0}, above = {0, 1, 0};
    const char *text;
    const void *bytes;
    size_t length;
    uint32_t latency;
    dsg_engine *engine, *batch;
    dsg_save *save;
    dsg_sound shot;
    dsg_config config = DSG_INIT(dsg_config);
    dsg_switch_options options = DSG_INIT(dsg_switch_options);
    FILE *heard = create(folder, "heard.f32"), *timeline = create(folder, "recorded.timeline");
    config.rate = 44100;
    config.seed = 7;
    config.quality = DSG_QUALITY_CUBIC;
    OK(dsg_engine_create(&config, &engine));
    OK(dsg_record(engine));
    OK(dsg_load(engine, bank, NULL));
    OK(dsg_set(engine, JUNGLE_REGISTER_NUMBEROFENEMIES, 2));
    OK(dsg_start(engine, JUNGLE_PLAYER_MAIN));
    OK(dsg_batch_create(engine, &batch));
    OK(dsg_move_emitter(batch, "troll \"7\"", &left, &fast));
    OK(dsg_play(batch, JUNGLE_SOUND_HIT, "troll \"7\"", &shot));
    OK(dsg_batch_submit(batch, SHOT_FRAME));
    OK(dsg_engine_destroy(batch));
    // What is kept of the output begins on the engine's frame 0.
    float delay[2 * FRAMES];
    OK(dsg_latency(engine, &latency));
    OK(dsg_render(engine, delay, latency));
    render(engine, 15, heard);
    check_reports(engine, shot);

    OK(dsg_save_create(engine, &save));
    CHECK(dsg_save_bytes(save, 0, &bytes, &length) == DSG_EMPTY);
    options.grid = DSG_GRID_BEATS;
    options.fade = 1.0 / 3;
    options.fade_unit = DSG_BEATS;
    OK(dsg_switch(engine, JUNGLE_SEQUENCE_CAVE, &options));
    OK(dsg_set_bus(engine, JUNGLE_BUS_MUSIC, DSG_BUS_LOWPASS, 900.5f, 0.25, DSG_SECONDS));
    OK(dsg_move_listener(engine, &above, NULL, &left, &above));
    OK(dsg_sound_fade_out(engine, shot, 0.01, DSG_SECONDS));
    render(engine, 15, heard);
    OK(dsg_take_recording(engine, &text));
    fputs(text, timeline);
    OK(dsg_save_bytes(save, 0, &bytes, &length));
    OK(dsg_restore(engine, bytes, length));
    OK(dsg_save_destroy(save));
    // By now the handle is stale, and 0 was never good.
    OK(dsg_sound_pause(engine, shot));
    OK(dsg_sound_resume(engine, shot));
    OK(dsg_sound_stop(engine, 0));
    render(engine, 10, heard);
    OK(dsg_stop_recording(engine, &text));
    fputs(text, timeline);
    CHECK(dsg_stop_recording(engine, &text) == DSG_ERROR_RECORDING);
    CHECK(fclose(heard) == 0 && fclose(timeline) == 0);
    OK(dsg_engine_destroy(engine));
}

static void load_from_the_host(const char *bank) {
    File memory = read_file(bank), reader = read_file(bank);
    int16_t samples[2 * FRAMES];
    int loudest = 0;
    uint64_t id, hashed;
    dsg_engine *engine;
    dsg_config config = DSG_INIT(dsg_config);
    config.pumped = 1;
    OK(dsg_engine_create(&config, &engine));
    OK(dsg_load_memory(engine, memory.bytes, memory.length, count_release, &memory, &id));
    OK(dsg_id("JUNGLE", &hashed));
    CHECK(id == JUNGLE_BANK_ID && id == hashed);
    OK(dsg_play(engine, JUNGLE_SOUND_HIT, NULL, NULL));
    for (int buffer = 0; buffer < 6; buffer++) {
        OK(dsg_render_i16(engine, samples, FRAMES));
        for (int i = 0; i < 2 * FRAMES; i++) loudest = samples[i] > loudest ? samples[i] : loudest;
    }
    CHECK(loudest > 1000 && memory.releases == 0);

    dsg_sound held;
    uint32_t bus_is_paused, sound_is_paused, music_is_paused;
    OK(dsg_play(engine, JUNGLE_SOUND_HIT, NULL, &held));
    OK(dsg_pause(engine, JUNGLE_BUS_SFX));
    render(engine, 1, NULL);
    OK(dsg_is_paused(engine, JUNGLE_BUS_SFX, &bus_is_paused));
    OK(dsg_is_paused(engine, JUNGLE_BUS_MUSIC, &music_is_paused));
    OK(dsg_sound_is_paused(engine, held, &sound_is_paused));
    CHECK(bus_is_paused == 1 && sound_is_paused == 1 && music_is_paused == 0);
    OK(dsg_resume(engine, JUNGLE_BUS_SFX));

    OK(dsg_unload(engine, JUNGLE_BANK));
    render(engine, 10, NULL);
    CHECK(dsg_play(engine, JUNGLE_SOUND_HIT, NULL, NULL) == DSG_ERROR_UNKNOWN_NAME && memory.releases == 0);
    OK(dsg_pump(engine));
    CHECK(memory.releases == 1);
    free(memory.bytes);
    OK(dsg_load_reader(engine, read_at, reader.length, count_release, &reader, NULL));
    OK(dsg_play(engine, JUNGLE_SOUND_HIT, NULL, NULL));
    render(engine, 1, NULL);
    OK(dsg_engine_destroy(engine));
    CHECK(memory.releases == 1 && reader.releases == 1);
    free(reader.bytes);
}

// The caller has set ALSA up with no devices.
static void run_with_no_device(void) {
    const void *bytes;
    size_t length;
    dsg_engine *engine;
    dsg_save *save;
    dsg_device device = DSG_INIT(dsg_device);
    dsg_event event = DSG_INIT(dsg_event);
    OK(dsg_engine_open(NULL, &engine));
    CHECK(dsg_list_device(0, &device) == DSG_EMPTY && dsg_get_device(engine, &device) == DSG_EMPTY);
    CHECK(dsg_set_device(engine, "absent") == DSG_ERROR_DEVICE);
    OK(dsg_poll(engine, &event));
    CHECK(event.kind == DSG_EVENT_DEVICE_CHANGED && event.name[0] == 0 && event.reason[0] != 0);
    OK(dsg_save_create(engine, &save));
    OK(dsg_save_bytes(save, 60000, &bytes, &length));
    OK(dsg_save_destroy(save));
    OK(dsg_engine_destroy(engine));
}

void test_playing(const char *bank, const char *folder) {
    play_and_record(bank, folder);
    load_from_the_host(bank);
    run_with_no_device();
}
