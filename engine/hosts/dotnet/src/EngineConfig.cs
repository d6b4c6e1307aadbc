#nullable enable

namespace Dalsegno
{
    /// <summary>What is fixed when an engine is made. Zero picks the default, which is given in brackets.</summary>
    public sealed class EngineConfig
    {
        /// <summary>Frames a second, from 8000 to 192000 (48000).</summary>
        public int Rate { get; set; }

        /// <summary>What the engine mixes for, at first (stereo).</summary>
        public Speakers Speakers { get; set; }

        /// <summary>Which way the game's coordinates run. With the wrong hand, left and right change places.</summary>
        public Axes Axes { get; set; }

        /// <summary>The metres in one unit of the game's positions and velocities (1).</summary>
        public float Unit { get; set; }

        /// <summary>Decides every random choice.</summary>
        public ulong Seed { get; set; }

        /// <summary>The id or name of the device for <see cref="Engine.Open"/> (the system's default).</summary>
        public string? Device { get; set; }

        /// <summary>The frames to ask the device for in each buffer (512).</summary>
        public int Buffer { get; set; }

        /// <summary>The resampler.</summary>
        public Quality Quality { get; set; }

        /// <summary>The widest vector unit to use. All give the same samples.</summary>
        public VectorUnit VectorUnit { get; set; }

        /// <summary>Leaves out reverb and chorus.</summary>
        public bool Dry { get; set; }

        /// <summary>
        /// Has rendering wait for streams, so that they never starve. For running faster than real time.
        /// </summary>
        public bool Offline { get; set; }

        /// <summary>
        /// Starts no thread to read streams and free banks: <see cref="Engine.Update"/> does that instead.
        /// </summary>
        public bool Pumped { get; set; }

        /// <summary>The most voices that are audible at once (256).</summary>
        public int Voices { get; set; }

        /// <summary>Sounds that play at once, heard or not (512).</summary>
        public int Sounds { get; set; }

        /// <summary>Players that are open at once (32).</summary>
        public int Players { get; set; }

        /// <summary>Emitters that exist at once (512).</summary>
        public int Emitters { get; set; }

        /// <summary>Global registers in all the banks that are ever loaded (1024).</summary>
        public int Registers { get; set; }

        /// <summary>Buses in all the banks that are ever loaded (64).</summary>
        public int Buses { get; set; }

        /// <summary>Banks that are loaded at once (16).</summary>
        public int Banks { get; set; }

        /// <summary>Calls that may wait for the renderer (2048).</summary>
        public int Queue { get; set; }

        /// <summary>Events that may wait to be raised (1024).</summary>
        public int Events { get; set; }

        /// <summary>Streamed samples that play at once (24).</summary>
        public int Streams { get; set; }

        internal dsg_config Lower() => new dsg_config
        {
            speakers = (uint)Speakers,
            axes = (uint)Axes,
            unit = Unit,
            seed = Seed,
            device = Device,
            quality = (uint)Quality,
            vector_unit = (uint)VectorUnit,
            dry = Native.Flag(Dry),
            offline = Native.Flag(Offline),
            pumped = Native.Flag(Pumped),
            rate = Native.Count(Rate, nameof(Rate)),
            buffer = Native.Count(Buffer, nameof(Buffer)),
            voices = Native.Count(Voices, nameof(Voices)),
            sounds = Native.Count(Sounds, nameof(Sounds)),
            players = Native.Count(Players, nameof(Players)),
            emitters = Native.Count(Emitters, nameof(Emitters)),
            registers = Native.Count(Registers, nameof(Registers)),
            buses = Native.Count(Buses, nameof(Buses)),
            banks = Native.Count(Banks, nameof(Banks)),
            queue = Native.Count(Queue, nameof(Queue)),
            events = Native.Count(Events, nameof(Events)),
            streams = Native.Count(Streams, nameof(Streams)),
        };
    }

    /// <summary>What the player listens on.</summary>
    public enum Speakers
    {
        /// <summary>Left and right.</summary>
        Stereo = (int)Dsg.DSG_SPEAKERS_STEREO,
        /// <summary>One channel.</summary>
        Mono = (int)Dsg.DSG_SPEAKERS_MONO,
        /// <summary>Two channels, with sounds that have a place filtered as a head would.</summary>
        Headphones = (int)Dsg.DSG_SPEAKERS_HEADPHONES,
        /// <summary>Left, right, back left and back right.</summary>
        Quad = (int)Dsg.DSG_SPEAKERS_QUAD,
        /// <summary>Left, right, centre, LFE, surround left and surround right.</summary>
        Surround51 = (int)Dsg.DSG_SPEAKERS_5_1,
        /// <summary>Left, right, centre, LFE, back left, back right, side left and side right.</summary>
        Surround71 = (int)Dsg.DSG_SPEAKERS_7_1,
    }

    /// <summary>Which way the game's coordinates run.</summary>
    public enum Axes
    {
        /// <summary>+x right, +y up and -z ahead, as in MonoGame and Godot.</summary>
        Right = (int)Dsg.DSG_AXES_RIGHT,
        /// <summary>+x right, +y up and +z ahead, as in Unity.</summary>
        Left = (int)Dsg.DSG_AXES_LEFT,
        /// <summary>+x right, +z up and +y ahead.</summary>
        RightZUp = (int)Dsg.DSG_AXES_RIGHT_Z_UP,
        /// <summary>+y right, +z up and +x ahead.</summary>
        LeftZUp = (int)Dsg.DSG_AXES_LEFT_Z_UP,
    }

    /// <summary>The resamplers.</summary>
    public enum Quality
    {
        /// <summary>Sinc, or the PlayStation's for a bank with that profile.</summary>
        Default = 0,
        /// <summary>Windowed sinc.</summary>
        Sinc = (int)Dsg.DSG_QUALITY_SINC,
        /// <summary>Cubic interpolation.</summary>
        Cubic = (int)Dsg.DSG_QUALITY_CUBIC,
        /// <summary>Linear interpolation.</summary>
        Linear = (int)Dsg.DSG_QUALITY_LINEAR,
        /// <summary>The PlayStation's interpolation.</summary>
        Spu = (int)Dsg.DSG_QUALITY_SPU,
    }

    /// <summary>The widest vectors that the mixer may use.</summary>
    public enum VectorUnit
    {
        /// <summary>The best there is.</summary>
        Best = 0,
        /// <summary>Nothing wider than AVX2.</summary>
        Avx2 = (int)Dsg.DSG_VECTORS_AVX2,
        /// <summary>Only what every processor of this family has.</summary>
        Baseline = (int)Dsg.DSG_VECTORS_BASELINE,
        /// <summary>None.</summary>
        Plain = (int)Dsg.DSG_VECTORS_PLAIN,
    }
}
