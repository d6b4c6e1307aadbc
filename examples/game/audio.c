// The game reports its state and asks for one sound. What the music does about it is in soundbanks/jungle.
#include <dalsegno.h>
#include <stdio.h>

#include "game.h"
#include "jungle.h"

enum { RATE = 48000, BUFFER = 512, MAX_PULSES = 8 };

static dsg_engine *engine, *batch;
static SDL_AudioDeviceID device;

// Writes to `beats` that have been rendered, and wait to be heard.
static struct {
    uint64_t frame;
    int beat;
} pulses[MAX_PULSES];

static struct {
    int pulses, stolen, most_bats;
    float peak;
} tally;

static void SDLCALL fill(void *user, Uint8 *stream, int bytes) {
    (void)user;
    dsg_render(engine, (float *)(void *)stream, (uint32_t)((size_t)bytes / (2 * sizeof(float))));
}

bool audio_open(const char *bank) {
    dsg_config config = DSG_INIT(dsg_config);
    config.rate = RATE;
    if (dsg_engine_create(&config, &engine) < 0 || dsg_batch_create(engine, &batch) < 0 ||
        dsg_load(engine, bank, NULL) < 0 || dsg_start(engine, JUNGLE_PLAYER_MAIN) < 0) {
        SDL_SetError("%s", dsg_last_error());
        return false;
    }
    dsg_set_output_latency(engine, BUFFER);
#ifndef NDEBUG
    // Lets `dalsegno audition soundbanks/jungle --attach` show and change the music as it is played.
    if (dsg_listen(engine, NULL) < 0) fprintf(stderr, "no tool can attach: %s\n", dsg_last_error());
#endif

    SDL_AudioSpec format;
    SDL_zero(format);
    format.freq = RATE;
    format.format = AUDIO_F32SYS;
    format.channels = 2;
    format.samples = BUFFER;
    format.callback = fill;
    device = SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0);
    if (device)
        SDL_PauseAudioDevice(device, 0);
    else
        fprintf(stderr, "playing without sound: %s\n", SDL_GetError());
    return true;
}

void audio_report(const World *world, News news) {
    // As one batch, so that the score never sees the last bat gone without the kill.
    dsg_set(batch, JUNGLE_REGISTER_NUMBEROFENEMIES, news.bats);
    dsg_set(batch, JUNGLE_REGISTER_LOCATION, world->wave / 3 % (JUNGLE_REGISTER_LOCATION_CAVE + 1));
    if (news.cleared) dsg_set(batch, JUNGLE_REGISTER_KILLS, 1);
    dsg_batch_submit(batch, 0);

    if (news.fired) {
        dsg_vector at = {world->x / WIDTH * 1.6f - 0.8f, 0, -0.6f};
        dsg_move_emitter(engine, "player", &at, NULL);
        dsg_play(engine, JUNGLE_SOUND_HIT, "player", NULL);
    }
    tally.most_bats = SDL_max(tally.most_bats, news.bats);
}

void audio_light_lanterns(World *world) {
    static int next;
    dsg_event event = DSG_INIT(dsg_event);
    while (dsg_poll(engine, &event) == DSG_OK) {
        if (event.kind == DSG_EVENT_REGISTER && event.id == JUNGLE_REGISTER_BEATS_ID) {
            pulses[next].frame = event.frame;
            pulses[next].beat = event.value;
            next = (next + 1) % MAX_PULSES;
        }
        tally.stolen += event.kind == DSG_EVENT_SOUND_STOLEN;
        if (event.kind == DSG_EVENT_ERROR) fprintf(stderr, "audio: %s\n", event.reason);
    }

    dsg_clock clock = DSG_INIT(dsg_clock);
    dsg_get_clock(engine, &clock);
    for (int i = 0; i < MAX_PULSES; i++) {
        if (pulses[i].beat > 0 && pulses[i].frame <= clock.heard) {
            world->lanterns[(pulses[i].beat - 1) % LANTERNS] = 1;
            pulses[i].beat = 0;
            tally.pulses++;
        }
    }

    dsg_meter meter = DSG_INIT(dsg_meter);
    dsg_get_meter(engine, JUNGLE_BUS_MUSIC, &meter);
    tally.peak = SDL_max(tally.peak, meter.peak_left);
}

void audio_pause(bool paused) {
    (paused ? dsg_pause : dsg_resume)(engine, JUNGLE_BUS_MASTER);
}

void audio_close(void) {
    if (device) SDL_CloseAudioDevice(device);
    printf("pulses %d, shots stolen %d, most bats %d, music peak %.2f\n", tally.pulses, tally.stolen, tally.most_bats,
           (double)tally.peak);
    dsg_engine_destroy(batch);
    dsg_engine_destroy(engine);
}
