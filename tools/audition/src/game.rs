//! The link to a running game. A thread of its own does all the waiting.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use dalsegno::inspect::{Overrides, View};
use dalsegno::protocol::{Landed, Report};
use dalsegno::tools::Coordinates;
use dalsegno::{Config, Layout};
use dalsegno_author::Message;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_live::{Attachment, Mirror, News, Target};
use dalsegno_mixer::LoudnessMeter;
use dalsegno_perform::{Input, Operation};

use crate::deck::{Deck, SCOPE};
use crate::link::{Link, Reading};
use crate::lock::lock;
use crate::log::Log;
use crate::take::Take;

/// How often the game is looked at. Each look costs its audio thread a view.
const LOOK: Duration = Duration::from_millis(33);

enum Order {
    Send(Vec<Command>),
    CarryOut(Operation),
    Override(Overrides),
    Load(Input),
}

/// Dropping it detaches.
pub struct GameLink {
    pub mirror: Mirror,
    /// What has last been sent or refused, and whether it went wrong, until the window takes it.
    pub notice: Option<(String, bool)>,
    /// The last [`SCOPE`] frames of the game's output, in mono.
    pub scope: VecDeque<f32>,
    /// It is set aside, but kept up with the builds.
    deck: Arc<Mutex<Deck>>,
    input: Input,
    /// Knows the handles and emitters of the lines that have been typed.
    typed: Take,
    log: Log,
    overrides: Overrides,
    focus: NameId,
    /// Measured here, so that it costs the game nothing.
    loudness: Option<LoudnessMeter>,
    orders: Sender<Order>,
    canceller: Arc<AtomicBool>,
}

impl GameLink {
    pub fn open(target: Target, deck: &Arc<Mutex<Deck>>) -> Result<Arc<Mutex<Self>>, Vec<Message>> {
        let input = lock(deck).input.clone();
        let (attachment, (orders, inbox)) = (Attachment::new(target, input.clone()), channel());
        let (typed, scope, canceller) = (Take::new(&input, None)?, vec![0.0; SCOPE].into(), attachment.canceller());
        let (mirror, notice, log, overrides, focus, loudness) = Default::default();
        let deck = deck.clone();
        let link =
            Self { mirror, notice, scope, deck, input, typed, log, overrides, focus, loudness, orders, canceller };
        let link = Arc::new(Mutex::new(link));
        let weak = Arc::downgrade(&link);
        let thread = std::thread::Builder::new().name("dalsegno-game".into());
        let failed = |error: std::io::Error| vec![Message::error("the simulator", error.to_string())];
        thread.spawn(move || run(attachment, &inbox, &weak)).map(|_| link).map_err(failed)
    }

    fn config(&self) -> &Config {
        self.mirror.game.as_ref().map_or(&self.typed.config, |game| &game.config)
    }

    fn note(&mut self, news: &News) {
        self.mirror.note(news);
        match news {
            News::Attached(game) => {
                (self.log, self.loudness) =
                    (Log::default(), Some(LoudnessMeter::new(game.config.rate, game.config.speakers)));
                self.remember_typed_names();
            }
            News::Waiting { .. } => self.scope.iter_mut().for_each(|sample| *sample = 0.0),
            News::Report(report, output) => self.follow(report, output),
            News::Sent(sent) => {
                self.log.branches.clear();
                self.notice = Some((format!("The game plays the new `{}`", sent.bank), false));
            }
            News::Trouble(text) => {
                self.log.complain(self.mirror.frame, text.clone());
                self.notice = Some((text.clone(), true));
            }
            News::Bank(..) | News::Name(..) => {}
        }
    }

