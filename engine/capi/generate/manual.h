/* Dalsegno, an adaptive audio engine for games. Licence: MIT OR Apache-2.0.
 *
 *     dsg_engine *engine;
 *     dsg_engine_open(NULL, &engine);
 *     dsg_load(engine, "jungle.dsb", NULL);
 *     dsg_start(engine, "main");
 *     dsg_set(engine, "numberofenemies", 5);
 *     dsg_play(engine, "hit", NULL, NULL);
 *     ...
 *     dsg_engine_destroy(engine);
 *
 * TWO WAYS TO RUN. dsg_engine_open plays through a sound device. With dsg_engine_create the host pulls the audio,
 * by calling dsg_render or dsg_render_i16 in its own callback.
 *
 * ORDER. Calls take effect in the order made, on the first frame that has not been rendered. A batch makes several
 * land together, now or on a chosen frame: see dsg_batch_create.
 *
 * THREADS. Each function says where it may be called.
 *   [any thread]    Any number of threads at once. It may lock and allocate, but never waits for the audio, so keep
 *                   it out of the audio callback.
 *   [audio thread]  One thread at a time for each engine. It never locks, allocates or waits.
 *   [batch]         It also takes a batch in place of the engine.
 * Only a load waits for the disk, and dsg_engine_destroy for a read that is under way. Every function works from
 * atexit, and on a thread that is ending.
 *
 * TOOLS. After dsg_listen, a composer can watch and change the running game with `dalsegno audition --attach`.
 *
 * ERRORS. Functions return a dsg_status, which is negative for an error, and dsg_last_error says what went wrong.
 * NULL is an error except where it is said to be allowed. A destroyed engine, batch or save is an error too, and
 * never a crash. Nothing unwinds out of the library.
 *
 * NAMES are UTF-8, and letter case does not matter. "#" and 16 hex digits stands for the name with that hash.
 * `dalsegno build --header` writes a constant for each name in a bank, so that the compiler catches a misspelt one.
 *
 * COORDINATES are the game's own, once dsg_config says what they are:
 *   Godot, Bevy   the defaults
 *   Unity         axes = DSG_AXES_LEFT
 *   Unreal        axes = DSG_AXES_LEFT_Z_UP, unit = 0.01
 *   2D            unit = 1.0 / the pixels in a metre. With y down the screen, pass {x, 0, y} for a view from above.
 *                 For a view from the side pass {x, -y, 0}, and put the listener's z at half the screen's width.
 *
 * STRUCTS begin with their size, so that programs keep working as the library grows. Begin each, whether it is to be
 * read or filled, with DSG_INIT, which sets the size and zeroes the rest:
 *
 *     dsg_event event = DSG_INIT(dsg_event);
 *     while (dsg_poll(engine, &event) == DSG_OK)
 *         if (event.kind == DSG_EVENT_MARKER) puts(event.name);
 *
 * TEXT in an event lasts as long as the engine. Other text that a function gives out lasts until the same thread
 * calls that function again.
 *
 * This file is generated from the library's source by engine/capi/generate. */
