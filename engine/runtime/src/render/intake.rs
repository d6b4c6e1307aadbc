//! Carries out the game's calls, and sends home whatever must be freed.

use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::save::Save;
use rtrb::Producer;

use super::job::{Change, Handover, Job, Retired};
use super::log::{Done, Log};
use super::overrider::{ATTACH, Overrider};
use super::report::Reporter;
use super::schedule::Schedule;
use super::stage::Stage;
use crate::channel::{Item, NOW, Receiver};
use crate::tally::FORECASTS;

pub(crate) struct Intake {
    pub calls: Receiver<Change>,
    pub schedule: Schedule,
    /// Has room for every job that the game may have outstanding.
    finished: Producer<Box<Job>>,
    retired: Producer<Retired>,
    /// A [`Job::Record`] that waits while the old stage fades out.
    changing: Option<Box<Job>>,
    log: Option<Log>,
}

impl Intake {
    pub(crate) fn new(
        calls: Receiver<Change>,
        schedule: Schedule,
        finished: Producer<Box<Job>>,
        retired: Producer<Retired>,
    ) -> Self {
        Self { calls, schedule, finished, retired, changing: None, log: None }
    }

    pub(crate) fn is_changing_stage(&self) -> bool {
        self.changing.is_some()
    }

    pub(crate) fn take_calls(&mut self, stage: &mut Box<Stage>, reporter: &mut Reporter) {
        if let Some(job) = self.changing.take() {
            self.run_job(job, stage, reporter);
        }
        self.run_schedule(stage, reporter);
        self.calls.begin_round();
        if let Some(watcher) = reporter.watcher.as_mut().filter(|_| ATTACH) {
            watcher.refresh_overrides();
            self.obey_overrides(stage, reporter);
        }
        while let Some(item) = self.calls.next() {
            let serial = self.calls.seen();
            if !matches!(item, Item::Command(..)) {
                self.note(stage, reporter, Done::Other(serial));
            }
            let (conductor, mut out) = stage.wired(reporter);
            match item {
                Item::Command(command, NOW) => self.run_command(command, stage, reporter),
                Item::Command(command, frame) => {
                    self.schedule.add(frame, serial, command);
                    self.run_schedule(stage, reporter);
                }
                Item::Other(Change::Install(linked, rack)) => {
                    out.streams.reuse_slot(linked.slot);
                    conductor.install(linked, &mut out);
                    stage.install(rack);
                }
                Item::Other(Change::Cue(cue)) => {
                    let held = overrider(reporter).and_then(|overrider| overrider.intercept(&cue.command));
                    let (conductor, mut out) = stage.wired(reporter);
                    conductor.cue(Cue { command: held.unwrap_or(cue.command), ..cue }, &mut out);
                    reporter.cues_taken += 1;
                }
                Item::Other(Change::Notes(choice, on)) => _ = reporter.chosen_parts.choose(choice, on),
                Item::Other(Change::Remove(bank, rack)) => {
                    conductor.remove(bank, &mut out);
                    stage.install(rack);
                }
                Item::Other(Change::RemoveImport(name)) => conductor.remove_import(name, &mut out),
                Item::Other(Change::Feed(linked, reader)) => {
                    out.streams.feeds.add(reader);
                    conductor.install(linked, &mut out);
                }
                // The game never has more than there is room for.
                Item::Other(Change::Tap(tap)) => reporter.taps.push(tap),
                Item::Other(Change::Rack(rack)) => stage.install(Some(rack)),
                Item::Other(Change::Job(job)) if matches!(*job, Job::Record(_)) && !stage.mixer.is_silent() => {
                    self.changing = Some(job);
                    return;
                }
                Item::Other(Change::Job(job)) => self.run_job(job, stage, reporter),
            }
        }
    }

    fn obey_overrides(&mut self, stage: &mut Stage, reporter: &mut Reporter) {
        while let Some(write) = overrider(reporter).and_then(|overrider| overrider.next_write(&stage.conductor)) {
            self.carry_out(write, stage, reporter);
        }
        if let Some(drafts) = overrider(reporter).and_then(Overrider::drafts) {
            let (conductor, mut out) = stage.wired(reporter);
            conductor.draft(&drafts, &mut out);
        }
        overrider(reporter).into_iter().for_each(|overrider| overrider.switch(&stage.conductor, &mut stage.mixer));
    }

    pub(crate) fn run_schedule(&mut self, stage: &mut Stage, reporter: &mut Reporter) {
        while let Some(command) = self.schedule.take_due(stage.frame()) {
            self.run_command(command, stage, reporter);
        }
    }

