#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Runtime.InteropServices;

namespace Dalsegno
{
    /// <summary>
    /// An audio engine. Any thread may call it, and none ever waits for the audio. A call that is refused throws a
    /// <see cref="DalsegnoException"/>. Once <see cref="NativeObject.Dispose"/> has returned it is silent, and has
    /// let go of all that it was lent.
    /// </summary>
    public sealed class Engine : Controls
    {
        readonly EventTexts texts = new EventTexts();
        readonly Log log = new Log();
        readonly Ending ending;
        readonly Renderer? renderer;
        readonly bool isPumped;

        Engine(IntPtr handle, EngineConfig? config, bool isPulled) : base(handle, null)
        {
            ending = new Ending(handle, texts);
            renderer = isPulled ? new Renderer(this) : null;
            isPumped = config?.Pumped ?? false;
        }

        /// <summary>Every event, when it is heard. <see cref="Update"/> raises this and all that follow.</summary>
        public event Action<AudioEvent>? Heard;

        /// <summary>A beat is heard.</summary>
        public event Action<AudioEvent>? Beat;

        /// <summary>A bar is heard to begin.</summary>
        public event Action<AudioEvent>? Bar;

        /// <summary>A marker in the music or in a sample is heard.</summary>
        public event Action<AudioEvent>? Marker;

        /// <summary>A script's <c>emit</c> is heard.</summary>
        public event Action<AudioEvent>? Emitted;

        /// <summary>A script's write to a global register is heard.</summary>
        public event Action<AudioEvent>? RegisterChanged;

        /// <summary>A sound is heard to end.</summary>
        public event Action<AudioEvent>? SoundEnded;

        /// <summary>A line of dialogue is heard to begin.</summary>
        public event Action<AudioEvent>? Subtitle;

        /// <summary>An error, a warning or news, from the time of the first subscription.</summary>
        public event Action<LogSeverity, string>? Logged
        {
            add
            {
                Check(Dsg.dsg_set_log(Handle, log.Take, IntPtr.Zero));
                Written += value;
            }
            remove => Written -= value;
        }

        event Action<LogSeverity, string>? Written;

        /// <summary>The library's version.</summary>
        public static string Version => Dsg.Text(Dsg.dsg_version());

        /// <summary>
        /// What the engine mixes for. Everything plays on through a change, but the tails of effects end.
        /// </summary>
        public Speakers Speakers
        {
            get => Check(Dsg.dsg_get_speakers(Handle, out uint speakers)) ? (Speakers)speakers : default;
            set => Check(Dsg.dsg_set_speakers(Handle, (uint)value));
        }

        /// <summary>For the game's audio callback, if the engine was made by <see cref="Create"/>.</summary>
        public Renderer Renderer =>
            renderer ?? throw new InvalidOperationException("This engine plays on its own device.");

        /// <summary>
        /// Makes an engine that plays through a sound device. While there is none it runs in silence.
        /// </summary>
        public static Engine Open(EngineConfig? config = null)
        {
            Native.Check(Dsg.dsg_engine_open(config?.Lower(), out IntPtr handle));
            return new Engine(handle, config, isPulled: false);
        }

        /// <summary>Makes an engine whose audio the game pulls from its <see cref="Renderer"/>.</summary>
        public static Engine Create(EngineConfig? config = null)
        {
            Native.Check(Dsg.dsg_engine_create(config?.Lower(), out IntPtr handle));
            return new Engine(handle, config, isPulled: true);
        }

        /// <summary>On Android, gives the JavaVM and a Context, which <see cref="Open"/> needs.</summary>
        public static void SetAndroidContext(IntPtr javaVM, IntPtr context) =>
            Native.Check(Dsg.dsg_set_android_context(javaVM, context));

        /// <summary>The hash of a name.</summary>
        public static ulong Id(string name) => Native.Check(Dsg.dsg_id(name, out ulong id)) ? id : 0;

