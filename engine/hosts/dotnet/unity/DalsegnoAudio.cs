#nullable enable
using System;
using Dalsegno;
using UnityEngine;

/// <summary>
/// Plays a bank through this object's AudioSource, and so through Unity's mixer. Change it to suit the game.
/// </summary>
[RequireComponent(typeof(AudioSource))]
[DefaultExecutionOrder(-100)] // So that other scripts find the engine in their own OnEnable.
public sealed class DalsegnoAudio : MonoBehaviour
{
    [Tooltip("A built bank, with .bytes added to its file's name.")]
    public TextAsset? bank;

    [Tooltip("The player to start, if any.")]
    public string player = "main";

    [Tooltip("Where the player's ears are: usually the camera.")]
    public Transform? listener;

    // The audio thread reads it too.
    volatile Engine? engine;

    /// <summary>The engine, for as long as this component is enabled.</summary>
    public Engine Engine => engine ?? throw new InvalidOperationException("DalsegnoAudio is not enabled.");

    void OnEnable()
    {
        engine = Engine.Create(new EngineConfig { Rate = AudioSettings.outputSampleRate, Axes = Axes.Left });
        Engine.Logged += Print;
        AudioSettings.OnAudioConfigurationChanged += FollowOutput;
        FollowOutput(false);
        if (bank == null) return;
        Engine.Load(bank.bytes);
        if (player != "") Engine.Start(player);
        if (Application.isEditor) Engine.Listen();
    }

    // Unity calls this before it reloads scripts too, which the engine's threads must not outlive.
    void OnDisable()
    {
        AudioSettings.OnAudioConfigurationChanged -= FollowOutput;
        engine?.Dispose();
        engine = null;
    }

    void Update() => Engine.Update();

    void LateUpdate()
    {
        if (listener != null) Engine.MoveListener(listener.position, listener.forward, listener.up);
    }

    void OnAudioFilterRead(float[] data, int channels) => engine?.Renderer.Render(data, channels);

    void FollowOutput(bool deviceWasChanged)
    {
        AudioSettings.GetDSPBufferSize(out int frames, out int buffers);
        Engine.Renderer.OutputLatency = frames * buffers;
        Speakers speakers = AudioSettings.speakerMode switch
        {
            AudioSpeakerMode.Mono => Speakers.Mono,
            AudioSpeakerMode.Quad or AudioSpeakerMode.Surround => Speakers.Quad,
            AudioSpeakerMode.Mode5point1 => Speakers.Surround51,
            AudioSpeakerMode.Mode7point1 => Speakers.Surround71,
            _ => Speakers.Stereo,
        };
        // Headphones are the player's choice, which Unity knows only as stereo.
        Speakers mixed = Engine.Speakers == Speakers.Headphones ? Speakers.Stereo : Engine.Speakers;
        if (speakers != mixed) Engine.Speakers = speakers;
        // A change of output stops every source.
        GetComponent<AudioSource>().Play();
    }

    static void Print(LogSeverity severity, string message)
    {
        if (severity == LogSeverity.Error) Debug.LogError(message);
        else if (severity == LogSeverity.Warning) Debug.LogWarning(message);
    }
}
