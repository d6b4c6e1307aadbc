#nullable enable
using System;
using System.Buffers;
using System.IO;

namespace Dalsegno
{
    /// <summary>
    /// Changes a bus's audio in place, on the audio thread, where it must not lock, allocate, wait or call Dalsegno.
    /// </summary>
    /// <param name="planes">All the frames of the first channel, then all of the next, and so on.</param>
    /// <param name="channels">How many channels there are.</param>
    /// <returns>The frames for which it may still sound once its input has fallen silent.</returns>
    public delegate int GameEffect(Span<float> planes, int channels);

    // What the game lends to an engine. No exception may leave a callback, as it cannot unwind through the library.
    static unsafe class Loans
    {
        internal static ulong Load(Engine engine, ReadOnlyMemory<byte> bank)
        {
            MemoryHandle pin = bank.Pin();
            IntPtr start = Native.Address(pin.Pointer);
            engine.Check(Dsg.dsg_load_memory(
                engine.Handle, start, (UIntPtr)bank.Length, _ => pin.Dispose(), IntPtr.Zero, out ulong id));
            return id;
        }

        internal static ulong Load(Engine engine, Stream bank, bool leaveOpen, Log log)
        {
            if (bank is null) throw new ArgumentNullException(nameof(bank));
            if (!bank.CanRead || !bank.CanSeek)
                throw new ArgumentException("It must be able to read and seek.", nameof(bank));
            Exception? failure = null;

            long Read(IntPtr user, ulong offset, IntPtr buffer, UIntPtr length)
            {
                try
                {
                    bank.Position = (long)offset;
                    return bank.Read(new Span<byte>((void*)buffer, (int)Math.Min((ulong)length, int.MaxValue)));
                }
                catch (Exception exception)
                {
                    failure = exception;
                    log.Add(LogSeverity.Error, $"a bank's stream cannot be read: {exception}");
                    return -1;
                }
            }

            void Release(IntPtr user)
            {
                try
                {
                    if (!leaveOpen) bank.Dispose();
                }
                catch (Exception exception)
                {
                    log.Add(LogSeverity.Error, $"a bank's stream cannot be closed: {exception}");
                }
            }

            dsg_status status =
                Dsg.dsg_load_reader(engine.Handle, Read, (ulong)bank.Length, Release, IntPtr.Zero, out ulong id);
            if (status < 0 && failure != null) throw new DalsegnoException(status, failure);
            engine.Check(status);
            return id;
        }

        internal static void InsertEffect(Engine engine, string bus, GameEffect effect, uint latency, Log log)
        {
            if (effect is null) throw new ArgumentNullException(nameof(effect));
            bool hasThrown = false;

            uint Process(IntPtr user, IntPtr planes, uint channels, uint frames)
            {
                if (hasThrown) return 0;
                try
                {
                    var samples = new Span<float>((void*)planes, (int)(channels * frames));
                    return (uint)Math.Max(0, effect(samples, (int)channels));
                }
                catch (Exception exception)
                {
                    hasThrown = true;
                    log.Add(LogSeverity.Error, $"the game's effect on `{bus}` is passed by, as it threw {exception}");
                    return 0;
                }
            }

            engine.Check(Dsg.dsg_insert_effect(engine.Handle, bus, Process, latency, null, IntPtr.Zero));
        }
    }
}
