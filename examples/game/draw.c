// Draws the world with nothing but rectangles.
#include "game.h"

static void box(SDL_Renderer *screen, float x, float y, float width, float height, Uint32 rgb, float opacity) {
    SDL_FRect rect = {x - width / 2, y - height / 2, width, height};
    SDL_SetRenderDrawColor(screen, (Uint8)(rgb >> 16), (Uint8)(rgb >> 8), (Uint8)rgb, (Uint8)(255 * opacity));
    SDL_RenderFillRectF(screen, &rect);
}

static void draw_lantern(SDL_Renderer *screen, float x, float glow) {
    box(screen, x, 30, 2, 60, 0x2f4a2a, 1);
    for (int halo = 1; halo <= 4; halo++)
        box(screen, x, 68, 14 + 16 * (float)halo * glow, 18 + 16 * (float)halo * glow, 0xffd060, 0.16f * glow);
    box(screen, x, 68, 14, 18, 0xffd060, 0.25f + 0.75f * glow);
}

void draw(SDL_Renderer *screen, const World *world) {
    static const Uint32 skies[] = {0x0c2016, 0x0b1c2e, 0x1a1220};
    SDL_SetRenderDrawBlendMode(screen, SDL_BLENDMODE_BLEND);
    box(screen, WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT, skies[world->wave / 3 % 3], 1);
    box(screen, WIDTH / 2, (GROUND + HEIGHT) / 2, WIDTH, HEIGHT - GROUND, 0x27401f, 1);
    for (int i = 0; i < LANTERNS; i++) draw_lantern(screen, WIDTH * ((float)i + 0.5f) / (int)LANTERNS, world->lanterns[i]);
    for (int i = 0; i < MAX_BATS; i++) {
        const Body *bat = &world->bats[i];
        if (!bat->alive) continue;
        box(screen, bat->x, bat->y + 4 * SDL_sinf((float)world->tick * 0.4f + (float)i), 34, 5, 0x9a5ab8, 1);
        box(screen, bat->x, bat->y, 12, 14, 0xc77de0, 1);
    }
    for (const Body *shot = world->shots; shot < world->shots + MAX_SHOTS; shot++)
        if (shot->alive) box(screen, shot->x, shot->y, 4, 8, 0xe8ff90, 1);
    box(screen, world->x, GROUND - 9, 22, 18, 0x7fd6c2, 1);
    box(screen, world->x, GROUND - 22, 6, 10, 0x7fd6c2, 1);
    for (int point = 0; point < SDL_min(world->score, 78); point++)
        box(screen, 10 + 8 * (float)point, HEIGHT - 14, 5, 10, 0xe8ff90, 1);
}
