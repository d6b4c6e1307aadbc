#nullable enable
using System.Collections.Generic;

namespace Dalsegno
{
    /// <summary>A sound device that can play.</summary>
    public sealed class AudioDevice
    {
        internal AudioDevice(dsg_device raw) =>
            (Id, Name, IsDefault) = (Dsg.Text(raw.id), Dsg.Text(raw.name), raw.is_default != 0);

        /// <summary>Stays the same from run to run, so a game may keep it among its settings.</summary>
        public string Id { get; }

        /// <summary>For showing to the player.</summary>
        public string Name { get; }

        /// <summary>Whether the system's default is this one.</summary>
        public bool IsDefault { get; }

        /// <summary>All that there are now.</summary>
        public static IReadOnlyList<AudioDevice> List()
        {
            var devices = new List<AudioDevice>();
            var raw = dsg_device.New();
            while (Native.Check(Dsg.dsg_list_device((uint)devices.Count, ref raw))) devices.Add(new AudioDevice(raw));
            return devices;
        }
    }
}
