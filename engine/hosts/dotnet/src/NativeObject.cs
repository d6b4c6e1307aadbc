#nullable enable
using System;
using System.Threading;

namespace Dalsegno
{
    /// <summary>Something that the library holds until this is disposed or, failing that, collected.</summary>
    public abstract class NativeObject : IDisposable
    {
        // Held so that an engine is not collected while the game still uses something that it gave out.
        readonly Engine? owner;
        int isDisposed;

        private protected NativeObject(IntPtr handle, Engine? owner) => (Handle, this.owner) = (handle, owner);

        /// <summary>Frees what was never disposed.</summary>
        ~NativeObject() => Destroy();

        // The library never uses a handle twice and refuses a stale one, so no call has to hold off a Dispose.
        internal IntPtr Handle { get; }

        private protected bool IsDisposed => Volatile.Read(ref isDisposed) != 0;

        /// <summary>Frees it. Any thread may do so at any time, and more than once.</summary>
        public void Dispose()
        {
            if (Interlocked.Exchange(ref isDisposed, 1) == 0) Destroy();
            GC.SuppressFinalize(this);
        }

        private protected abstract void Destroy();

        // Throws for an error, and is false for DSG_EMPTY.
        internal bool Check(dsg_status status)
        {
            // Or the finalizer could run during the call that gave the status.
            GC.KeepAlive(this);
            if (status != dsg_status.DSG_ERROR_HANDLE) return Native.Check(status);
            throw new ObjectDisposedException((IsDisposed ? this : owner ?? this).ToString());
        }
    }
}