        /// <summary>
        /// Raises the events that have been heard, and the log, on the calling thread. Call it each frame.
        /// </summary>
        public void Update()
        {
            if (isPumped) Pump();
            // A handler may dispose of the engine.
            for (bool more = TryPollHeard(out AudioEvent heard); more; more = !IsDisposed && TryPollHeard(out heard))
            {
                Heard?.Invoke(heard);
                HandlersOf(heard.Kind)?.Invoke(heard);
            }
            log.Raise(Written);
        }

        /// <summary>
        /// Takes the next event as soon as it has been rendered. <see cref="Update"/> does not then raise it.
        /// </summary>
        public bool TryPoll(out AudioEvent next) => Check(texts.Poll(Handle, whenHeard: false, out next));

        /// <summary>The same, but an event waits until it is heard.</summary>
        public bool TryPollHeard(out AudioEvent next) => Check(texts.Poll(Handle, whenHeard: true, out next));

        /// <summary>Reads streams for a pumped engine, which needs this or <see cref="Update"/> every 50 ms.</summary>
        public void Pump() => Check(Dsg.dsg_pump(Handle));

        /// <summary>
        /// Loads a bank on the calling thread, and gives the <see cref="Id"/> of its name. One of the same name is
        /// replaced, and the music keeps its place.
        /// </summary>
        public ulong Load(string path) => Check(Dsg.dsg_load(Handle, path, out ulong id)) ? id : 0;

        /// <summary>
        /// The same from memory, which is pinned rather than copied, and must not change while it is loaded.
        /// </summary>
        public ulong Load(ReadOnlyMemory<byte> bank) => Loans.Load(this, bank);

        /// <summary>
        /// The same from the whole of a stream that can seek. The engine reads it on a thread of its own for as
        /// long as it needs to, and then disposes of it.
        /// </summary>
        public ulong Load(Stream bank, bool leaveOpen = false) => Loans.Load(this, bank, leaveOpen, log);

        /// <summary>
        /// Makes a sound from an audio file. It stands in for any other of its name until it is unloaded.
        /// </summary>
        public void LoadSound(string name, ReadOnlySpan<byte> file, ImportOptions? options = null) =>
            Import(name, file, ImportOptions.Lower(options));

        /// <summary>Makes a sound from one channel of samples, or two that are interleaved.</summary>
        public void LoadPcm(
            string name, ReadOnlySpan<float> samples, int rate, int channels, ImportOptions? options = null) =>
            Import(name, samples, ImportOptions.Lower(options, Dsg.DSG_FORMAT_F32, rate, channels));

        /// <summary>The same from 16-bit samples.</summary>
        public void LoadPcm(
            string name, ReadOnlySpan<short> samples, int rate, int channels, ImportOptions? options = null) =>
            Import(name, samples, ImportOptions.Lower(options, Dsg.DSG_FORMAT_I16, rate, channels));

        /// <summary>The same from 8-bit samples, with silence at 128.</summary>
        public void LoadPcm(
            string name, ReadOnlySpan<byte> samples, int rate, int channels, ImportOptions? options = null) =>
            Import(name, samples, ImportOptions.Lower(options, Dsg.DSG_FORMAT_U8, rate, channels));

        /// <summary>Makes a sequence from a MIDI file, with its markers and commands.</summary>
        public unsafe void LoadSequence(string name, ReadOnlySpan<byte> midi, ImportOptions? options = null)
        {
            dsg_import_options lowered = ImportOptions.Lower(options);
            fixed (byte* start = midi)
                Check(Dsg.dsg_load_sequence(Handle, name, Native.Address(start), (UIntPtr)midi.Length, lowered));
        }

        /// <summary>
        /// Makes a sound whose audio the game writes while it plays, through a ring of so many frames.
        /// </summary>
        public Feed LoadFeed(string name, int rate, int channels, int capacity, ImportOptions? options = null)
        {
            dsg_import_options lowered = ImportOptions.Lower(options, Dsg.DSG_FORMAT_F32, rate, channels);
            Check(Dsg.dsg_load_feed(Handle, name, Native.Count(capacity, nameof(capacity)), lowered, out IntPtr feed));
            return new Feed(feed, this, Math.Max(channels, 1));
        }

