// Stand-ins for the little of Unity that the package and its sample use.
using System;

namespace UnityEngine
{
    public struct Vector3 { public float x, y, z; }
    public class Transform { public Vector3 position, forward, up; }
    public class TextAsset { public byte[] bytes; }
    public class AudioSource { public static int Plays; public void Play() => Plays++; }
    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public static class Application { public static bool isEditor => true; }
    public enum AudioSpeakerMode { Mono = 1, Stereo, Quad, Surround, Mode5point1, Mode7point1, Prologic }

    public class MonoBehaviour
    {
        public Transform transform = new Transform();
        public T GetComponent<T>() where T : new() => new T();
    }

    public static class Debug
    {
        public static string Errors = "";
        public static void LogError(object message) => Errors += message;
        public static void LogWarning(object message) => Console.WriteLine(message);
    }

    public static class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);
        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged;
        public static int outputSampleRate => 44100;
        public static AudioSpeakerMode speakerMode { get; private set; } = AudioSpeakerMode.Stereo;
        public static void GetDSPBufferSize(out int frames, out int buffers) => (frames, buffers) = (1024, 4);

        public static void Change(AudioSpeakerMode mode)
        {
            speakerMode = mode;
            OnAudioConfigurationChanged?.Invoke(true);
        }
    }
}
