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

#ifndef DALSEGNO_H
#define DALSEGNO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define DSG_INIT(type) ([] { type dsg_value{}; dsg_value.size = sizeof(type); return dsg_value; }())
#else
#define DSG_INIT(type) { .size = sizeof(type) }
#endif

// For dsg_config.quality: windowed sinc. The default, 0, is this, or DSG_QUALITY_SPU for a `ps1` bank.
#define DSG_QUALITY_SINC 1

// Cubic interpolation.
#define DSG_QUALITY_CUBIC 2

// Linear interpolation.
#define DSG_QUALITY_LINEAR 3

// The PlayStation's interpolation.
#define DSG_QUALITY_SPU 4

// For dsg_config.vector_unit: nothing wider than AVX2. The default, 0, is the best there is.
#define DSG_VECTORS_AVX2 1

// Only what every processor of this family has.
#define DSG_VECTORS_BASELINE 2

// No vectors.
#define DSG_VECTORS_PLAIN 3

// For dsg_config.axes: a listener at rest has +x to its right, +y up and -z ahead, as in Godot and Bevy. The default.
#define DSG_AXES_RIGHT 0

// +x right, +y up and +z ahead, as in Unity.
#define DSG_AXES_LEFT 1

// +x right, +z up and +y ahead, as in Blender.
#define DSG_AXES_RIGHT_Z_UP 2

// +y right, +z up and +x ahead, as in Unreal.
#define DSG_AXES_LEFT_Z_UP 3

// For a `grid`: at once. The default, 0, is this for a start, and for a switch what the bank says or the next bar.
#define DSG_GRID_NOW 1

// Every `count` beats from bar 1. A count of 0 is 1.
#define DSG_GRID_BEATS 2

// Every `count` bars from bar 1.
#define DSG_GRID_BARS 3

// The marker named `marker`, or any if that is NULL.
#define DSG_GRID_MARKER 4

// The end of the sequence, or of a loop's pass.
#define DSG_GRID_END 5

// For dsg_switch_options.enter: at the start. The default, 0, is where the bank says, or else this.
#define DSG_ENTER_START 1

// On the beat that the old sequence has reached.
#define DSG_ENTER_SAME 2

// At `label`.
#define DSG_ENTER_LABEL 3

// Where the sequence was last left, or else at its start.
#define DSG_ENTER_LAST 4

// For a `unit`: the length is ignored, and is what the bank says, or else just long enough not to click.
#define DSG_DEFAULT_TIME 0

// The length is in seconds.
#define DSG_SECONDS 1

// The length is in beats of the music that is playing.
#define DSG_BEATS 2

// The length is in bars of the music that is playing.
#define DSG_BARS 3

// For dsg_set_bus: dB, up to 48, added to what the bank, snapshots and scripts set. The one for a volume slider:
// -INFINITY is silence.
#define DSG_BUS_GAIN 0

// The cutoff in Hz; 20000 is off.
#define DSG_BUS_LOWPASS 1

// The send to the reverb, 0 to 1.
#define DSG_BUS_REVERB 2

// The send to the chorus, 0 to 1.
#define DSG_BUS_CHORUS 3

// For dsg_play_options.repeat: until it is stopped. The default, 0, is as the bank says.
#define DSG_REPEAT_LOOP 1

// Its sample plays once.
#define DSG_REPEAT_ONCE 2

// For dsg_sound_control: dB, up to 48. -INFINITY is silence.
#define DSG_SOUND_GAIN 0

// Semitones, from -96 to 96.
#define DSG_SOUND_PITCH 1

// From -1, the left, to 1.
#define DSG_SOUND_PAN 2

// The cutoff in Hz; 20000 is off.
#define DSG_SOUND_LOWPASS 3

// For dsg_sound_info.state: it has ended, or never started.
#define DSG_STATE_ENDED 0

// It plays, whether or not it is heard.
#define DSG_STATE_PLAYING 1

// It waits for its grid or its frame.
#define DSG_STATE_WAITING 2

// It stands still, by its own pause or one above it.
#define DSG_STATE_PAUSED 3

// It has been stopped, and is fading or running its `on stop` handlers.
#define DSG_STATE_STOPPING 4

// For dsg_import_options.format: 8-bit samples, with silence at 128. The default, 0, is a whole file.
#define DSG_FORMAT_U8 1

// 16-bit samples.
#define DSG_FORMAT_I16 2

// Floats from -1 to 1. They are kept at 16 bits.
#define DSG_FORMAT_F32 3

// For dsg_entry.kind: a bank, which comes before all that it holds.
#define DSG_ENTRY_BANK 1

// A register. Its named values follow it.
#define DSG_ENTRY_REGISTER 2

// A named value of a register.
#define DSG_ENTRY_VALUE 3

// A sound.
#define DSG_ENTRY_SOUND 4

// A sequence. Its labels and parts follow it.
#define DSG_ENTRY_SEQUENCE 5

// A marker or label in a sequence.
#define DSG_ENTRY_LABEL 6

// A track or stem of a sequence.
#define DSG_ENTRY_PART 7

// A declared player.
#define DSG_ENTRY_PLAYER 8

// A bus.
#define DSG_ENTRY_BUS 9

// A snapshot.
#define DSG_ENTRY_SNAPSHOT 10

// For a log's `level`: a bank came or went, or the device changed.
#define DSG_LOG_INFO 1

// Part of a file was skipped or mended, or a stream was late.
#define DSG_LOG_WARNING 2

// Something went wrong, and the rest plays on.
#define DSG_LOG_ERROR 3

// For dsg_config.speakers: two channels, left and right. Channels are always in WAV's order.
#define DSG_SPEAKERS_STEREO 0

// One channel.
#define DSG_SPEAKERS_MONO 1

// Two, with sounds that have a place filtered as a head would.
#define DSG_SPEAKERS_HEADPHONES 2

// Four: left, right, back left and back right.
#define DSG_SPEAKERS_QUAD 3

// Six: left, right, centre, LFE, surround left and surround right.
#define DSG_SPEAKERS_5_1 4

// Eight: left, right, centre, LFE, back left, back right, side left and side right.
#define DSG_SPEAKERS_7_1 5

