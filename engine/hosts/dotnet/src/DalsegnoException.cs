#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>A call was refused, and changed nothing. The message says why.</summary>
    public sealed class DalsegnoException : Exception
    {
        internal DalsegnoException(dsg_status status, Exception? cause)
            : base(Dsg.Text(Dsg.dsg_last_error()), cause) => Kind = (ErrorKind)status;

        /// <summary>What kind of trouble it is.</summary>
        public ErrorKind Kind { get; }
    }

    /// <summary>The kinds of <see cref="DalsegnoException"/>.</summary>
    public enum ErrorKind
    {
        /// <summary>A name is null, or a number is NaN or out of range.</summary>
        Argument = dsg_status.DSG_ERROR_ARGUMENT,
        /// <summary>No loaded bank has that name as that kind of thing.</summary>
        UnknownName = dsg_status.DSG_ERROR_UNKNOWN_NAME,
        /// <summary>There is no room just now. The call may be made again.</summary>
        Full = dsg_status.DSG_ERROR_FULL,
        /// <summary>A file cannot be read, or an address cannot be listened on.</summary>
        IO = dsg_status.DSG_ERROR_IO,
        /// <summary>
        /// The bank is damaged, too new, too large for this engine, or at odds with one that is loaded.
        /// </summary>
        Bank = dsg_status.DSG_ERROR_BANK,
        /// <summary>The save is damaged or too new.</summary>
        Save = dsg_status.DSG_ERROR_SAVE,
        /// <summary>There is no such sound device, or this engine has none of its own.</summary>
        Device = dsg_status.DSG_ERROR_DEVICE,
        /// <summary>No recording is being made, one is already, or it has a gap.</summary>
        Recording = dsg_status.DSG_ERROR_RECORDING,
        /// <summary>A fault in Dalsegno itself.</summary>
        Internal = dsg_status.DSG_ERROR_INTERNAL,
        /// <summary>An audio or MIDI file is damaged, of an unknown kind or past a limit.</summary>
        File = dsg_status.DSG_ERROR_FILE,
    }
}
