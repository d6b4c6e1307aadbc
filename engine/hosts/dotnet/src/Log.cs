#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading;

namespace Dalsegno
{
    /// <summary>How much a message to the log matters.</summary>
    public enum LogSeverity
    {
        /// <summary>A bank came or went, or the device changed.</summary>
        Info = (int)Dsg.DSG_LOG_INFO,
        /// <summary>Part of a file was skipped or mended, or a stream was late.</summary>
        Warning = (int)Dsg.DSG_LOG_WARNING,
        /// <summary>Something went wrong, and the rest plays on.</summary>
        Error = (int)Dsg.DSG_LOG_ERROR,
    }

    // Carries messages from the engine's threads to the game's. The library holds it, so it must not hold the handlers:
    // they may hold the engine, which would then never be finalized.
    sealed class Log
    {
        // So that a game which never calls Update does not fill its memory.
        const int MostWaiting = 256;
        readonly ConcurrentQueue<(LogSeverity, string)> waiting = new ConcurrentQueue<(LogSeverity, string)>();
        int lost;

        internal void Take(IntPtr user, uint level, IntPtr message) => Add((LogSeverity)level, Dsg.Text(message));

        internal void Add(LogSeverity severity, string message)
        {
            if (waiting.Count < MostWaiting) waiting.Enqueue((severity, message));
            else Interlocked.Increment(ref lost);
        }

        internal void Raise(Action<LogSeverity, string>? handlers)
        {
            while (waiting.TryDequeue(out (LogSeverity Severity, string Message) next))
                handlers?.Invoke(next.Severity, next.Message);
            int count = Interlocked.Exchange(ref lost, 0);
            if (count > 0) handlers?.Invoke(LogSeverity.Warning, $"{count} more messages were left out");
        }
    }
}
