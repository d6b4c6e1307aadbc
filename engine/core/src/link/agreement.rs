//! Whether two banks say the same of the registers and buses that they share.

use dalsegno_format::bank::{Bank, Bus, Duck, Kind, Register};
use dalsegno_format::name::Name;

use super::{EFFECTS, LinkError};

pub(super) fn check_agreement(new: &Bank, old: &Bank) -> Result<(), LinkError> {
    let conflict = |kind, name: &Name| LinkError::Conflict { kind, name: name.clone(), other: old.about.name.clone() };
    for register in &new.registers {
        let behaviour = |it: &Register| (it.default, it.local, it.out, it.hysteresis, it.hold, it.smooth);
        let other = old.find(Kind::Register, register.name.id()).map(|index| &old.registers[index as usize]);
        let contradicts = |other: &Register| {
            let renumbered = |(name, value): &(Name, u8)| {
                other.values.iter().any(|(other, number)| other.id() == name.id() && number != value)
            };
            behaviour(other) != behaviour(register) || register.values.iter().any(renumbered)
        };
        if other.is_some_and(contradicts) {
            return Err(conflict("register", &register.name));
        }
    }
    for bus in &new.buses {
        let other = old.find(Kind::Bus, bus.name.id()).map(|index| &old.buses[index as usize]);
        if other.is_some_and(|other| !is_one_bus((new, bus), (old, other))) {
            return Err(conflict("bus", &bus.name));
        }
    }
    Ok(())
}

/// A bank that says nothing of a bus leaves it to the other, and one that gives only its parent leaves the rest.
fn is_one_bus((new, bus): (&Bank, &Bus), (old, other): (&Bank, &Bus)) -> bool {
    let is_same = |a: u32, b: u32| new.buses[a as usize].name.id() == old.buses[b as usize].name.id();
    let are_same = |a: Option<u32>, b: Option<u32>| a.zip(b).map_or(a == b, |(a, b)| is_same(a, b));
    let is_mention = |bus: &Bus| EFFECTS && bus.is_plain() && bus.parent == Some(Bus::MASTER);
    let agree = (bus.settings, bus.polyphony, bus.limit) == (other.settings, other.polyphony, other.limit)
        && (bus.centre, bus.lfe) == (other.centre, other.lfe)
        && pair_off(&bus.ducks, &other.ducks, |a, b| is_same(a.by, b.by) && Duck { by: b.by, ..*a } == *b)
        && (!EFFECTS
            || (pair_off(&bus.sends, &other.sends, |a, b| is_same(a.0, b.0) && a.1 == b.1)
                && pair_off(&bus.effects, &other.effects, |a, b| {
                    (a.name.id(), a.kind, &a.values, &a.response) == (b.name.id(), b.kind, &b.values, &b.response)
                        && are_same(a.sidechain, b.sidechain)
                })));
    is_mention(bus)
        || is_mention(other)
        || (are_same(bus.parent, other.parent) && (agree || bus.is_plain() || other.is_plain()))
}

fn pair_off<T>(a: &[T], b: &[T], matches: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b))
}