        /// <summary>
        /// Unloads the sound or sequence from outside that has this name, or else the bank. It fades out.
        /// </summary>
        public void Unload(string name) => Check(Dsg.dsg_unload(Handle, name));

        /// <summary>The same by what a load gave.</summary>
        public void Unload(ulong id) => Unload("#" + id.ToString("x16", CultureInfo.InvariantCulture));

        /// <summary>
        /// All that one bank holds or, with no name, every bank and then all that came from outside one.
        /// </summary>
        public IReadOnlyList<BankEntry> List(string? bank = null)
        {
            var entries = new List<BankEntry>();
            void Add(IntPtr user, IntPtr entry) => entries.Add(new BankEntry(Marshal.PtrToStructure<dsg_entry>(entry)));
            Check(Dsg.dsg_list(Handle, bank, Add, IntPtr.Zero));
            return entries;
        }

        /// <summary>Collects calls that are to land together, now or on a chosen frame or beat.</summary>
        public Batch CreateBatch()
        {
            Check(Dsg.dsg_batch_create(Handle, out IntPtr batch));
            return new Batch(batch, this);
        }

        /// <summary>Begins to copy what a bus plays. Up to so many frames wait to be read.</summary>
        public Tap CreateTap(string bus, int capacity)
        {
            Check(Dsg.dsg_tap_create(Handle, bus, Native.Count(capacity, nameof(capacity)), out IntPtr tap));
            return new Tap(tap, this);
        }

        /// <summary>Asks what the music will do in up to 60 seconds, if the game changes nothing.</summary>
        public Forecast CreateForecast(double seconds)
        {
            Check(Dsg.dsg_forecast_create(Handle, seconds, out IntPtr forecast));
            return new Forecast(forecast, this, texts);
        }

        /// <summary>Asks for a save of the whole musical state, even in mid-note.</summary>
        public PendingSave Save()
        {
            Check(Dsg.dsg_save_create(Handle, out IntPtr save));
            return new PendingSave(save, this);
        }

        /// <summary>
        /// Goes back to a save, whose banks should be loaded. What is on the buses to keep plays on as it is.
        /// </summary>
        public unsafe void Restore(ReadOnlySpan<byte> save, params string[] keep)
        {
            var options = new dsg_restore_options { keep = string.Join(",", keep) };
            fixed (byte* start = save)
                Check(Dsg.dsg_restore_with(Handle, Native.Address(start), (UIntPtr)save.Length, options));
        }

        /// <summary>Reads a global register.</summary>
        public int Get(string register) => Check(Dsg.dsg_get(Handle, register, out int value)) ? value : 0;

        /// <summary>Whether anything of this name stands still, by its own pause or one above it.</summary>
        public bool IsPaused(string target) => Check(Dsg.dsg_is_paused(Handle, target, out uint paused)) && paused != 0;

        /// <summary>The same for one sound.</summary>
        public bool IsPaused(Sound sound) =>
            Check(Dsg.dsg_sound_is_paused(Handle, sound.Bits, out uint paused)) && paused != 0;

        /// <summary>Whether a sound is playing, where it is and how long it is.</summary>
        public SoundInfo GetSound(Sound sound)
        {
            var raw = dsg_sound_info.New();
            Check(Dsg.dsg_sound_query(Handle, sound.Bits, ref raw));
            return new SoundInfo(raw);
        }

        /// <summary>Where a player is heard to be, or null while it plays nothing.</summary>
        public SongPosition? GetSong(string player)
        {
            var raw = dsg_song.New();
            return Check(Dsg.dsg_get_song(Handle, player, ref raw)) ? new SongPosition(raw) : null;
        }

        /// <summary>What is being heard now, with all latency allowed for.</summary>
        public Clock GetClock()
        {
            var raw = dsg_clock.New();
            Check(Dsg.dsg_get_clock(Handle, ref raw));
            return new Clock(raw);
        }

        /// <summary>A bus's recent level. The root is <c>master</c>.</summary>
        public BusMeter GetMeter(string bus)
        {
            var raw = dsg_meter.New();
            Check(Dsg.dsg_get_meter(Handle, bus, ref raw));
            return new BusMeter(raw);
        }

