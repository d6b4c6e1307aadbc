        // Copies text that the library gave out.
        public static string Text(IntPtr utf8)
        {
            if (utf8 == IntPtr.Zero) return null;
            int length = 0;
            while (Marshal.ReadByte(utf8, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(utf8, bytes, 0, length);
            return System.Text.Encoding.UTF8.GetString(bytes);
        }

        // The library cannot see where an array ends, and would run on into the rest of the heap.
        static void Fit(Array array, string name, uint count, uint each)
        {
            ulong needed = (ulong)count * each;
            if (array != null && (ulong)array.Length < needed)
                throw new ArgumentException("it has " + array.Length + " elements, but the call takes " + needed, name);
        }

        // The channels in the frames of each engine that the host pulls.
        sealed class Output
        {
            // In the order of the DSG_SPEAKERS_ constants.
            static readonly uint[] ChannelsOfSpeakers = { 2, 1, 2, 4, 6, 8 };
            // Replaced and never changed, so that the audio thread reads it with no lock.
            static volatile Output[] all = new Output[0];
            // The library clears so much of a buffer even if its engine has gone.
            static volatile uint fewest = 2;
            IntPtr engine;
            volatile uint channels;

            public static uint Channels(IntPtr engine)
            {
                foreach (Output output in all)
                    if (output.engine == engine) return output.channels;
                return fewest;
            }

            public static void Add(IntPtr engine, uint speakers)
            {
                lock (ChannelsOfSpeakers) all = new List<Output>(all) { new Output { engine = engine } }.ToArray();
                Change(engine, speakers);
            }

            public static void Change(IntPtr engine, uint speakers)
            {
                uint channels = ChannelsOfSpeakers[speakers];
                if (channels == 1) fewest = 1;
                foreach (Output output in all)
                    if (output.engine == engine) output.channels = channels;
            }

            public static void Remove(IntPtr engine)
            {
                lock (ChannelsOfSpeakers) all = Array.FindAll(all, output => output.engine != engine);
            }
        }

        // Keeps the caller's delegates from the collector for as long as the library may call them. The library
        // itself is given only static methods, which is all that IL2CPP can pass.
        sealed class Lease
        {
            public static readonly dsg_release_fn Release = OnRelease;
            public static readonly dsg_read_fn Read = OnRead;
            public static readonly dsg_effect_fn Effect = OnEffect;
            public static readonly dsg_entry_fn Entry = OnEntry;
            public static readonly dsg_log_fn Log = OnLog;
            // A log has no `release`: it lasts until the next, or the end of its engine.
            public static readonly Dictionary<IntPtr, IntPtr> Logs = new Dictionary<IntPtr, IntPtr>();
            Delegate callback;
            dsg_release_fn release;
            IntPtr user;

            public static IntPtr Begin(Delegate callback, dsg_release_fn release, IntPtr user)
            {
                return GCHandle.ToIntPtr(
                    GCHandle.Alloc(new Lease { callback = callback, release = release, user = user }));
            }

            public static void End(IntPtr lease) { GCHandle.FromIntPtr(lease).Free(); }

            public static void EndLog(IntPtr engine)
            {
                IntPtr lease;
                lock (Logs)
                    if (Logs.TryGetValue(engine, out lease) && Logs.Remove(engine)) End(lease);
            }

            static Lease Of(IntPtr lease) { return (Lease)GCHandle.FromIntPtr(lease).Target; }

            [MonoPInvokeCallback(typeof(dsg_release_fn))]
            static void OnRelease(IntPtr lease)
            {
                Lease it = Of(lease);
                End(lease);
                if (it.release != null) it.release(it.user);
            }

            [MonoPInvokeCallback(typeof(dsg_read_fn))]
            static long OnRead(IntPtr lease, ulong offset, IntPtr buffer, UIntPtr length)
            {
                Lease it = Of(lease);
                return ((dsg_read_fn)it.callback)(it.user, offset, buffer, length);
            }

            [MonoPInvokeCallback(typeof(dsg_effect_fn))]
            static uint OnEffect(IntPtr lease, IntPtr planes, uint channels, uint frames)
            {
                Lease it = Of(lease);
                return ((dsg_effect_fn)it.callback)(it.user, planes, channels, frames);
            }

            [MonoPInvokeCallback(typeof(dsg_entry_fn))]
            static void OnEntry(IntPtr lease, IntPtr entry)
            {
                Lease it = Of(lease);
                ((dsg_entry_fn)it.callback)(it.user, entry);
            }

            [MonoPInvokeCallback(typeof(dsg_log_fn))]
            static void OnLog(IntPtr lease, uint level, IntPtr message)
            {
                Lease it = Of(lease);
                ((dsg_log_fn)it.callback)(it.user, level, message);
            }
        }

        // Compilers that work ahead of time know it by its name.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }
