//! Finds the jumps, switches, calls and starts of a script, each with the conditions around it.

use std::collections::HashMap;

use dalsegno_format::bank::{Bank, Index, Op, Script};
use dalsegno_format::name::NameId;

use super::{Goal, Way};
use crate::code::{self, Instruction, Piece};

pub(super) fn ways_out(bank: &Bank, piece: Piece) -> Vec<Way> {
    let mut ways = Vec::new();
    if let Piece::Player(index) = piece
        && let Some(first) = bank.players[index as usize].sequence.map(Piece::Sequence)
    {
        ways.push(Way {
            tick: None,
            text: format!("begins with {}", first.name(bank)),
            goals: vec![Goal::Piece(first)],
        });
    }
    if let Some(script) = piece.script(bank).map(|index| &bank.scripts[index as usize]) {
        let handlers: HashMap<_, _> = script.handlers.iter().map(|handler| (handler.body, handler)).collect();
        // The conditions around the op in hand, each with the op at which it ends.
        let mut around: Vec<(u32, String)> = Vec::new();
        let (mut in_handler, mut next_pc) = (false, 0);
        for instruction in code::instructions(script) {
            around.retain(|(end, _)| instruction.pc < *end);
            if let Some(handler) =
                (std::mem::replace(&mut next_pc, instruction.pc + 1)..next_pc).find_map(|pc| handlers.get(&pc))
            {
                let heading = code::heading(script, handler.body);
                around = vec![(u32::MAX, heading.map_or("", |it| it.text.trim_end_matches(" do")).to_owned())];
                in_handler = true;
            }
            let Some(source) = script.source_at(instruction.pc) else { continue };
            let text = source.text.trim_end_matches(" then");
            match instruction.op {
                Op::JumpUnless(end) if text.len() < source.text.len() => around.push((end, text.to_owned())),
                Op::Jump(end) if text.eq_ignore_ascii_case("else") => {
                    around.pop_if(|(end, _)| *end == instruction.pc + 1);
                    around.push((end, "else".to_owned()));
                }
                _ => {}
            }
            if let Some(goals) = goals(bank, piece, script, &instruction) {
                let words: Vec<_> = around.iter().map(|(_, text)| text.as_str()).chain([text]).collect();
                ways.push(Way { tick: source.tick.filter(|_| !in_handler), text: words.join(": "), goals });
            }
        }
    }
    if let Piece::Sequence(index) = piece
        && let sequence = &bank.sequences[index as usize]
        && sequence.looped
    {
        let goals = vec![Goal::Place(index, sequence.restart())];
        ways.push(Way { tick: Some(sequence.end), text: "loops".to_owned(), goals });
    }
    ways
}

/// Where an instruction leads, if it is a way at all.
fn goals(bank: &Bank, piece: Piece, script: &Script, instruction: &Instruction) -> Option<Vec<Goal>> {
    let own = piece.as_sequence();
    let named = |operand, find: fn(&Bank, NameId) -> Option<Piece>| match code::list_in(script, operand) {
        Some(list) => Some(Goal::List(list)),
        None => find(bank, *code::names(bank, script, operand).first()?).map(Goal::Piece),
    };
    let operands = &instruction.operands;
    Some(match instruction.op {
        Op::Seek { tick, .. } => vec![Goal::Place(own?, tick)],
        Op::Goto => {
            let sequences = own.map_or(0..bank.sequences.len() as Index, |own| own..own + 1);
            let places =
                |label| sequences.clone().filter_map(move |it| Some(Goal::Place(it, bank.label(it, label)?.tick)));
            code::names(bank, script, &operands[0]).into_iter().flat_map(places).collect()
        }
        Op::Start(_) => named(&operands[0], Piece::started).into_iter().collect(),
        Op::Call => named(&operands[0], Piece::sequence).into_iter().collect(),
        Op::Switch { via, .. } | Op::SwitchFading { via, .. } => {
            operands[..=usize::from(via)].iter().filter_map(|it| named(it, Piece::sequence)).collect()
        }
        Op::End => Vec::new(),
        _ => return None,
    })
}
