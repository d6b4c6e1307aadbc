#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>
    /// Calls that land together, so that no script sees only some. Once submitted it can be used again.
    /// </summary>
    public sealed class Batch : Controls
    {
        internal Batch(IntPtr handle, Engine owner) : base(handle, owner) { }

        /// <summary>Sends the calls, to land at once. If that is refused, the batch keeps them.</summary>
        public void Submit() => SubmitAt(0);

        /// <summary>
        /// Sends the calls, to land on exactly this frame of the clock, or at once if it has been rendered.
        /// </summary>
        public void SubmitAt(long frame) => Check(Dsg.dsg_batch_submit(Handle, (ulong)Math.Max(frame, 0)));

        /// <summary>Sends the calls, to land when a player's <see cref="SongPosition.Count"/> comes to this.</summary>
        public void SubmitOn(string player, double count) => Check(Dsg.dsg_batch_submit_on(Handle, player, count));

        private protected override void Destroy() => _ = Dsg.dsg_engine_destroy(Handle);
    }
}