// What a function returns. Errors are negative. A refused call changes nothing.
enum dsg_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Done.
    DSG_OK = 0,
    // Not an error: there is no event, no further device, or no save yet.
    DSG_EMPTY = 1,
    // A pointer is NULL, text is not UTF-8, a struct's size is not set, or a number is NaN or out of range.
    DSG_ERROR_ARGUMENT = -1,
    // The engine, batch or save has been destroyed, or is not of the kind that this function takes.
    DSG_ERROR_HANDLE = -2,
    // No loaded bank has that name as that kind of thing.
    DSG_ERROR_UNKNOWN_NAME = -3,
    // There is no room just now. The call may be made again.
    DSG_ERROR_FULL = -4,
    // A file cannot be read, or an address cannot be listened on.
    DSG_ERROR_IO = -5,
    // The bank is damaged, too new, too large for this engine, or at odds with one that is loaded.
    DSG_ERROR_BANK = -6,
    // The save is damaged or too new.
    DSG_ERROR_SAVE = -7,
    // There is no such sound device, or this engine or library has none of its own.
    DSG_ERROR_DEVICE = -8,
    // No recording is being made, one is already, or it has a gap.
    DSG_ERROR_RECORDING = -9,
    // A fault in Dalsegno itself.
    DSG_ERROR_INTERNAL = -10,
    // An audio or MIDI file is damaged, of an unknown kind or past a limit, or this library reads none.
    DSG_ERROR_FILE = -11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dsg_status dsg_status;
#else
typedef int32_t dsg_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of event. Later versions may add more, so ignore any that you do not know.
enum dsg_event_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None of those below.
    DSG_EVENT_OTHER = 0,
    // A beat began in some player.
    DSG_EVENT_BEAT = 1,
    // A bar began. It follows the bar's first beat, on the same frame.
    DSG_EVENT_BAR = 2,
    // The music passed a marker, or a sound one of its sample's.
    DSG_EVENT_MARKER = 3,
    // A script ran `emit`.
    DSG_EVENT_EMIT = 4,
    // A script changed a global register.
    DSG_EVENT_REGISTER = 5,
    // A sequence began.
    DSG_EVENT_SEQUENCE_START = 6,
    // A sequence is over, though it may ring on.
    DSG_EVENT_SEQUENCE_END = 7,
    // The music jumped: to the label named, round a loop, or by a seek.
    DSG_EVENT_JUMP = 8,
    // A sound started, or a chain went on to its next sample.
    DSG_EVENT_SOUND_START = 9,
    // A sound that started is over, for whatever reason.
    DSG_EVENT_SOUND_END = 10,
    // A sound is fading out to make room for another.
    DSG_EVENT_SOUND_STOLEN = 11,
    // A sound was refused. No end follows.
    DSG_EVENT_SOUND_BLOCKED = 12,
    // Something went wrong, and the rest plays on.
    DSG_EVENT_ERROR = 13,
    // The stream named was not read in time. It comes back in its right place.
    DSG_EVENT_STARVED = 14,
    // The audio moved to the device named or, if the name is empty, there is none and time runs on in silence.
    DSG_EVENT_DEVICE_CHANGED = 15,
    // A note of the part named began. See dsg_report_notes.
    DSG_EVENT_NOTE_ON = 16,
    // It was let go.
    DSG_EVENT_NOTE_OFF = 17,
    // A line of dialogue began, or goes on after a restore. It follows the line's DSG_EVENT_SOUND_START.
    DSG_EVENT_SUBTITLE = 18,
    // A line was cut short, and `reason` says why. This comes before the subtitle of any line that takes its place.
    DSG_EVENT_INTERRUPTED = 19,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dsg_event_kind dsg_event_kind;
#else
typedef uint32_t dsg_event_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An engine, or a batch of calls for one.
typedef struct dsg_engine dsg_engine;

// Where the game writes the audio of a feed.
typedef struct dsg_feed dsg_feed;

// A forecast that has been asked for.
typedef struct dsg_forecast dsg_forecast;

// A save that has been asked for.
typedef struct dsg_save dsg_save;

// A copy of what a bus plays.
typedef struct dsg_tap dsg_tap;

// UTF-8 that ends in a NUL. It is read during the call and not kept.
typedef const char *dsg_text;

// What is fixed when an engine is made. Zero picks the default, which is given in brackets.
typedef struct dsg_config {
    // Set by DSG_INIT.
    uint32_t size;
    // Frames a second, from 8000 to 192000 (48000).
    uint32_t rate;
    // Decides every random choice.
    uint64_t seed;
    // The id or name of the device for dsg_engine_open (the system's default, wherever that moves).
    dsg_text device;
    // The frames to ask the device for in each buffer (512).
    uint32_t buffer;
    // The resampler: a DSG_QUALITY_ constant.
    uint32_t quality;
    // The widest vector unit to use: a DSG_VECTORS_ constant. All give the same samples.
    uint32_t vector_unit;
    // If not 0, leaves out reverb and chorus.
    uint32_t dry;
    // If not 0, dsg_render waits for streams, so that they never starve. For rendering faster than real time.
    uint32_t offline;
    // The most voices that are audible at once; a bank may ask for fewer (256).
    uint32_t voices;
    // Sounds that play at once, heard or not (512).
    uint32_t sounds;
    // Players that are open at once (32).
    uint32_t players;
    // Emitters that exist at once (512).
    uint32_t emitters;
    // Global registers in all the banks that are ever loaded (1024).
    uint32_t registers;
    // Buses in all the banks that are ever loaded (64).
    uint32_t buses;
    // Banks that are loaded at once (16).
    uint32_t banks;
    // Calls that may wait for the renderer, and a quarter as many that may wait for their frame (2048).
    uint32_t queue;
    // Events that may wait to be polled (1024).
    uint32_t events;
    // Streamed samples that play at once (24).
    uint32_t streams;
    // Must be 0.
    uint32_t reserved;
    // If not 0, no thread is started to read streams and free banks: the host calls dsg_pump instead. Where there
    // are no threads, as in a browser, this is always so.
    uint32_t pumped;
    // What the player listens on, and so the channels of each frame: a DSG_SPEAKERS_ constant (stereo).
    uint32_t speakers;
    // Which way the game's coordinates run: a DSG_AXES_ constant. With the wrong hand, left and right change places.
    uint32_t axes;
    // The metres in one unit of the game's positions and velocities (1).
    float unit;
} dsg_config;

// A sound device that can play.
typedef struct dsg_device {
    // Set by DSG_INIT.
    uint32_t size;
    // 1 if the system's default is this one.
    uint32_t is_default;
    // Stays the same from run to run, so a game may keep it among its settings.
    const char *id;
    // For showing to the player.
    const char *name;
} dsg_device;

// Called once, when the engine has finished with what `user` stands for, or has refused it: on the engine's streams
// thread, or inside the call that gives it, loads, pumps or destroys. It must not call Dalsegno.
typedef void (*dsg_release_fn)(void *user);

// Reads up to `length` bytes from `offset` in a bank's file. Returns how many, or a negative number if it failed.
// It is called inside the load and then on the streams thread, never on two at once. It must not call Dalsegno.
typedef int64_t (*dsg_read_fn)(void *user, uint64_t offset, void *buffer, size_t length);

