//! One place in a bus's chain: an effect, its gliding settings, and its fade as it comes or goes.

use dalsegno_format::bank::{EffectKind, Setting};
use dalsegno_format::name::NameId;

use super::plan::{EffectPlan, GamePlan};
use crate::effects::{Context, Effect, Hosted, Values};
use crate::plane::{Ramp, bounded};
use crate::signal::Signal;

/// Quanta over which an effect is faded in or out.
const FADE_QUANTA: u8 = 4;

/// What makes an effect in one rack the same as one in the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// With a hash of its response.
    BuiltIn(NameId, EffectKind, u64),
    Game(u64),
}

pub struct Insert {
    pub identity: Identity,
    /// `None` until it is taken from the rack before, and once the next has taken it.
    pub effect: Option<Box<dyn Effect>>,
    /// What its side-chain brings.
    pub key: Option<Signal>,
    first_value: usize,
    glide: Glide,
    /// How far it is faded in, up to [`FADE_QUANTA`].
    presence: u8,
    pub is_leaving: bool,
}

/// Settings on their way to what the mix asks for.
#[derive(Clone, Copy, Default)]
struct Glide {
    now: Values,
    wanted: Values,
    /// Quanta until they arrive.
    left: u32,
    has_begun: bool,
}

impl Insert {
    fn new(identity: Identity, effect: Option<Box<dyn Effect>>) -> Self {
        Self { identity, effect, key: None, first_value: 0, glide: Glide::default(), presence: 0, is_leaving: false }
    }

    pub fn built_in(plan: &EffectPlan, effect: Box<dyn Effect>, key: Option<Signal>) -> Self {
        let mix = |hash: u64, bits: u32| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01b3);
        let hash = plan.response.map_or(0, |response| {
            response.channels.iter().flatten().map(|value| value.to_bits()).fold(response.rate.into(), mix)
        });
        let identity = Identity::BuiltIn(plan.name, plan.kind, hash);
        Self { key, first_value: plan.first_value, ..Self::new(identity, Some(effect)) }
    }

    pub fn of_game(plan: GamePlan, latency: usize) -> Self {
        Self::new(Identity::Game(plan.serial), plan.effect.map(|effect| Box::new(Hosted::new(effect, latency)) as _))
    }

    /// Takes the other's effect, as it stands, and leaves its own there to be freed.
    pub fn carry_on(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.effect, &mut old.effect);
        (self.glide, self.presence) = (old.glide, std::mem::take(&mut old.presence));
    }

    /// Whether any of it is heard.
    pub fn is_present(&self) -> bool {
        self.presence > 0 && self.effect.is_some()
    }

    /// `before` is silent, and is left so.
    pub fn process(&mut self, context: &mut Context, bus: &mut Signal, before: &mut Signal) {
        let goal = if self.is_leaving { 0 } else { FADE_QUANTA };
        let from = if context.fresh { goal } else { self.presence };
        self.presence = if self.is_leaving { from.saturating_sub(1) } else { goal.min(from + 1) };
        if let Some(effect) = self.effect.as_mut().filter(|_| from + self.presence > 0) {
            let was_fresh = context.fresh;
            context.fresh |= !self.glide.has_begun;
            if let (Identity::BuiltIn(_, kind, _), false) = (self.identity, self.is_leaving) {
                self.glide.advance(kind.settings(), context.mix.values.get(self.first_value..).unwrap_or(&[]), context);
            }
            (context.values, context.wanted) = (self.glide.now, self.glide.wanted);
            let [from, to] = [from, self.presence].map(|presence| f32::from(presence) / f32::from(FADE_QUANTA));
            if from != to {
                before.add_scaled(context.unit, bus, Ramp::between(1.0 - from, 1.0 - to));
            }
            effect.process(context, bus, self.key.as_ref());
            if from != to {
                bus.scale(context.unit, Ramp::between(from, to));
                bus.add_scaled(context.unit, before, Ramp::UNITY);
                before.clear();
            }
            context.fresh = was_fresh;
        }
        self.key.iter_mut().for_each(Signal::clear);
    }
}

impl Glide {
    fn advance(&mut self, settings: &[Setting], given: &[f32], context: &Context) {
        let last = self.wanted;
        for (at, setting) in settings.iter().enumerate() {
            self.wanted[at] = bounded(given.get(at).copied().unwrap_or(setting.default), setting.least, setting.most);
        }
        if context.fresh {
            (self.now, self.left, self.has_begun) = (self.wanted, 0, true);
        } else if self.wanted != last {
            self.left = context.glide_quanta;
        }
        if self.left > 0 {
            let share = 1.0 / self.left as f32;
            for ((now, wanted), setting) in self.now.iter_mut().zip(self.wanted).zip(settings) {
                *now = if self.left == 1 || *now == wanted {
                    wanted
                } else if setting.least > 0.0 {
                    // What cannot be zero, such as a pitch or a `q`, is heard by its ratios.
                    *now * libm::powf(wanted / *now, share)
                } else {
                    *now + (wanted - *now) * share
                };
            }
            self.left -= 1;
        }
    }
}
