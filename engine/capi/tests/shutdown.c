// What lasts how long, and calls that are made while a thread or the process is ending.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "check.h"
#include "jungle.h"

static const char *bank_path;
static dsg_engine *last_engine;

static void render(dsg_engine *engine, int buffers) {
    float samples[2 * 1000];
    while (buffers-- > 0) OK(dsg_render(engine, samples, 1000));
}

static dsg_engine *recording_engine(void) {
    dsg_engine *engine;
    OK(dsg_engine_create(NULL, &engine));
    OK(dsg_load(engine, bank_path, NULL));
    OK(dsg_record(engine));
    OK(dsg_start(engine, JUNGLE_PLAYER_MAIN));
    render(engine, 1);
    return engine;
}

static void events_keep_their_texts(void) {
    dsg_engine *engine = recording_engine();
    dsg_event first = DSG_INIT(dsg_event), event = DSG_INIT(dsg_event);
    char name[32];
    OK(dsg_poll(engine, &first));
    for (int round = 0; round < 3000; round++) {
        snprintf(name, sizeof name, "misspelt%d", round);
        OK(dsg_set(engine, name, 1));
        if (round % 500 == 0) OK(dsg_load(engine, bank_path, NULL));
        if (round % 500 == 499) render(engine, 1);
        while (dsg_poll(engine, &event) == DSG_OK) CHECK(event.reason != NULL);
    }
    CHECK(first.kind == DSG_EVENT_SEQUENCE_START && strcmp(first.name, "jungle") == 0);
    OK(dsg_set(engine, "misspelt7", 1));
    render(engine, 1);
    while (dsg_poll(engine, &event) == DSG_OK && event.kind != DSG_EVENT_ERROR) continue;
    OK(dsg_engine_destroy(engine));
    CHECK(strstr(event.reason, "`misspelt7`"));
}

static void count(void *user) {
    ++*(int *)user;
}

// valgrind sees any read of the bank after it has been freed.
static void batches_and_saves_do_not_keep_an_engine(dsg_release_fn release) {
    FILE *file = fopen(bank_path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t length = (size_t)ftell(file), saved;
    void *bank = malloc(length);
    rewind(file);
    CHECK(fread(bank, 1, length, file) == length && fclose(file) == 0);

    const void *bytes;
    int releases = 0;
    dsg_engine *engine, *batch;
    dsg_save *made, *later;
    OK(dsg_engine_open(NULL, &engine));
    OK(dsg_load_memory(engine, bank, length, release, &releases, NULL));
    OK(dsg_start(engine, JUNGLE_PLAYER_MAIN));
    OK(dsg_batch_create(engine, &batch));
    OK(dsg_save_create(engine, &made));
    OK(dsg_save_bytes(made, 60000, &bytes, &saved));
    OK(dsg_save_create(engine, &later));
    OK(dsg_engine_destroy(engine));
    CHECK(releases == (release != NULL));
    free(bank);

    CHECK(dsg_play(batch, JUNGLE_SOUND_HIT, NULL, NULL) == DSG_ERROR_HANDLE && strstr(dsg_last_error(), "destroyed"));
    CHECK(dsg_batch_submit(batch, 0) == DSG_ERROR_HANDLE && saved > 8 && memcmp(bytes, "DSG", 3) == 0);
    CHECK(dsg_save_bytes(later, UINT32_MAX, &bytes, &saved) >= DSG_OK);
    OK(dsg_save_bytes(made, 0, &bytes, &saved));
    OK(dsg_engine_destroy(batch));
    OK(dsg_save_destroy(made));
    OK(dsg_save_destroy(later));
}

// Every kind of call that gives out text, starts a thread or waits for one.
static void finish(void *engine) {
    const char *text;
    dsg_engine *other;
    dsg_event event = DSG_INIT(dsg_event);
    dsg_device device = DSG_INIT(dsg_device);
    OK(dsg_poll((dsg_engine *)engine, &event));
    OK(dsg_stop_recording((dsg_engine *)engine, &text));
    CHECK(dsg_start((dsg_engine *)engine, "absent") == DSG_ERROR_UNKNOWN_NAME && strstr(dsg_last_error(), "absent"));
    OK(dsg_engine_destroy((dsg_engine *)engine));
    CHECK(strstr(text, "f end") && dsg_list_device(0, &device) == DSG_EMPTY);
    OK(dsg_engine_open(NULL, &other));
    OK(dsg_load(other, bank_path, NULL));
    OK(dsg_set_device(other, NULL));
    OK(dsg_engine_destroy(other));
}

static void *use_and_end(void *key) {
    finish(recording_engine());
    CHECK(pthread_setspecific(*(pthread_key_t *)key, recording_engine()) == 0);
    return NULL;
}

static void at_exit(void) {
    finish(last_engine);
}

void test_shutdown(const char *bank) {
    pthread_t thread;
    pthread_key_t key;
    bank_path = bank;
    events_keep_their_texts();
    batches_and_saves_do_not_keep_an_engine(NULL);
    batches_and_saves_do_not_keep_an_engine(count);
    CHECK(pthread_key_create(&key, finish) == 0 && pthread_create(&thread, NULL, use_and_end, &key) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    finish(recording_engine());
    last_engine = recording_engine();
    CHECK(atexit(at_exit) == 0);
}