// How to change sequence. What is zero comes from the bank's transitions.
typedef struct dsg_switch_options {
    // Set by DSG_INIT.
    uint32_t size;
    // When: a DSG_GRID_ constant.
    uint32_t grid;
    // The beats or bars of that grid.
    uint32_t count;
    // Where to enter: a DSG_ENTER_ constant.
    uint32_t enter;
    // The marker of DSG_GRID_MARKER.
    dsg_text marker;
    // The label of DSG_ENTER_LABEL.
    dsg_text label;
    // The player, if it is not `main`.
    dsg_text player;
    // A sequence to play in between.
    dsg_text via;
    // The length of a cross-fade.
    double fade;
    // Its unit, such as DSG_SECONDS.
    uint32_t fade_unit;
    // Must be 0.
    uint32_t reserved;
    // How long the old sequence fades out, in place of `fade`.
    double fade_out;
    // How long the new one fades in, in place of `fade`.
    double fade_in;
    // The unit of `fade_out`.
    uint32_t fade_out_unit;
    // The unit of `fade_in`.
    uint32_t fade_in_unit;
} dsg_switch_options;

// One playing sound; never 0. Once the sound has ended, calls that name it do nothing.
typedef uint64_t dsg_sound;

// A place, a velocity or a direction, in the game's axes and unit. Each field says what it is by default.
typedef struct dsg_vector {
    // To the right of a listener at rest.
    float x;
    // Above it.
    float y;
    // Behind it.
    float z;
} dsg_vector;

// How to play a sound. All of it holds from the first sample, on top of what the bank says. Zero changes nothing.
typedef struct dsg_play_options {
    // Set by DSG_INIT.
    uint32_t size;
    // A DSG_REPEAT_ constant.
    uint32_t repeat;
    // The emitter that it comes from.
    dsg_text emitter;
    // The marker of DSG_GRID_MARKER.
    dsg_text marker;
    // In dB.
    float gain;
    // In semitones.
    float pitch;
    // From -1 to 1.
    float pan;
    // A cutoff in Hz.
    float lowpass;
    // How far into its sample it starts.
    double from;
    // The length of a fade in.
    double fade;
    // The unit of `from`; 0 is seconds.
    uint32_t from_unit;
    // The unit of `fade`; 0 is seconds.
    uint32_t fade_unit;
    // What it waits for in `main`, or else in the oldest player: a DSG_GRID_ constant. With no music it plays at once.
    uint32_t grid;
    // The beats or bars of that grid.
    uint32_t count;
} dsg_play_options;

// The first value of a local register.
typedef struct dsg_local {
    // The register.
    dsg_text name;
    // From 0 to 127.
    float value;
} dsg_local;

// What dsg_sound_query fills. Times are those of the sound's sample, whatever its pitch. For a sound with no sample,
// they are those of the oldest sound that it plays.
typedef struct dsg_sound_info {
    // Set by DSG_INIT.
    uint32_t size;
    // A DSG_STATE_ constant.
    uint32_t state;
    // Seconds into its sample, as far as has been rendered. It goes back with each pass of a loop.
    double position;
    // The seconds in its sample. Until that has been picked, the longest that it may be.
    double length;
} dsg_sound_info;

// What a sound, a sequence or a feed from outside a bank is, and how it is to play.
typedef struct dsg_import_options {
    // Set by DSG_INIT.
    uint32_t size;
    // A DSG_REPEAT_ constant.
    uint32_t repeat;
    // Where it plays. Otherwise a sound is on `sfx` and a sequence on `music`.
    dsg_text bus;
    // A sound or sequence whose bus, limits, gain and other settings it takes, but not its script. By default that is
    // the one of its own name, if a bank has one.
    dsg_text like;
    // For PCM: a DSG_FORMAT_ constant.
    uint32_t format;
    // Its frames a second, from 1000 to 768000.
    uint32_t rate;
    // 1, or 2 that are interleaved. 0 is 1.
    uint32_t channels;
    // The first frame of PCM that repeats when the sound loops.
    uint32_t loop_start;
    // The frame after the last that does. With 0, all of it repeats.
    uint32_t loop_end;
    // Must be 0.
    uint32_t reserved;
} dsg_import_options;

// What dsg_feed_query fills.
typedef struct dsg_feed_info {
    // Set by DSG_INIT.
    uint32_t size;
    // The frames that have been written and not yet played.
    uint32_t fill;
    // How often it has run dry while it was playing.
    uint64_t underruns;
} dsg_feed_info;

// One thing in a bank. Fields that do not apply to its kind are empty or 0. Later versions may add fields, and kinds.
typedef struct dsg_entry {
    // How large the library has made it.
    uint32_t size;
    // A DSG_ENTRY_ constant.
    uint32_t kind;
    // As the composer wrote it.
    const char *name;
    // The bank that holds it. It is empty for what was loaded from outside a bank.
    const char *bank;
    // A value's register, a label's or part's sequence, or a bus's parent.
    const char *owner;
    // What the composer says of a register.
    const char *doc;
    // The length of a sequence as written, or of a sound's longest sample.
    double seconds;
    // A register's default, or a named value's number.
    int32_t value;
    // 1 if each sound, emitter and player has its own of this register.
    uint32_t is_local;
    // 1 if scripts write this register, and the game reads it.
    uint32_t is_out;
    // 1 if this sound or sequence repeats until it is stopped.
    uint32_t is_looping;
} dsg_entry;

// Takes one entry, which lasts with its texts until it returns. It may call Dalsegno.
typedef void (*dsg_entry_fn)(void *user, const struct dsg_entry *entry);

// Takes one message, which lasts until it returns. It is called on the streams thread or inside dsg_pump, never on two
// threads at once. It must not call Dalsegno.
typedef void (*dsg_log_fn)(void *user, uint32_t level, const char *message);

// Changes a bus's audio in place. `planes` holds `frames` samples of its first channel, then as many of the next, and
// so on, in WAV's order. On headphones those after the first two are the engine's own and may change, so treat them
// all alike. Returns the frames for which it may still sound once its input has fallen silent; after those it is not
// called until the bus sounds again. It is called on the audio thread, where it must not lock, allocate, wait or call
// Dalsegno.
typedef uint32_t (*dsg_effect_fn)(void *user, float *planes, uint32_t channels, uint32_t frames);

// The output's loudness by EBU R 128. Each is -INFINITY in silence, and changes ten times a second.
typedef struct dsg_loudness {
    // Set by DSG_INIT.
    uint32_t size;
    // Over the last 0.4 s, in LUFS.
    float momentary;
    // Over the last 3 s.
    float short_term;
    // Since measuring began, with the pauses left out.
    float integrated;
    // The highest since then, in dBTP.
    float true_peak;
} dsg_loudness;

