// Fireflies: hold off the bats that fall from the canopy. All that the game knows of audio is in audio.c.
#ifndef GAME_H
#define GAME_H

#include <SDL.h>
#include <stdbool.h>

enum { WIDTH = 640, HEIGHT = 480, GROUND = 440, MAX_BATS = 8, MAX_SHOTS = 32, LANTERNS = 4, TICKS_A_SECOND = 60 };

typedef struct {
    bool alive;
    float x, y;
} Body;

typedef struct {
    float x;
    Body bats[MAX_BATS], shots[MAX_SHOTS];
    int tick, next_shot, next_wave, wave, score;
    Uint32 random;
    // How bright each is, from 0 to 1.
    float lanterns[LANTERNS];
} World;

typedef struct {
    // -1 for left and 1 for right.
    int move;
    bool fire;
} Input;

// What happened in one tick.
typedef struct {
    bool fired, cleared;
    int bats;
} News;

// world.c
void world_begin(World *world);
News world_step(World *world, Input input);
Input world_autopilot(const World *world);

// draw.c
void draw(SDL_Renderer *screen, const World *world);

// audio.c
bool audio_open(const char *bank);
void audio_report(const World *world, News news);
void audio_light_lanterns(World *world);
void audio_pause(bool paused);
void audio_close(void);

#endif
