#nullable enable
using System;

namespace Dalsegno
{
    // Destroys an engine when it is told to, or else when the program or its domain ends. Mono waits for every thread
    // that has ever run C#, as the engine's do, and Unity would leave them calling scripts that are gone.
    sealed class Ending
    {
        readonly IntPtr engine;
        readonly EventTexts texts;

        internal Ending(IntPtr engine, EventTexts texts)
        {
            (this.engine, this.texts) = (engine, texts);
            AppDomain.CurrentDomain.ProcessExit += OnExit;
            AppDomain.CurrentDomain.DomainUnload += OnExit;
        }

        internal void Now()
        {
            AppDomain.CurrentDomain.ProcessExit -= OnExit;
            AppDomain.CurrentDomain.DomainUnload -= OnExit;
            lock (texts) _ = Dsg.dsg_engine_destroy(engine);
        }

        void OnExit(object sender, EventArgs arguments) => Now();
    }
}