// Something that happened. Fields that do not apply to its kind are 0 or "", and never NULL. Its texts last
// as long as the engine, so an event may be copied and kept.
typedef struct dsg_event {
    // Set by DSG_INIT.
    uint32_t size;
    // What happened.
    dsg_event_kind kind;
    // When. An event can be polled before it is heard, except by dsg_poll_heard.
    uint64_t frame;
    // The hash of `name`.
    uint64_t id;
    // The sound that it is about, if the game played it.
    dsg_sound sound;
    // The marker, sequence, sound, register or other thing that it is about.
    const char *name;
    // The player that it happened in.
    const char *player;
    // The sequence that it happened in.
    const char *sequence;
    // The statement that caused it, and where that was written.
    const char *source;
    // Why it happened or, for an error, what went wrong.
    const char *reason;
    // A register's new value.
    int32_t value;
    // The bar of a beat, from 1.
    int32_t bar;
    // The beat within that bar, from 1.
    int32_t beat;
    // Always 0.
    uint32_t reserved;
    // A note's key, as it sounds.
    uint32_t key;
    // A note's velocity.
    uint32_t velocity;
    // A note's MIDI channel, from 1.
    uint32_t channel;
    // The frames that a note or a beat will last if the tempo holds, or 0 for a note that the game is holding.
    uint32_t length;
    // The emitter of the sound that it is about or that it happened in.
    const char *emitter;
    // The path, in its project, of the sample that this sound picked.
    const char *sample;
    // A line's text.
    const char *text;
    // Who says it.
    const char *speaker;
    // The hash of `emitter`.
    uint64_t emitter_id;
    // How long a line has to go, if it is left alone.
    double seconds;
} dsg_event;

// What is being heard now. Frames count from the engine's first.
typedef struct dsg_clock {
    // Set by DSG_INIT.
    uint32_t size;
    // Frames a second.
    uint32_t rate;
    // The frame that is leaving the speakers. It moves smoothly between buffers, and never back unless
    // dsg_set_extra_latency adds to the delay.
    uint64_t heard;
    // The first frame that has not been rendered, and so the earliest on which a call can land.
    uint64_t rendered;
    // The frame on which the next beat falls, if the tempo holds.
    uint64_t next_beat;
    // 1 while `main`, or else the oldest player, is heard. Otherwise `next_beat` and the rest are 0.
    uint32_t has_beat;
    // From 1; a pickup lies in bar 0.
    int32_t bar;
    // From 1, within the bar.
    int32_t beat;
    // How much of the beat has passed, from 0 to 1.
    float phase;
} dsg_clock;

// A bus's recent level, where 1 is full scale.
typedef struct dsg_meter {
    // Set by DSG_INIT.
    uint32_t size;
    // The left channel's peak.
    float peak_left;
    // The right channel's.
    float peak_right;
    // The left channel's RMS.
    float rms_left;
    // The right channel's.
    float rms_right;
    // The dB that its compressors take off, and on the master the limiter too.
    float reduction;
} dsg_meter;

// How busy the engine is.
typedef struct dsg_stats {
    // Set by DSG_INIT.
    uint32_t size;
    // Voices that are being mixed.
    uint32_t voices;
    // Voices that keep their place but are not heard.
    uint32_t virtual_voices;
    // Sounds that are playing.
    uint32_t sounds;
    // Players that are open.
    uint32_t players;
    // Time spent rendering over the time rendered, in about the last half second. Near 1 the audio breaks up.
    float load;
    // Events that were dropped because too many were waiting to be polled.
    uint64_t lost_events;
    // How often the engine's own device has said that it ran dry. It is 0 where the host pulls the audio.
    uint64_t underruns;
} dsg_stats;

// Where a player is heard to be.
typedef struct dsg_song {
    // Set by DSG_INIT.
    uint32_t size;
    // 1 while it stands still.
    uint32_t paused;
    // The hash of the name of the sequence that it is playing.
    uint64_t sequence;
    // From the start of that, at its written tempo. A loop or a jump takes it back.
    double seconds;
    // The sequence's length, in the same seconds.
    double length;
    // The same place in beats, from 0 at bar 1. A pickup's are negative.
    double beats;
    // The beats that the player has played, counted on through loops, jumps, switches and calls. Until the first of
    // those it equals `beats`, and it always has the same fraction. dsg_batch_submit_on goes by it.
    double count;
    // Beats a minute, with what scripts have made of the tempo.
    double tempo;
    // From 1; a pickup lies in bar 0.
    int32_t bar;
    // From 1, within the bar.
    int32_t beat;
} dsg_song;

// How a forecast stands.
typedef struct dsg_forecast_state {
    // Set by DSG_INIT.
    uint32_t size;
    // 1 once it can no longer be trusted: the game has made a call that may change the music, the music has departed
    // from it, or all of it has been rendered.
    uint32_t stale;
    // The first frame that it covers, which is the first that had not been rendered.
    uint64_t start;
    // The frame after its last.
    uint64_t end;
    // How many events it holds.
    uint32_t count;
    // Always 0.
    uint32_t reserved;
} dsg_forecast_state;

// How much of a save is restored.
typedef struct dsg_restore_options {
    // Set by DSG_INIT.
    uint32_t size;
    // Must be 0.
    uint32_t reserved;
    // Up to 16 buses, with commas between them, such as "music,ambience". All that is on them, or on those below them,
    // plays on as it is, and nothing that the save has there is brought back.
    dsg_text keep;
} dsg_restore_options;

// Where and how a game listens for tools. NULL picks the default, which is given in brackets.
typedef struct dsg_listen_options {
    // Set by DSG_INIT.
    uint32_t size;
    // Must be 0.
    uint32_t reserved;
    // An IP address and a port, such as "0.0.0.0:7340" (a free port on loopback, which no other machine can reach).
    dsg_text address;
    // What a tool must know: 8 to 128 bytes, on one line (a new random one).
    dsg_text token;
    // What tools call the game (the name of the program).
    dsg_text name;
    // Where it leaves its address and token for the user's tools (where they look).
    dsg_text folder;
} dsg_listen_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What went wrong in the calling thread's last call that failed, in words. Never NULL.
// [any thread]
const char *dsg_last_error(void);

// The library's version, such as "1.2.3".
// [any thread]
const char *dsg_version(void);

// Makes an engine whose audio the host pulls with dsg_render. `config` may be NULL.
// [any thread]
dsg_status dsg_engine_create(const struct dsg_config *config, struct dsg_engine **engine);