    /// What finds the ring full stays where it is until the next time.
    pub(crate) fn send_back_retired(&mut self, stage: &mut Stage, reporter: &mut Reporter) {
        if let Some(watcher) = reporter.watcher.take_if(|watcher| watcher.is_done() && !self.retired.is_full()) {
            send_back(&mut self.retired, Retired::Watcher(watcher));
        }
        if let Some(mixer) = stage.outgoing.take_if(|_| !self.retired.is_full()) {
            send_back(&mut self.retired, Retired::Mixer(mixer));
        }
        if !self.retired.is_full()
            && let Some(rack) = stage.mixer.take_retired()
        {
            send_back(&mut self.retired, Retired::Rack(rack));
        }
        while !self.retired.is_full()
            && let Some(linked) = stage.conductor.take_retired()
        {
            stage.streams.feeds.let_go(linked.serial);
            send_back(&mut self.retired, Retired::Bank(linked));
        }
        while !self.retired.is_full()
            && let Some(reader) = stage.streams.feeds.take_done()
        {
            send_back(&mut self.retired, Retired::Feed(reader));
        }
        while !self.retired.is_full()
            && let Some(at) = reporter.taps.iter().position(|tap| tap.is_abandoned())
        {
            send_back(&mut self.retired, Retired::Tap(reporter.taps.swap_remove(at)));
        }
    }

    fn run_command(&mut self, command: Command, stage: &mut Stage, reporter: &mut Reporter) {
        if let Some((sound, handle)) = self.schedule.cancel(&command) {
            // Neither call comes to anything, so a recording holds neither.
            let (kind, reason) = (EventKind::SoundBlocked { sound, handle: Some(handle) }, Some(Reason::Stopped));
            let (player, sequence, emitter, sample, source) = Default::default();
            return reporter.event(Event {
                frame: stage.frame(),
                kind,
                player,
                sequence,
                sound: Some(handle),
                emitter,
                sample,
                source,
                reason,
            });
        }
        if overrider(reporter).and_then(|overrider| overrider.intercept(&command)).is_none() {
            self.carry_out(command, stage, reporter);
        }
    }

    fn carry_out(&mut self, command: Command, stage: &mut Stage, reporter: &mut Reporter) {
        self.note(stage, reporter, Done::Command(command));
        let (conductor, mut out) = stage.wired(reporter);
        conductor.command(command, &mut out);
    }

    fn run_job(&mut self, mut job: Box<Job>, stage: &mut Box<Stage>, reporter: &mut Reporter) {
        match &mut *job {
            Job::Capture { save, .. } => stage.conductor.capture(save),
            Job::Restore { save, everything, keep } => {
                restore(save, *everything, keep, stage, reporter);
                overrider(reporter).into_iter().for_each(Overrider::note_restore);
            }
            Job::Reload { bank, spare, rack } => {
                let (conductor, mut out) = stage.wired(reporter);
                if let Some(bank) = bank.take() {
                    out.streams.reuse_slot(bank.slot);
                    conductor.reload(bank, spare, &mut out);
                }
                stage.install(rack.take());
            }
            Job::Record(Handover { stage: other, save, log, left_behind, .. }) => {
                left_behind.iter().for_each(|serial| stage.streams.feeds.let_go(*serial));
                other.origin = stage.frame();
                stage.streams.release_all();
                std::mem::swap(&mut stage.streams, &mut other.streams);
                other.take_game_effects(stage);
                std::mem::swap(stage, other);
                std::mem::swap(&mut self.log, log);
                if let Some(save) = save {
                    other.conductor.capture(save);
                    restore(save, true, &[], stage, reporter);
                }
            }
            Job::Forecast(double) if FORECASTS => {
                double.conductor.copy_from(&stage.conductor);
                double.schedule.copy_from(&self.schedule);
                (double.origin, double.tally) = (stage.origin, reporter.tally);
            }
            Job::Forecast(_) => {}
            Job::Import(imports) => {
                let (conductor, mut out) = stage.wired(reporter);
                imports.iter().for_each(|import| conductor.install(import.clone(), &mut out));
            }
            Job::Speakers(mixer) => stage.expect_speakers(mixer),
            Job::StopRecording(log) => std::mem::swap(&mut self.log, log),
            Job::Measure(gauge) => reporter.swap_gauge(gauge),
            Job::Watch(watcher) => {
                overrider(reporter).into_iter().for_each(Overrider::end);
                self.obey_overrides(stage, reporter);
                std::mem::swap(&mut reporter.watcher, watcher);
            }
        }
        self.obey_overrides(stage, reporter);
        send_back(&mut self.finished, job);
    }

    #[cfg_attr(not(feature = "attach"), expect(unused_variables))]
    fn note(&mut self, stage: &Stage, reporter: &mut Reporter, done: Done) {
        #[cfg(feature = "attach")]
        reporter.relay().into_iter().for_each(|relay| relay.note(stage.frame(), done));
        if let Some(log) = &mut self.log {
            log.note(stage.conductor.frame(), done);
        }
    }
}

fn overrider(reporter: &mut Reporter) -> Option<&mut Overrider> {
    reporter.watcher.as_mut().filter(|_| ATTACH).map(|watcher| &mut watcher.overrider)
}

fn restore(save: &Save, everything: bool, keep: &[NameId], stage: &mut Stage, reporter: &mut Reporter) {
    let (conductor, mut out) = stage.wired(reporter);
    if everything {
        conductor.restore_everything(save, &mut out)
    } else {
        conductor.restore_keeping(save, keep, &mut out)
    }
}

/// Callers have made sure of the room. Were they wrong, a leak would do less harm than a free on this thread.
fn send_back<T>(ring: &mut Producer<T>, object: T) {
    std::mem::forget(ring.push(object));
}
