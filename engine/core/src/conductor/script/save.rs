//! Scripts in saves and fingerprints.

use super::Scripts;
use super::running::Running;
use super::thread::Thread;
use crate::conductor::banks::Banks;
use crate::conductor::context::ContextRef;
use crate::conductor::ids::{ScopeId, ScriptId};
use crate::conductor::restoring::Restoring;
use crate::conductor::tree::Tree;
use dalsegno_format::bank::{MAX_HANDLERS, Reads};
use dalsegno_format::save::{Id, Pool, Record, Save, Spot};

impl Scripts {
    /// `entry` is where the main thread of a sequence goes on after its set-up, if it is still in that.
    pub fn capture(&self, save: &mut Save, cx: ContextRef, id: ScriptId, entry: Option<u32>) {
        // The variables follow once every script is back.
        let Running {
            scope,
            code,
            main,
            truths,
            served,
            stale,
            unread,
            unfinished,
            variables: _,
            moving: _,
            account: _,
            rerunning: _,
            resumed: _,
        } = &self.all[id];
        let of = cx.tree[*scope].serial;
        save.push(&Record::Script { of, shape: cx.banks.script_index(*code).shape });
        save.push(&Record::Thread { of, is_main: true, thread: main.saved(cx.tree, entry) });
        if !unread && unfinished.is_none() {
            save.push(&Record::Stale(of, stale.0));
        }
        for number in 0..cx.banks.script(*code).handlers.len() {
            let (holds, served) = (truths.get(number), served.get(number));
            if holds || served {
                save.push(&Record::Handler { of, number: number as u16, holds, served });
            }
        }
    }

    /// The handlers' threads of the scopes that are `chosen`, in the order in which they run.
    pub fn capture_threads(&self, save: &mut Save, tree: &Tree, chosen: impl Fn(&ScopeId) -> bool) {
        for thread in self.threads.iter().filter(|thread| !thread.is_done() && chosen(&thread.scope)) {
            let of = tree[thread.scope].serial;
            save.push(&Record::Thread { of, is_main: false, thread: thread.saved(tree, None) });
        }
    }

    pub fn capture_free_slots(&self, save: &mut Save) {
        self.all.free_slots().iter().for_each(|slot| save.push(&Record::Slot(Pool::Scripts, *slot)));
    }

    /// Call once a restore has ended the scripts that it replaces.
    pub fn begin_restore(&mut self) {
        self.drop_done_threads();
        self.all.sort_free_slots();
    }

    pub fn restore_slot(&mut self, slot: u32) {
        self.all.prefer(slot);
    }

    pub fn capture_variables(&self, save: &mut Save, banks: &Banks, id: ScriptId, of: Id) {
        for (name, value) in banks.script(self.all[id].code).variables.iter().zip(self.all[id].variables) {
            save.push(&Record::Value(Spot::Variable(of, name.id()), value.into()));
        }
    }

    /// Takes a record of the script `id`, and says whether it counted. Threads and handlers count only if the script
    /// is as it was.
    pub fn restore(&mut self, id: ScriptId, record: Record, banks: &Banks, restoring: &Restoring) -> bool {
        let script = &mut self.all[id];
        match record {
            Record::Script { of: _, shape } => script.rerunning = banks.script_index(script.code).shape != shape,
            _ if script.rerunning => return false,
            Record::Thread { of: _, is_main, thread } => match Thread::restored(id, script.scope, thread, restoring) {
                thread if is_main => (script.main, script.resumed) = (thread, true),
                thread => return self.threads.push(thread),
            },
            Record::Handler { of: _, number, holds, served } if usize::from(number) < MAX_HANDLERS => {
                script.truths.set(number.into(), holds);
                script.served.set(number.into(), served);
            }
            Record::Stale(_, reads) => (script.stale, script.unread) = (Reads(reads), false),
            _ => return false,
        }
        true
    }
}

#[cfg(feature = "explore")]
mod explore {
    use std::hash::{Hash, Hasher};

    use super::{Banks, Running, ScriptId, Scripts};
    use crate::conductor::digest::{Digest, in_any_order};
    use crate::conductor::script::Wait;
    use dalsegno_format::bank::Index;

    impl Scripts {
        pub fn fingerprint(&self, id: ScriptId, banks: &Banks, digest: &Digest, h: &mut impl Hasher) {
            // The rest is gone by the next frame.
            let Running {
                code,
                main,
                variables,
                truths,
                scope: _,
                served: _,
                stale: _,
                unread: _,
                moving: _,
                account: _,
                unfinished: _,
                rerunning: _,
                resumed: _,
            } = &self.all[id];
            let script = banks.script(*code);
            variables[..script.variables.len()].hash(h);
            (0..script.handlers.len()).for_each(|number| h.write_u8(truths.get(number).into()));
            main.fingerprint(digest, h);
        }

        /// The script and the next op of each handler that is waiting.
        pub fn waiting_handlers(&self) -> impl Iterator<Item = (Index, u32)> {
            self.threads.iter().filter(|it| !it.is_done()).map(|it| (self.all[it.script].code.index, it.pc))
        }

        /// The threads that wait for a time or a sound.
        pub fn count_timed(&self) -> usize {
            let threads = self.all.iter().map(|(_, script)| &script.main).chain(self.threads.iter());
            threads.filter(|it| matches!(it.wait, Wait::Time { .. } | Wait::Sound(_))).count()
        }

        pub fn fingerprint_threads(&self, digest: &Digest, h: &mut impl Hasher) {
            in_any_order(self.threads.iter().filter(|it| !it.is_done()), h, |thread, h| thread.fingerprint(digest, h));
        }
    }
}