// Destroys an engine or a batch; NULL does nothing. When it returns the engine is silent, its threads have ended,
// every `release` has been called and nothing that the host lent is read again. For that it waits for a read, a load
// or a dsg_render that is under way. The engine's batches then refuse every call, and its saves keep what they have;
// both must still be destroyed.
// [any thread]
dsg_status dsg_engine_destroy(struct dsg_engine *engine);

// Makes a batch. Functions marked [batch] take it in place of the engine, and their calls then wait to land
// together, so that no script sees some of them without the rest. Destroy it with dsg_engine_destroy.
// [any thread]
dsg_status dsg_batch_create(struct dsg_engine *engine, struct dsg_engine **batch);

// Sends a batch's calls, to land on exactly `frame` of the clock, or at once if that is 0 or has been rendered.
// The batch is then empty and can be used again. If it is refused it keeps its calls.
// [any thread]
dsg_status dsg_batch_submit(struct dsg_engine *batch, uint64_t frame);

// The hash of a name, as in dsg_event.id and the _ID constants of `dalsegno build --header`.
// [any thread]
dsg_status dsg_id(dsg_text name, uint64_t *id);

// Makes an engine that plays through a sound device. It follows the system's default and outlives the loss of a
// device. While there is none it runs in silence, and looks for one. `config` may be NULL.
// [any thread]
dsg_status dsg_engine_open(const struct dsg_config *config, struct dsg_engine **engine);

// Lists the devices: count `index` up from 0, which makes a fresh list, until it returns DSG_EMPTY.
// [any thread]
dsg_status dsg_list_device(uint32_t index, struct dsg_device *device);

// The device that is playing, or DSG_EMPTY if there is none.
// [any thread]
dsg_status dsg_get_device(struct dsg_engine *engine, struct dsg_device *device);

// Moves to the device with this id or name or, with NULL, follows the system's default. While a chosen device is
// away, the default stands in for it. If it is listed but will not open, DSG_EVENT_ERROR says why.
// [any thread]
dsg_status dsg_set_device(struct dsg_engine *engine, dsg_text device);

// On Android, call this before dsg_engine_open or dsg_list_device, which are refused until then. `java_vm` is the
// JavaVM pointer, and `context` a jobject for any Context, such as the activity. A local reference will do, as only
// the application's context is kept. Calling it again changes nothing. An engine from dsg_engine_create has no need
// of it. Elsewhere, and in a library without sound devices, it returns DSG_ERROR_DEVICE.
// [any thread]
dsg_status dsg_set_android_context(void *java_vm, void *context);

// Fills `samples` with so many interleaved frames, from -1 to 1. They are stereo unless dsg_config.speakers or
// dsg_set_output_speakers says otherwise. If it fails it leaves silence, but a host that uses other layouts must then
// clear the buffer itself. It never locks, allocates or waits, and the samples do not depend on how they are cut into
// buffers.
// [audio thread]
dsg_status dsg_render(struct dsg_engine *engine, float *samples, uint32_t frames);

// The same as dsg_render, rounded to 16 bits.
// [audio thread]
dsg_status dsg_render_i16(struct dsg_engine *engine, int16_t *samples, uint32_t frames);

// The frames by which the limiter delays the output: the engine's frame N is frame N + latency of it.
// [audio thread]
dsg_status dsg_latency(struct dsg_engine *engine, uint32_t *frames);

// Says that the host's buffers are for these speakers from now on, as when it has opened another device. While the
// engine mixes for others, each of their channels goes to the nearest.
// [audio thread]
dsg_status dsg_set_output_speakers(struct dsg_engine *engine, uint32_t speakers);

// Tells the clock how many frames pass between a call of dsg_render and its first frame being heard.
// [audio thread]
dsg_status dsg_set_output_latency(struct dsg_engine *engine, uint32_t frames);

// Loads a bank from a file, on the calling thread. Several may be loaded. One of the same name is replaced, and
// the music keeps its place. `id`, which may be NULL, gets the hash of the bank's name.
// [any thread]
dsg_status dsg_load(struct dsg_engine *engine, dsg_text path, uint64_t *id);

// The same from memory, whose samples are not copied if it starts on an even address. It must stay unchanged until
// `release` is called or, if that is NULL, until the engine is destroyed.
// [any thread]
dsg_status dsg_load_memory(struct dsg_engine *engine,
                           const void *bytes,
                           size_t length,
                           dsg_release_fn release,
                           void *user,
                           uint64_t *id);

// The same through the game's own file system, for a file of `length` bytes. `release` may be NULL.
// [any thread]
dsg_status dsg_load_reader(struct dsg_engine *engine,
                           dsg_read_fn read,
                           uint64_t length,
                           dsg_release_fn release,
                           void *user,
                           uint64_t *id);

// Unloads the sound or sequence from outside that has this name, or else the bank. What it is playing fades out.
// [any thread]
dsg_status dsg_unload(struct dsg_engine *engine, dsg_text bank);

// For an engine made with dsg_config.pumped, reads streams ahead and frees the banks that are gone. Call it at least
// every 50 ms. For any other engine it only tells the log what waits.
// [any thread]
dsg_status dsg_pump(struct dsg_engine *engine);

// Opens a player, declared or named after its sequence. Starting one that runs does nothing.
// [any thread] [batch]
dsg_status dsg_start(struct dsg_engine *engine, dsg_text player);

// The same, on a grid of `main`, or else of the oldest player. `marker` may be NULL.
// [any thread] [batch]
dsg_status dsg_start_on(struct dsg_engine *engine, dsg_text player, uint32_t grid, uint32_t count, dsg_text marker);

// Changes what a player plays. `options` may be NULL.
// [any thread] [batch]
dsg_status dsg_switch(struct dsg_engine *engine, dsg_text sequence, const struct dsg_switch_options *options);

// Makes a player play a sequence, and then go on where it was.
// [any thread] [batch]
dsg_status dsg_call(struct dsg_engine *engine, dsg_text player, dsg_text sequence);

// Makes a player jump to a label of the sequence that it is playing.
// [any thread] [batch]
dsg_status dsg_goto(struct dsg_engine *engine, dsg_text player, dsg_text label);

// Silences the tracks or stems of one name in a sequence whatever its scripts say or, with 0, lets them sound.
// [any thread] [batch]
dsg_status dsg_silence(struct dsg_engine *engine, dsg_text sequence, dsg_text part, uint32_t silent);

// Writes a global register. The value saturates to 0..127. It never finds the queue full, and an unknown name is
// reported as an event.
// [any thread] [batch]
dsg_status dsg_set(struct dsg_engine *engine, dsg_text name, int32_t value);

