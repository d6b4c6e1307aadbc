using System.IO;
using System.Linq;
using System.Reflection;
using Dalsegno;
using UnityEngine;
using static Check;

// Sends the sample, and the manual's script, the messages that Unity would.
static class UnityTests
{
    static void Send(MonoBehaviour script, string message, params object[] arguments) =>
        script.GetType().GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(script, arguments);

    static DalsegnoAudio Enabled()
    {
        var camera = new Transform { forward = new Vector3 { z = -1 }, up = new Vector3 { y = 1 } };
        var audio =
            new DalsegnoAudio { bank = new TextAsset { bytes = File.ReadAllBytes("music.dsb") }, listener = camera };
        Send(audio, "OnEnable");
        return audio;
    }

    public static void TheSampleHasTheSamplesOfTheCommand()
    {
        DalsegnoAudio audio = Enabled();
        var guard = new Guard { sound = audio, transform = { position = new Vector3 { x = 2 } } };
        Send(guard, "OnEnable");
        Send(guard, "Update");
        Send(audio, "LateUpdate");
        var (first, second) = (new float[2 * 8192], new float[2 * 8192]);
        Send(audio, "OnAudioFilterRead", first, 2);
        Send(audio, "Update");
        Send(audio, "OnAudioFilterRead", second, 2);
        int latency = audio.Engine.Renderer.Latency;
        const string Timeline = "engine rate 44100\nengine axes left\n0 start main\n0 move guard 2 0 0\n"
            + "0 listener 0 0 0 forward 0 0 -1\n8192f play ping on guard";
        Tape.Same(Tape.Rendered("music.dsb", Timeline, 16384 - latency), first.Concat(second).Skip(2 * latency), 2);
        Send(audio, "OnDisable");
    }

    public static void TheSampleFollowsTheSpeakerModeAndOutlastsBeingDisabled()
    {
        DalsegnoAudio audio = Enabled();
        int plays = AudioSource.Plays;
        AudioSettings.Change(AudioSpeakerMode.Mono);
        Equal((Speakers.Mono, plays + 1), (audio.Engine.Speakers, AudioSource.Plays));
        var mono = new float[4096];
        audio.Engine.Set("nonesuch", 1);
        Send(audio, "OnAudioFilterRead", mono, 1);
        That(mono.Max() > 0.01);
        Eventually(() =>
        {
            Send(audio, "Update");
            return Debug.Errors.Contains("nonesuch");
        });
        Send(audio, "OnDisable");
        Send(audio, "OnAudioFilterRead", mono, 1);
        AudioSettings.Change(AudioSpeakerMode.Stereo);
        Equal(plays + 1, AudioSource.Plays);
    }
}
