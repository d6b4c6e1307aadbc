#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>
    /// A place, a velocity or a direction, in the game's axes and unit. A <c>Vector3</c> converts to it.
    /// </summary>
    public readonly struct AudioVector
    {
        // The raw vectors are objects, and a game moves its emitters on every frame. A call takes five at most.
        [ThreadStatic] static dsg_vector?[]? spares;
        readonly float x, y, z;

        /// <summary>From its coordinates.</summary>
        public AudioVector(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        /// <summary>From .NET's vector.</summary>
        public static implicit operator AudioVector(System.Numerics.Vector3 it) => new AudioVector(it.X, it.Y, it.Z);

#if UNITY_5_3_OR_NEWER
        /// <summary>From Unity's vector.</summary>
        public static implicit operator AudioVector(UnityEngine.Vector3 it) => new AudioVector(it.x, it.y, it.z);
#endif

        // It holds until this thread next uses the slot.
        internal dsg_vector Lower(int slot)
        {
            dsg_vector spare = (spares ??= new dsg_vector?[5])[slot] ??= new dsg_vector();
            (spare.x, spare.y, spare.z) = (x, y, z);
            return spare;
        }
    }
}