// The same for a local register of an emitter or a player.
// [any thread] [batch]
dsg_status dsg_set_local(struct dsg_engine *engine, dsg_text target, dsg_text name, int32_t value);

// Plays a sound, from `emitter` unless that is NULL. An emitter comes into being when it is first named. `sound`
// may be NULL, and gets 0 if the call fails. If the sound's own limits refuse it, DSG_EVENT_SOUND_BLOCKED follows.
// [any thread] [batch]
dsg_status dsg_play(struct dsg_engine *engine, dsg_text name, dsg_text emitter, dsg_sound *sound);

// Stops every player, sequence, sound, emitter or bus of this name, after its `on stop` handlers. It never finds
// the queue full.
// [any thread] [batch]
dsg_status dsg_stop(struct dsg_engine *engine, dsg_text target);

// The same, over a length of time.
// [any thread] [batch]
dsg_status dsg_fade_out(struct dsg_engine *engine, dsg_text target, double length, uint32_t unit);

// Holds everything of this name where it is.
// [any thread] [batch]
dsg_status dsg_pause(struct dsg_engine *engine, dsg_text target);

// Lets it go on.
// [any thread] [batch]
dsg_status dsg_resume(struct dsg_engine *engine, dsg_text target);

// dsg_set_local for one sound. If the sound has an emitter this writes the emitter's register, which all the sounds
// on that emitter share.
// [any thread] [batch]
dsg_status dsg_sound_set(struct dsg_engine *engine, dsg_sound sound, dsg_text name, int32_t value);

// dsg_stop for one sound. One that is waiting for its frame never starts.
// [any thread] [batch]
dsg_status dsg_sound_stop(struct dsg_engine *engine, dsg_sound sound);

// dsg_fade_out for one sound.
// [any thread] [batch]
dsg_status dsg_sound_fade_out(struct dsg_engine *engine, dsg_sound sound, double length, uint32_t unit);

// dsg_pause for one sound.
// [any thread] [batch]
dsg_status dsg_sound_pause(struct dsg_engine *engine, dsg_sound sound);

// dsg_resume for one sound.
// [any thread] [batch]
dsg_status dsg_sound_resume(struct dsg_engine *engine, dsg_sound sound);

// Places an emitter. If `velocity` is NULL, Doppler follows successive positions. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_move_emitter(struct dsg_engine *engine,
                            dsg_text emitter,
                            const struct dsg_vector *position,
                            const struct dsg_vector *velocity);

// Forgets an emitter. Its one-shots play out where it was, and its loops stop.
// [any thread] [batch]
dsg_status dsg_remove_emitter(struct dsg_engine *engine, dsg_text emitter);

// Places listener 0; `velocity` may be NULL. Until then it is at the origin, and faces as dsg_config.axes says.
// It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_move_listener(struct dsg_engine *engine,
                             const struct dsg_vector *position,
                             const struct dsg_vector *velocity,
                             const struct dsg_vector *forward,
                             const struct dsg_vector *up);

// Moves one setting of a bus, a DSG_BUS_ constant, over a length of time. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_set_bus(struct dsg_engine *engine,
                       dsg_text bus,
                       uint32_t setting,
                       float value,
                       double length,
                       uint32_t unit);

// The same for a setting of one of its effects, such as "presence.hz", or for a send, such as "sends.cave". The value
// is in the project file's unit. It takes the place of the bank's, and snapshots lie over it.
// [any thread] [batch]
dsg_status dsg_set_bus_value(struct dsg_engine *engine,
                             dsg_text bus,
                             dsg_text setting,
                             float value,
                             double length,
                             uint32_t unit);

// Lays a snapshot of the mix on top of the others.
// [any thread] [batch]
dsg_status dsg_snapshot(struct dsg_engine *engine, dsg_text name, double length, uint32_t unit);

// Lifts a snapshot, which restores what lies under it.
// [any thread] [batch]
dsg_status dsg_release(struct dsg_engine *engine, dsg_text name, double length, uint32_t unit);

// dsg_play with `options`, which may be NULL, and with `count` first values of local registers. On an emitter those
// are the emitter's registers.
// [any thread] [batch]
dsg_status dsg_play_with(struct dsg_engine *engine,
                         dsg_text name,
                         const struct dsg_play_options *options,
                         const struct dsg_local *locals,
                         uint32_t count,
                         dsg_sound *sound);

// Moves one setting of a sound, a DSG_SOUND_ constant, over a length of time. It replaces the game's last value, and
// acts on top of the bank and scripts. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_sound_control(struct dsg_engine *engine,
                             dsg_sound sound,
                             uint32_t setting,
                             float value,
                             double length,
                             uint32_t unit);

// Cross-fades a sound and its layers to so many seconds into their samples. Past the end, a loop wraps and any other
// sample ends.
// [any thread] [batch]
dsg_status dsg_sound_seek(struct dsg_engine *engine, dsg_sound sound, double seconds);

// Says whether a sound is playing, where it is and how long it is. The game's own play, seek, pause, resume and stop
// of it are seen at once, and all else after the next buffer.
// [any thread]
dsg_status dsg_sound_query(struct dsg_engine *engine, dsg_sound sound, struct dsg_sound_info *info);

// dsg_set with a fraction. Conditions see the nearest whole number, while binds, curves, layers and blends follow in
// between.
// [any thread] [batch]
dsg_status dsg_set_float(struct dsg_engine *engine, dsg_text name, float value);

// dsg_set_local with a fraction.
// [any thread] [batch]
dsg_status dsg_set_local_float(struct dsg_engine *engine, dsg_text target, dsg_text name, float value);

// dsg_sound_set with a fraction.
// [any thread] [batch]
dsg_status dsg_sound_set_float(struct dsg_engine *engine, dsg_sound sound, dsg_text name, float value);

// Makes a sound from `length` bytes of PCM, or of a file in any format that a project can use. It works on the calling
// thread, and the bytes are not kept. `options` may be NULL. Until dsg_unload is given its name, the sound stands in
// for any other of that name. It takes no place among dsg_config.banks.
// [any thread]
dsg_status dsg_load_sound(struct dsg_engine *engine,
                          dsg_text name,
                          const void *bytes,
                          size_t length,
                          const struct dsg_import_options *options);

// The same for a sequence, from a MIDI file with its markers and commands. It plays on the instruments of the loaded
// bank that has the most.
// [any thread]
dsg_status dsg_load_sequence(struct dsg_engine *engine,
                             dsg_text name,
                             const void *bytes,
                             size_t length,
                             const struct dsg_import_options *options);