        /// <summary>Voice counts and the renderer's load.</summary>
        public EngineStats GetStats()
        {
            var raw = dsg_stats.New();
            Check(Dsg.dsg_get_stats(Handle, ref raw));
            return new EngineStats(raw);
        }

        /// <summary>The output's loudness, or null unless that is being measured.</summary>
        public Loudness? GetLoudness()
        {
            var raw = dsg_loudness.New();
            return Check(Dsg.dsg_get_loudness(Handle, ref raw)) ? new Loudness(raw) : null;
        }

        /// <summary>The device that is playing, if any.</summary>
        public AudioDevice? GetDevice()
        {
            var raw = dsg_device.New();
            return Check(Dsg.dsg_get_device(Handle, ref raw)) ? new AudioDevice(raw) : null;
        }

        /// <summary>Moves to the device with this id or name or, with null, follows the system's default.</summary>
        public void SetDevice(string? device) => Check(Dsg.dsg_set_device(Handle, device));

        /// <summary>
        /// Adds a delay that the player has calibrated, from -2 to 2 seconds, to what counts as heard.
        /// </summary>
        public void SetExtraLatency(double seconds) => Check(Dsg.dsg_set_extra_latency(Handle, seconds));

        /// <summary>Starts afresh to measure the output's loudness, or stops.</summary>
        public void MeasureLoudness(bool on = true) => Check(Dsg.dsg_measure_loudness(Handle, Native.Flag(on)));

        /// <summary>Has the notes of a part, or else of a channel from 1, or else of all, come as events.</summary>
        public void ReportNotes(string? part = null, int channel = 0, bool on = true) =>
            Check(Dsg.dsg_report_notes(Handle, part, Native.Count(channel, nameof(channel)), Native.Flag(on)));

        /// <summary>
        /// Puts an effect of the game's own on a bus. The others are delayed by its latency, in frames.
        /// </summary>
        public void InsertEffect(string bus, GameEffect effect, int latency = 0) =>
            Loans.InsertEffect(this, bus, effect, Native.Count(latency, nameof(latency)), log);

        /// <summary>Fades the game's own effect out of a bus.</summary>
        public void RemoveEffect(string bus) => Check(Dsg.dsg_remove_effect(Handle, bus));

        /// <summary>
        /// Starts to record a timeline that <c>dalsegno render</c> turns into the samples that are heard.
        /// </summary>
        public void Record() => Check(Dsg.dsg_record(Handle));

        /// <summary>Takes the text that has been recorded since the last time.</summary>
        public string TakeRecording() => Check(Dsg.dsg_take_recording(Handle, out IntPtr text)) ? Dsg.Text(text) : "";

        /// <summary>Ends the recording, and gives the rest of its text.</summary>
        public string StopRecording() => Check(Dsg.dsg_stop_recording(Handle, out IntPtr text)) ? Dsg.Text(text) : "";

        /// <summary>Lets the simulator watch and change the running game.</summary>
        public void Listen(ListenOptions? options = null) => Check(Dsg.dsg_listen(Handle, options?.Lower()));

        /// <summary>Sends any tool away, and ceases to listen.</summary>
        public void StopListening() => Check(Dsg.dsg_stop_listening(Handle));

        private protected override void Destroy() => ending.Now();

        unsafe void Import<T>(string name, ReadOnlySpan<T> data, dsg_import_options options) where T : unmanaged
        {
            var length = (UIntPtr)((ulong)data.Length * (ulong)sizeof(T));
            fixed (T* start = data) Check(Dsg.dsg_load_sound(Handle, name, Native.Address(start), length, options));
        }

        Action<AudioEvent>? HandlersOf(EventKind kind) => kind switch
        {
            EventKind.Beat => Beat,
            EventKind.Bar => Bar,
            EventKind.Marker => Marker,
            EventKind.Emit => Emitted,
            EventKind.Register => RegisterChanged,
            EventKind.SoundEnd => SoundEnded,
            EventKind.Subtitle => Subtitle,
            _ => null,
        };
    }
}
