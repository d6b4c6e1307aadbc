// Plays any bank as a restless game would, so that two machines can be compared.
//
//   play SPEAKERS NAME         saves in mid-play, and later goes back; writes NAME.f32 and NAME.save
//   play SPEAKERS NAME SAVE    goes on from another run's save; writes NAME.f32 and NAME.save
//
// The bank's path comes on standard input, because Windows does not give arguments as UTF-8.
#include "../check.h"

enum { FRAMES = 12000, MOST_CHANNELS = 8, MOST_NAMES = 32, NAME_BYTES = 128 };

typedef struct {
    char names[MOST_NAMES][NAME_BYTES];
    unsigned count;
} Names;

static dsg_engine *engine;
static Names registers, sounds;
static FILE *heard;
static size_t channels;
static float peak;

static void note_entry(void *user, const dsg_entry *entry) {
    int is_input = entry->kind == DSG_ENTRY_REGISTER && !entry->is_local && !entry->is_out;
    Names *names = is_input ? &registers : entry->kind == DSG_ENTRY_SOUND ? &sounds : NULL;
    (void)user;
    if (names && names->count < MOST_NAMES) snprintf(names->names[names->count++], NAME_BYTES, "%s", entry->name);
}

static FILE *create(const char *name, const char *extension) {
    char path[1024];
    snprintf(path, sizeof path, "%s.%s", name, extension);
    FILE *file = fopen(path, "wb");
    CHECK(file);
    return file;
}

// Each step is a quarter of a second. Its numbers are exact in binary, so that no compiler can round them its own way.
static void play_steps(unsigned from, unsigned to) {
    static float samples[MOST_CHANNELS * FRAMES];
    for (unsigned step = from; step < to; step++) {
        const char *emitter = step % 2 ? "near" : "far";
        const dsg_vector place = {(float)(step % 7) - 3, 0.5f, step % 2 ? -2.0f : 9.0f}, velocity = {4, 0, -12};
        int32_t value = (int32_t)(step % 5 == 4 ? step * 37 % 128 : (step + 1) % 4);
        if (registers.count) OK(dsg_set(engine, registers.names[step % registers.count], value));
        OK(dsg_move_emitter(engine, emitter, &place, &velocity));
        OK(dsg_aim_emitter(engine, emitter, &velocity));
        OK(dsg_occlude(engine, emitter, (float)(step % 3) / 4));
        if (sounds.count) OK(dsg_play(engine, sounds.names[step % sounds.count], step % 3 ? emitter : NULL, NULL));
        OK(dsg_render(engine, samples, FRAMES));
        CHECK(fwrite(samples, sizeof *samples * channels, FRAMES, heard) == FRAMES);
        for (size_t at = 0; at < channels * FRAMES; at++) peak = samples[at] > peak ? samples[at] : peak;
    }
}

// The renderer makes the save, so this plays one step.
static void save_at(unsigned step, const char *name) {
    const void *bytes;
    size_t length;
    dsg_save *save;
    FILE *file = create(name, "save");
    OK(dsg_save_create(engine, &save));
    play_steps(step, step + 1);
    OK(dsg_save_bytes(save, 0, &bytes, &length));
    CHECK(fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    OK(dsg_save_destroy(save));
}

static void restore(const char *path) {
    static char bytes[1 << 22];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    OK(dsg_restore(engine, bytes, fread(bytes, 1, sizeof bytes, file)));
    CHECK(feof(file) && fclose(file) == 0);
}

int main(int argc, char **argv) {
    char path[1024];
    dsg_config config = DSG_INIT(dsg_config);
    CHECK((argc == 3 || argc == 4) && fgets(path, sizeof path, stdin));
    path[strcspn(path, "\n")] = 0;
    int is_surround = strcmp(argv[1], "5.1") == 0, is_headphones = strcmp(argv[1], "headphones") == 0;
    CHECK(is_surround || is_headphones || strcmp(argv[1], "stereo") == 0);
    config.speakers = is_surround ? DSG_SPEAKERS_5_1 : is_headphones ? DSG_SPEAKERS_HEADPHONES : DSG_SPEAKERS_STEREO;
    channels = is_surround ? 6 : 2;
    config.seed = 7;
    config.offline = 1;
    OK(dsg_engine_create(&config, &engine));
    OK(dsg_load(engine, path, NULL));
    OK(dsg_list(engine, NULL, note_entry, NULL));
    heard = create(argv[2], "f32");

    if (argc == 3) {
        OK(dsg_start(engine, "main"));
        play_steps(0, 10);
        save_at(10, argv[2]);
        play_steps(11, 14);
        snprintf(path, sizeof path, "%s.save", argv[2]);
        restore(path);
        play_steps(14, 18);
    } else {
        restore(argv[3]);
        play_steps(10, 13);
        save_at(13, argv[2]);
    }
    CHECK(peak > 0.01f && fclose(heard) == 0);
    OK(dsg_engine_destroy(engine));
    return 0;
}