// Makes a sound whose audio the game writes while it plays, through a ring of `capacity` frames. `options` gives its
// rate and channels, and a format of DSG_FORMAT_I16 or DSG_FORMAT_F32. Play it, stop it and unload it by its name.
// [any thread]
dsg_status dsg_load_feed(struct dsg_engine *engine,
                         dsg_text name,
                         uint32_t capacity,
                         const struct dsg_import_options *options,
                         struct dsg_feed **feed);

// Adds as many frames from `length` bytes as there is room for. `frames`, which may be NULL, gets how many.
// [any thread]
dsg_status dsg_feed_write(struct dsg_feed *feed, const void *bytes, size_t length, uint32_t *frames);

// Says how full a feed is, and how often it has run dry.
// [any thread]
dsg_status dsg_feed_query(struct dsg_feed *feed, struct dsg_feed_info *info);

// Ends the writing, before or after the engine is destroyed; NULL does nothing. What has been written plays on.
// [any thread]
dsg_status dsg_feed_destroy(struct dsg_feed *feed);

// Begins to copy what a bus plays, after its effects and its gain. Up to `capacity` frames wait to be taken.
// [any thread]
dsg_status dsg_tap_create(struct dsg_engine *engine, dsg_text bus, uint32_t capacity, struct dsg_tap **tap);

// Takes up to `frames` of the oldest frames that are waiting, as interleaved stereo. `taken` gets how many, and `lost`
// how many have ever been dropped because too many were waiting. Either may be NULL.
// [any thread]
dsg_status dsg_tap_read(struct dsg_tap *tap, float *samples, uint32_t frames, uint32_t *taken, uint64_t *lost);

// Takes all the frames that are waiting, and gives the spectrum of the latest 2 * `count`. `count` is a power of two
// from 16 to 8192. The bins lie evenly from 0 Hz to just under half the engine's rate, and a sine in both channels
// reads as its amplitude.
// [any thread]
dsg_status dsg_tap_spectrum(struct dsg_tap *tap, float *bins, uint32_t count);

// Ends a tap, before or after the engine is destroyed; NULL does nothing.
// [any thread]
dsg_status dsg_tap_destroy(struct dsg_tap *tap);

// Calls `each` for everything in the bank of this name before it returns. With a `bank` of NULL it lists every bank,
// and then all that was loaded from outside one.
// [any thread]
dsg_status dsg_list(struct dsg_engine *engine, dsg_text bank, dsg_entry_fn each, void *user);

// Has `log` told of errors, warnings and news within a few milliseconds, whether or not the game polls for events.
// Once this has returned, the callback before it is not called again. `log` may be NULL.
// [any thread]
dsg_status dsg_set_log(struct dsg_engine *engine, dsg_log_fn log, void *user);

// Puts an effect of the game's own on a bus, after the bank's effects and in place of any other of the game's. The
// other buses are delayed to match its `latency`, of at most 16384 frames. It stays through reloads and restores, and
// a recording does not hold it. `release` may be NULL.
// [any thread]
dsg_status dsg_insert_effect(struct dsg_engine *engine,
                             dsg_text bus,
                             dsg_effect_fn process,
                             uint32_t latency,
                             dsg_release_fn release,
                             void *user);

// Fades the game's own effect out of a bus, if it has one. It may be called until its `release` has been.
// [any thread]
dsg_status dsg_remove_effect(struct dsg_engine *engine, dsg_text bus);

// Starts afresh to measure the output's loudness or, if `on` is 0, stops. It costs the audio thread some time.
// [any thread]
dsg_status dsg_measure_loudness(struct dsg_engine *engine, uint32_t on);

// The latest reading, or DSG_EMPTY unless the renderer is measuring.
// [any thread]
dsg_status dsg_get_loudness(struct dsg_engine *engine, struct dsg_loudness *loudness);

// Points an emitter, for the cones of its sounds. Until then they are heard alike from all sides. `forward` may have
// any length but 0. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_aim_emitter(struct dsg_engine *engine, dsg_text emitter, const struct dsg_vector *forward);

// Says how much lies between an emitter and the listener, from 0 to 1. Each sound says what that does to it, and the
// change is smoothed. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_occlude(struct dsg_engine *engine, dsg_text emitter, float amount);

// Has an emitter's sounds feed a bus too, such as the room that it is in. `level` is in dB, up to 24, and -INFINITY
// takes the send away. An emitter has four at most. It never finds the queue full.
// [any thread] [batch]
dsg_status dsg_send(struct dsg_engine *engine, dsg_text emitter, dsg_text bus, float level);

// dsg_move_listener for one of the listeners 0 to 3. Number 0 is always there, and another comes into being. Each
// sound is heard by the nearest. Unless `focus` is NULL, distance, cones and Doppler are measured from that point,
// such as the character that a camera follows, and `velocity` is that point's.
// [any thread] [batch]
dsg_status dsg_place_listener(struct dsg_engine *engine,
                              uint32_t number,
                              const struct dsg_vector *position,
                              const struct dsg_vector *velocity,
                              const struct dsg_vector *forward,
                              const struct dsg_vector *up,
                              const struct dsg_vector *focus);

// Takes away one of the listeners 1 to 3.
// [any thread] [batch]
dsg_status dsg_remove_listener(struct dsg_engine *engine, uint32_t number);

// Mixes for other speakers from now on. Everything plays on through a dip of 5 ms, but the tails of effects end. An
// engine on a device opens that again if the channels differ. A host's buffers keep their channels until it calls
// dsg_set_output_speakers.
// [any thread]
dsg_status dsg_set_speakers(struct dsg_engine *engine, uint32_t speakers);

// What the engine mixes for: a DSG_SPEAKERS_ constant.
// [any thread]
dsg_status dsg_get_speakers(struct dsg_engine *engine, uint32_t *speakers);

// Chooses the language in which lines are spoken and that of their subtitles, from the next line on. `text` may be
// NULL, for the same as `voice`. Load the voice's bank first: that of "fr" beside game.dsb is game.fr.dsb. A restore
// brings back the languages of its save.
// [any thread] [batch]
dsg_status dsg_set_language(struct dsg_engine *engine, dsg_text voice, dsg_text text);

// The next event, or DSG_EMPTY if none is waiting. It allocates only to keep a name that it has not met before.
// [any thread]
dsg_status dsg_poll(struct dsg_engine *engine, struct dsg_event *event);

// Like dsg_poll, but an event waits until the clock says that it is heard. A light that flashes on each beat then needs
// no timer of its own.
// [any thread]
dsg_status dsg_poll_heard(struct dsg_engine *engine, struct dsg_event *event);

// Reads a global register.
// [any thread]
dsg_status dsg_get(struct dsg_engine *engine, dsg_text name, int32_t *value);

