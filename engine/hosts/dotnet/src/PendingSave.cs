#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Dalsegno
{
    /// <summary>A save that has been asked for. It is made when the renderer next runs.</summary>
    public sealed class PendingSave : NativeObject
    {
        // Keeps the bytes from being freed while they are copied.
        readonly object copying = new object();

        internal PendingSave(IntPtr handle, Engine owner) : base(handle, owner) { }

        /// <summary>A copy of the save, or null if it has not been made within the wait.</summary>
        public byte[]? GetBytes(TimeSpan wait = default)
        {
            // The wait is outside the lock, so that a Dispose ends it.
            if (!Check(Dsg.dsg_save_bytes(Handle, Native.Milliseconds(wait), out _, out _))) return null;
            lock (copying)
            {
                Check(Dsg.dsg_save_bytes(Handle, 0, out IntPtr start, out UIntPtr length));
                var bytes = new byte[(int)length];
                Marshal.Copy(start, bytes, 0, bytes.Length);
                GC.KeepAlive(this);
                return bytes;
            }
        }

        private protected override void Destroy()
        {
            lock (copying) _ = Dsg.dsg_save_destroy(Handle);
        }
    }
}
