// fireflies [BANK [SECONDS [PICTURE.bmp]]]
// Arrows move, space fires, P pauses and Escape quits. Given SECONDS it plays itself for that long.
#include <stdio.h>

#include "game.h"

static Input read_keys(void) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    Input input = {keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT], keys[SDL_SCANCODE_SPACE] != 0};
    return input;
}

// Returns false to quit.
static bool handle_events(bool *paused) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key = event.type == SDL_KEYDOWN && !event.key.repeat ? event.key.keysym.sym : 0;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
        if (key == SDLK_p) audio_pause(*paused = !*paused);
    }
    return true;
}

static void save_picture(const World *world, const char *path) {
    SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 32, SDL_PIXELFORMAT_RGB888);
    SDL_Renderer *canvas = SDL_CreateSoftwareRenderer(picture);
    draw(canvas, world);
    SDL_RenderPresent(canvas);
    if (SDL_SaveBMP(picture, path) < 0) fprintf(stderr, "%s\n", SDL_GetError());
    SDL_DestroyRenderer(canvas);
    SDL_FreeSurface(picture);
}

static void play(SDL_Renderer *screen, World *world, int demo_ticks) {
    bool paused = false;
    Uint64 begun = SDL_GetTicks64(), ticks = 0;
    while (handle_events(&paused) && (demo_ticks == 0 || world->tick < demo_ticks)) {
        for (; ticks < (SDL_GetTicks64() - begun) * TICKS_A_SECOND / 1000; ticks++)
            if (!paused) audio_report(world, world_step(world, demo_ticks ? world_autopilot(world) : read_keys()));
        audio_light_lanterns(world);
        draw(screen, world);
        SDL_RenderPresent(screen);
        SDL_Delay(8);
    }
}

int main(int argc, char **argv) {
    static World world;
    SDL_Window *window = NULL;
    SDL_Renderer *screen = NULL;
    bool ready = SDL_Init(SDL_INIT_VIDEO) == 0 && SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &screen) == 0;
    SDL_InitSubSystem(SDL_INIT_AUDIO);
    ready = ready && audio_open(argc > 1 ? argv[1] : "jungle.dsb");
    if (ready) {
        SDL_SetWindowTitle(window, "Fireflies: arrows move, space fires, P pauses");
        world_begin(&world);
        play(screen, &world, argc > 2 ? SDL_atoi(argv[2]) * TICKS_A_SECOND : 0);
        if (argc > 3) save_picture(&world, argv[3]);
    } else {
        fprintf(stderr, "%s\n", SDL_GetError());
    }
    audio_close();
    if (screen) SDL_DestroyRenderer(screen);
    if (window) SDL_DestroyWindow(window);
    SDL_Quit();
    return !ready;
}
