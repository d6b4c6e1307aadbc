// The rules. Bats come in waves of growing size, and one that reaches the ground costs five points.
#include "game.h"

enum { PLAYER_SPEED = 5, SHOT_SPEED = 9, RELOAD_TICKS = 4, REST_TICKS = 4 * TICKS_A_SECOND, BAT_RADIUS = 14 };

static float draw_between(World *world, float low, float high) {
    world->random = world->random * 1664525u + 1013904223u;
    return low + (high - low) * (float)(world->random >> 8) / 16777216.0f;
}

void world_begin(World *world) {
    SDL_zerop(world);
    world->x = WIDTH / 2;
    world->next_wave = TICKS_A_SECOND;
}

static void release_wave(World *world) {
    world->wave++;
    for (int i = 0; i < SDL_min(world->wave + 1, (int)MAX_BATS); i++) {
        world->bats[i].alive = true;
        world->bats[i].x = draw_between(world, 60, WIDTH - 60);
        world->bats[i].y = draw_between(world, -120, 0);
    }
}

static bool fire(World *world) {
    for (Body *shot = world->shots; shot < world->shots + MAX_SHOTS; shot++) {
        if (shot->alive) continue;
        shot->alive = true;
        shot->x = world->x;
        shot->y = GROUND - 24;
        world->next_shot = world->tick + RELOAD_TICKS;
        return true;
    }
    return false;
}

// Returns whether it was shot.
static bool move_bat(World *world, Body *bat, int index) {
    bat->x += 1.5f * SDL_sinf((float)world->tick * 0.05f + (float)index);
    bat->y += 0.45f + 0.03f * (float)world->wave;
    if (bat->y > GROUND) {
        bat->alive = false;
        world->score = SDL_max(0, world->score - 5);
    }
    for (Body *shot = world->shots; bat->alive && shot < world->shots + MAX_SHOTS; shot++) {
        if (shot->alive && SDL_fabsf(shot->x - bat->x) < BAT_RADIUS && SDL_fabsf(shot->y - bat->y) < BAT_RADIUS) {
            shot->alive = bat->alive = false;
            world->score++;
            return true;
        }
    }
    return false;
}

News world_step(World *world, Input input) {
    News news = {false, false, 0};
    bool hit = false;
    if (++world->tick == world->next_wave) release_wave(world);
    world->x = SDL_clamp(world->x + (float)(input.move * PLAYER_SPEED), 12.0f, WIDTH - 12.0f);
    news.fired = input.fire && world->tick >= world->next_shot && fire(world);
    for (Body *shot = world->shots; shot < world->shots + MAX_SHOTS; shot++)
        shot->alive = shot->alive && (shot->y -= SHOT_SPEED) > 40;
    for (int i = 0; i < MAX_BATS; i++) {
        if (world->bats[i].alive) hit |= move_bat(world, &world->bats[i], i);
        news.bats += world->bats[i].alive;
    }
    news.cleared = hit && news.bats == 0;
    if (news.bats == 0 && world->next_wave <= world->tick) world->next_wave = world->tick + REST_TICKS;
    for (int i = 0; i < LANTERNS; i++) world->lanterns[i] *= 0.93f;
    return news;
}

Input world_autopilot(const World *world) {
    const Body *lowest = NULL;
    Input input = {0, false};
    for (const Body *bat = world->bats; bat < world->bats + MAX_BATS; bat++)
        if (bat->alive && (!lowest || bat->y > lowest->y)) lowest = bat;
    if (lowest) {
        input.move = (lowest->x > world->x + PLAYER_SPEED) - (lowest->x < world->x - PLAYER_SPEED);
        input.fire = true;
    }
    return input;
}
