#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>
    /// The calls that play and change things. An <see cref="Engine"/> carries them out in order, on the first frame
    /// that has not been rendered, and a <see cref="Batch"/> keeps them to land together. Letter case never matters
    /// in a name.
    /// </summary>
    public abstract class Controls : NativeObject
    {
        private protected Controls(IntPtr handle, Engine? owner) : base(handle, owner) { }

        /// <summary>Writes a global register, from 0 to 127. An unknown name is reported as an event.</summary>
        public void Set(string register, int value) => Check(Dsg.dsg_set(Handle, register, value));

        /// <summary>The same with a fraction, which binds, curves, layers and blends follow.</summary>
        public void Set(string register, float value) => Check(Dsg.dsg_set_float(Handle, register, value));

        /// <summary>Writes a local register of an emitter or a player.</summary>
        public void SetLocal(string target, string register, int value) =>
            Check(Dsg.dsg_set_local(Handle, target, register, value));

        /// <summary>The same with a fraction.</summary>
        public void SetLocal(string target, string register, float value) =>
            Check(Dsg.dsg_set_local_float(Handle, target, register, value));

        /// <summary>Writes a local register of a sound or, if it has one, of its emitter.</summary>
        public void SetLocal(Sound sound, string register, int value) =>
            Check(Dsg.dsg_sound_set(Handle, sound.Bits, register, value));

        /// <summary>The same with a fraction.</summary>
        public void SetLocal(Sound sound, string register, float value) =>
            Check(Dsg.dsg_sound_set_float(Handle, sound.Bits, register, value));

        /// <summary>
        /// Opens a player, declared or named after its sequence. Starting one that runs does nothing.
        /// </summary>
        public void Start(string player) => Check(Dsg.dsg_start(Handle, player));

        /// <summary>The same, on a grid of the music that is playing.</summary>
        public void Start(string player, MusicGrid on) =>
            Check(Dsg.dsg_start_on(Handle, player, on.Kind, on.Count, on.Name));

        /// <summary>Changes what a player plays.</summary>
        public void Switch(string sequence, SwitchOptions? options = null) =>
            Check(Dsg.dsg_switch(Handle, sequence, options?.Lower()));

        /// <summary>Makes a player play a sequence, and then go on where it was.</summary>
        public void Call(string player, string sequence) => Check(Dsg.dsg_call(Handle, player, sequence));

        /// <summary>Makes a player jump to a label of the sequence that it is playing.</summary>
        public void GoTo(string player, string label) => Check(Dsg.dsg_goto(Handle, player, label));

        /// <summary>Moves a player within its sequence. Beats and bars count from 0 at bar 1.</summary>
        public void Seek(string player, Duration to) => Check(Dsg.dsg_seek(Handle, player, to.Length, to.Unit));

        /// <summary>Cross-fades a sound and its layers to a place in their samples.</summary>
        public void Seek(Sound sound, double seconds) => Check(Dsg.dsg_sound_seek(Handle, sound.Bits, seconds));

        /// <summary>Silences the tracks or stems of one name whatever scripts say, or lets them sound.</summary>
        public void Silence(string sequence, string part, bool silent = true) =>
            Check(Dsg.dsg_silence(Handle, sequence, part, Native.Flag(silent)));

        /// <summary>Plays a sound. An emitter comes into being when it is first named.</summary>
        public Sound Play(string sound, string? emitter = null)
        {
            Check(Dsg.dsg_play(Handle, sound, emitter, out ulong bits));
            return new Sound(bits);
        }

        /// <summary>Plays a sound with a gain, a pitch, a fade, a grid or other options.</summary>
        public Sound Play(string sound, PlayOptions options)
        {
            dsg_local[] locals = (options ?? throw new ArgumentNullException(nameof(options))).LowerLocals();
            Check(Dsg.dsg_play_with(Handle, sound, options.Lower(), locals, (uint)locals.Length, out ulong bits));
            return new Sound(bits);
        }

        /// <summary>
        /// Plays a note. With no length it is held until that key is played again; a velocity of 0 lets it go.
        /// </summary>
        public void PlayNote(string instrument, int key, int velocity, Duration length = default) =>
            Check(Dsg.dsg_play_note(Handle, instrument, (uint)key, (uint)velocity, length.Length, length.Unit));

        /// <summary>Moves one setting of a sound, on top of what the bank and scripts do.</summary>
        public void SetSound(Sound sound, SoundSetting setting, float value, Duration over = default) =>
            Check(Dsg.dsg_sound_control(Handle, sound.Bits, (uint)setting, value, over.Length, over.Unit));

        /// <summary>Stops every player, sequence, sound, emitter or bus of this name.</summary>
        public void Stop(string target) => Check(Dsg.dsg_stop(Handle, target));

        /// <summary>Stops one sound.</summary>
        public void Stop(Sound sound) => Check(Dsg.dsg_sound_stop(Handle, sound.Bits));

        /// <summary>Stops everything of this name over a length of time.</summary>
        public void FadeOut(string target, Duration over) =>
            Check(Dsg.dsg_fade_out(Handle, target, over.Length, over.Unit));

        /// <summary>Stops one sound over a length of time.</summary>
        public void FadeOut(Sound sound, Duration over) =>
            Check(Dsg.dsg_sound_fade_out(Handle, sound.Bits, over.Length, over.Unit));

        /// <summary>Holds everything of this name where it is.</summary>
        public void Pause(string target) => Check(Dsg.dsg_pause(Handle, target));

        /// <summary>Holds one sound where it is.</summary>
        public void Pause(Sound sound) => Check(Dsg.dsg_sound_pause(Handle, sound.Bits));

        /// <summary>Lets everything of this name go on.</summary>
        public void Resume(string target) => Check(Dsg.dsg_resume(Handle, target));

        /// <summary>Lets one sound go on.</summary>
        public void Resume(Sound sound) => Check(Dsg.dsg_sound_resume(Handle, sound.Bits));

        /// <summary>Chooses the language of lines, whose bank must be loaded, and that of their subtitles.</summary>
        public void SetLanguage(string voice, string? text = null) => Check(Dsg.dsg_set_language(Handle, voice, text));

        /// <summary>Moves one setting of a bus.</summary>
        public void SetBus(string bus, BusSetting setting, float value, Duration over = default) =>
            Check(Dsg.dsg_set_bus(Handle, bus, (uint)setting, value, over.Length, over.Unit));

        /// <summary>
        /// Moves a setting of one of its effects or sends, such as <c>presence.hz</c> or <c>sends.cave</c>.
        /// </summary>
        public void SetBus(string bus, string setting, float value, Duration over = default) =>
            Check(Dsg.dsg_set_bus_value(Handle, bus, setting, value, over.Length, over.Unit));

        /// <summary>Lays a snapshot of the mix on top of the others.</summary>
        public void Snapshot(string name, Duration over = default) =>
            Check(Dsg.dsg_snapshot(Handle, name, over.Length, over.Unit));

        /// <summary>Lifts a snapshot.</summary>
        public void Release(string name, Duration over = default) =>
            Check(Dsg.dsg_release(Handle, name, over.Length, over.Unit));

        /// <summary>Places an emitter. With no velocity, Doppler follows successive positions.</summary>
        public void MoveEmitter(string emitter, AudioVector position, AudioVector? velocity = null) =>
            Check(Dsg.dsg_move_emitter(Handle, emitter, position.Lower(0), velocity?.Lower(1)));

        /// <summary>Points an emitter, for the cones of its sounds.</summary>
        public void AimEmitter(string emitter, AudioVector forward) =>
            Check(Dsg.dsg_aim_emitter(Handle, emitter, forward.Lower(0)));

        /// <summary>Says how much lies between an emitter and the listener, from 0 to 1.</summary>
        public void Occlude(string emitter, float amount) => Check(Dsg.dsg_occlude(Handle, emitter, amount));

        /// <summary>
        /// Has an emitter's sounds feed a bus too, at a level in dB. Minus infinity takes the send away.
        /// </summary>
        public void Send(string emitter, string bus, float level) => Check(Dsg.dsg_send(Handle, emitter, bus, level));

        /// <summary>Forgets an emitter. Its one-shots play out where it was, and its loops stop.</summary>
        public void RemoveEmitter(string emitter) => Check(Dsg.dsg_remove_emitter(Handle, emitter));

        /// <summary>Places listener 0.</summary>
        public void MoveListener(
            AudioVector position, AudioVector forward, AudioVector up, AudioVector? velocity = null) =>
            Check(Dsg.dsg_move_listener(Handle, position.Lower(0), velocity?.Lower(1), forward.Lower(2), up.Lower(3)));

        /// <summary>
        /// Places one of the listeners 0 to 3. Given a focus, such as the character that a camera follows,
        /// distance, cones and Doppler are measured from there.
        /// </summary>
        public void PlaceListener(
            int number, AudioVector position, AudioVector forward, AudioVector up, AudioVector? velocity = null,
            AudioVector? focus = null) =>
            Check(Dsg.dsg_place_listener(
                Handle, (uint)number, position.Lower(0), velocity?.Lower(1), forward.Lower(2), up.Lower(3),
                focus?.Lower(4)));

        /// <summary>Takes away one of the listeners 1 to 3.</summary>
        public void RemoveListener(int number) => Check(Dsg.dsg_remove_listener(Handle, (uint)number));
    }
}