    fn follow(&mut self, report: &Report, output: &[f32]) {
        for (_, call) in &report.calls {
            if let Landed::Command(command) = call {
                self.log.note_command(command);
            }
        }
        report.events.iter().for_each(|event| self.log.note(event, 0, &self.mirror.words));
        let Some(channels) = Layout::of_channels(report.channels.into()).map(Layout::channels) else { return };
        for quantum in output.chunks_exact(channels * QUANTUM) {
            self.loudness.iter_mut().for_each(|meter| meter.add_quantum(quantum));
            self.scope.drain(..QUANTUM);
            self.scope.extend(quantum.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels.min(2) as f32));
        }
    }

    fn remember_typed_names(&mut self) {
        self.typed.names.iter().for_each(|name| self.mirror.words.remember(NameId::of(name), name));
    }

    fn order(&self, order: Order) {
        _ = self.orders.send(order);
    }
}

impl Drop for GameLink {
    fn drop(&mut self) {
        self.canceller.store(true, Ordering::Relaxed);
    }
}

fn run(mut attachment: Attachment, inbox: &Receiver<Order>, link: &Weak<Mutex<GameLink>>) {
    let (mut focus, mut due) = (NameId::NONE, Instant::now());
    loop {
        let first = match inbox.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Err(RecvTimeoutError::Disconnected) => return,
            order => order.ok(),
        };
        // A fader may move faster than a distant game answers, so what has piled up goes as one.
        let (mut commands, mut overrides) = (Vec::new(), None);
        for order in first.into_iter().chain(inbox.try_iter().collect::<Vec<_>>()) {
            match order {
                Order::Send(more) => {
                    overrides.take().into_iter().for_each(|overrides| attachment.set_overrides(overrides));
                    commands.extend(more);
                }
                Order::Override(newest) => {
                    attachment.send(&std::mem::take(&mut commands));
                    overrides = Some(newest);
                }
                Order::CarryOut(operation) => {
                    attachment.send(&std::mem::take(&mut commands));
                    attachment.carry_out(&operation);
                }
                Order::Load(input) => {
                    attachment.set_input(input);
                    due = Instant::now();
                }
            }
        }
        attachment.send(&commands);
        overrides.into_iter().for_each(|overrides| attachment.set_overrides(overrides));
        if Instant::now() >= due {
            due = Instant::now() + LOOK;
            let news = attachment.poll(Some(focus));
            let Some(link) = link.upgrade() else { return };
            let mut link = lock(&link);
            news.iter().for_each(|news| link.note(news));
            focus = link.focus;
        }
    }
}

impl Link for GameLink {
    fn send(&mut self, commands: &[Command]) {
        let (mut own, before) = (commands.to_vec(), self.overrides.clone());
        own.retain(|command| !self.overrides.absorb(command));
        for command in &mut own {
            // The window works in metres.
            if let Command::Move { to, .. } = command {
                to.position = Coordinates(self.config().axes, self.config().unit).of_game(to.position);
            }
        }
        if self.overrides != before {
            self.order(Order::Override(self.overrides.clone()));
        }
        self.order(Order::Send(own));
    }

    fn obey(&mut self, line: &str) -> Result<(), Vec<Message>> {
        if !self.mirror.is_attached() {
            return Err(vec![Message::error("the simulator", "no game is attached")]);
        }
        for cue in self.typed.read(&self.input, line)? {
            match cue.operation {
                Operation::Command(write @ Command::Set { .. }) => self.send(&[write]),
                Operation::Command(command) => self.order(Order::Send(vec![command])),
                other => self.order(Order::CarryOut(other)),
            }
        }
        self.remember_typed_names();
        Ok(())
    }

    fn set_overrides(&mut self, overrides: Overrides) {
        self.order(Order::Override(overrides.clone()));
        self.overrides = overrides;
    }

    fn load(&mut self, input: Input) {
        lock(&self.deck).load(input.clone());
        self.order(Order::Load(input.clone()));
        self.input = input;
    }

    fn read(&mut self, focus: NameId) -> Reading<'_> {
        self.focus = focus;
        let view = View { loudness: self.loudness.as_ref().map(LoudnessMeter::read), ..self.mirror.view.clone() };
        let Self { mirror, input, log, overrides, .. } = &*self;
        Reading { view, rate: self.config().rate, bank: input.bank(), words: &mirror.words, log, overrides }
    }
}