// Sets `paused` to 1 if anything of this name stands still, by its own pause or by one of its bus, emitter or player,
// and else to 0. The game's pause or resume of this very name is seen at once, and all else after the next buffer.
// [any thread]
dsg_status dsg_is_paused(struct dsg_engine *engine, dsg_text target, uint32_t *paused);

// dsg_is_paused for one sound.
// [any thread]
dsg_status dsg_sound_is_paused(struct dsg_engine *engine, dsg_sound sound, uint32_t *paused);

// What is being heard now, with the limiter's, the device's and the game's own latency allowed for.
// [any thread]
dsg_status dsg_get_clock(struct dsg_engine *engine, struct dsg_clock *clock);

// A bus's recent level. The root is "master".
// [any thread]
dsg_status dsg_get_meter(struct dsg_engine *engine, dsg_text bus, struct dsg_meter *meter);

// Voice counts and the renderer's load.
// [any thread]
dsg_status dsg_get_stats(struct dsg_engine *engine, struct dsg_stats *stats);

// Where a player is heard to be, whether it is moving or paused, or DSG_EMPTY while it plays nothing. Like the clock,
// this moves smoothly between buffers and allows for all latency.
// [any thread]
dsg_status dsg_get_song(struct dsg_engine *engine, dsg_text player, struct dsg_song *song);

// Adds a delay of the game's own, from -2 to 2 seconds, to what dsg_get_clock and dsg_get_song allow for, whether the
// engine has a device or is pulled. This is for what a player calibrates. The audio itself does not change.
// [any thread]
dsg_status dsg_set_extra_latency(struct dsg_engine *engine, double seconds);

// Moves a player within the sequence that it is playing, even while it is paused. DSG_SECONDS count from the start,
// and DSG_BEATS and DSG_BARS from 0 at bar 1: in 4/4, the third beat of bar 9 is 8.5 bars.
// [any thread] [batch]
dsg_status dsg_seek(struct dsg_engine *engine, dsg_text player, double position, uint32_t unit);

// Plays a note on one of a bank's instruments, for a length of time. With DSG_DEFAULT_TIME it is held until that key
// is played again, and a `velocity` of 0 only lets the key go. dsg_stop and dsg_pause take the instrument's name.
// [any thread] [batch]
dsg_status dsg_play_note(struct dsg_engine *engine,
                         dsg_text instrument,
                         uint32_t key,
                         uint32_t velocity,
                         double length,
                         uint32_t unit);

// Has the notes of the tracks named `part`, or else of a `channel` from 1, polled as DSG_EVENT_NOTE_ON and
// DSG_EVENT_NOTE_OFF or, if `on` is 0, no longer. NULL and 0 stand for every part. Choices add up, and outlast
// restores and reloads.
// [any thread]
dsg_status dsg_report_notes(struct dsg_engine *engine, dsg_text part, uint32_t channel, uint32_t on);

// Sends a batch's calls, to land when a player's dsg_song.count comes to `count`, or at once if it is past that. A
// pause or a change of tempo moves them with the music. If the player stops first, they are dropped.
// [any thread]
dsg_status dsg_batch_submit_on(struct dsg_engine *batch, dsg_text player, double count);

// Asks what the music will do in the next so many seconds, up to 60, if the game changes nothing: the notes of every
// part, beats, bars, markers, jumps, the starts and ends of sequences, and the music's `emit`s and writes. It follows
// loops, branches, chance and the calls that are already scheduled, and is exact to the frame.
// [any thread]
dsg_status dsg_forecast_create(struct dsg_engine *engine, double seconds, struct dsg_forecast **forecast);

// How a forecast stands, or DSG_EMPTY if the renderer has not run within `wait_ms`. The first call after it has plays
// a copy of the engine's state ahead in silence, on the caller's thread.
// [any thread]
dsg_status dsg_forecast_get(struct dsg_forecast *forecast, uint32_t wait_ms, struct dsg_forecast_state *state);

// One of a forecast's events, from 0 and in order of frame, or DSG_EMPTY if there are not so many yet.
// [any thread]
dsg_status dsg_forecast_event(struct dsg_forecast *forecast, uint32_t index, struct dsg_event *event);

// Frees a forecast; NULL does nothing.
// [any thread]
dsg_status dsg_forecast_destroy(struct dsg_forecast *forecast);

// Asks for a save of the whole musical state, even in mid-note. It is made when the renderer next runs.
// [any thread]
dsg_status dsg_save_create(struct dsg_engine *engine, struct dsg_save **save);

// A save's bytes, which last until it is destroyed, or DSG_EMPTY if it has not been made within `wait_ms`, or
// never will be because its engine has been destroyed.
// [any thread]
dsg_status dsg_save_bytes(struct dsg_save *save, uint32_t wait_ms, const void **bytes, size_t *length);

// Frees a save; NULL does nothing.
// [any thread]
dsg_status dsg_save_destroy(struct dsg_save *save);

// Goes back to a save, whose banks should be loaded first, though they may have been rebuilt. A damaged one is
// refused, and playback is untouched. What the game has set on buses stays as it is, pauses too.
// [any thread]
dsg_status dsg_restore(struct dsg_engine *engine, const void *bytes, size_t length);

// The same with `options`, which may be NULL, as for a quick-load that leaves the music playing. Registers and the mix
// go back all the same, but for the registers that the music writes for the game.
// [any thread]
dsg_status dsg_restore_with(struct dsg_engine *engine,
                            const void *bytes,
                            size_t length,
                            const struct dsg_restore_options *options);

// Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears. Started
// in mid-game, it dips the sound for a few milliseconds and cuts the reverb's tail.
// [any thread]
dsg_status dsg_record(struct dsg_engine *engine);

// Takes the text that has been recorded since the last time, so that a long recording can go to a file as it grows.
// [any thread]
dsg_status dsg_take_recording(struct dsg_engine *engine, const char **text);

// Ends the recording, and gives the rest of its text.
// [any thread]
dsg_status dsg_stop_recording(struct dsg_engine *engine, const char **text);

// Lets the simulator and `dalsegno attach` watch and change the running game. `options` may be NULL. It listens on
// threads of its own until the engine is destroyed, in place of any earlier call. A tool needs the token, which one of
// the same user on this machine finds by itself. A library built without DALSEGNO_ATTACH gives DSG_ERROR_ARGUMENT.
// [any thread]
dsg_status dsg_listen(struct dsg_engine *engine, const struct dsg_listen_options *options);

// Sends any tool away, and ceases to listen. The banks that it sent play on.
// [any thread]
dsg_status dsg_stop_listening(struct dsg_engine *engine);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DALSEGNO_H */
