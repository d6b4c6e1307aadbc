//! Sends a game a bank, or those parts of it that differ from the one that it has.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use dalsegno::protocol::{Area, Block, Form, Image, Inventory, Limits, Patch, Piece, Reply, Request};
use dalsegno::tools::{Clip, ImportOptions, Material, Opened};
use dalsegno_format::event::BankSerial;

use crate::connection::{Connection, Failure};
use crate::news::Sent;

const CHUNK: usize = Limits::REQUEST.payload as usize;

/// `base` is the game's bank of the same name.
pub(crate) fn deliver(game: &mut Connection, opened: &Opened, base: Option<BankSerial>) -> Result<Sent, Failure> {
    let (began, bank) = (Instant::now(), opened.bank());
    game.begin_upload()?;
    let bytes = match opened.material() {
        Some((material, options)) => import(game, bank.about.name.text(), material, options)?,
        None => patch(game, opened, base)?,
    };
    Ok(Sent { bank: bank.about.name.text().to_owned(), bytes, took: began.elapsed() })
}

fn import(game: &mut Connection, name: &str, material: Material, options: ImportOptions) -> Result<u64, Failure> {
    let is_feed = matches!(material, Material::Feed(_));
    let (form, bytes) = match &material {
        Material::Clip(Clip { rate, channels, looped, bytes })
        | Material::Feed(Clip { rate, channels, looped, bytes }) => {
            (Form::Frames { rate: *rate, channels: *channels, looped: looped.clone(), is_feed }, &bytes[..])
        }
        Material::Midi(file) | Material::AudioFile(file) | Material::FeedFile(file) => (Form::Midi, *file),
    };
    let ImportOptions { bus, like, looping } = options;
    game.upload(bytes)?;
    game.tell(&Request::Import { name: name.to_owned(), form, bus, like, looping }).map(|()| bytes.len() as u64)
}

fn patch(game: &mut Connection, opened: &Opened, base: Option<BankSerial>) -> Result<u64, Failure> {
    let old = match base.map(|serial| game.ask(&Request::Inventory(serial), &[])).transpose()? {
        Some((Reply::Inventory(old), _)) => old,
        Some(_) => return Err(Failure::nonsense()),
        None => Inventory::default(),
    };
    let image = Image::of(opened.bank());
    let new = image.inventory();
    let (mut areas, mut waiting, mut sent) = (<[Vec<Piece>; 4]>::default(), Vec::new(), 0);
    for area in Area::ALL {
        let lacking;
        (areas[area as usize], lacking) = compare(&old[area as usize], &new[area as usize]);
        let chunks =
            |range: Range<u64>| range.clone().step_by(CHUNK).map(move |at| at..range.end.min(at + CHUNK as u64));
        for Range { start, end } in lacking.into_iter().flat_map(chunks) {
            if area == Area::Streamed {
                let at = waiting.len();
                waiting.resize(at + (end - start) as usize, 0);
                let read = opened.read_streamed(start, &mut waiting[at..]);
                read.map_err(|error| Failure::Refused(format!("cannot read the bank's streams: {error}")))?;
            } else {
                waiting.extend_from_slice(&image.bytes(area)[start as usize..end as usize]);
            }
            sent += end - start;
            if waiting.len() >= CHUNK {
                game.upload(&std::mem::take(&mut waiting))?;
            }
        }
    }
    game.upload(&waiting)?;
    game.tell(&Request::Load(Box::new(Patch { base, extents: opened.bank().extents(), areas }))).map(|()| sent)
}

/// The pieces that make `new` out of `old`, and the places in `new` of the bytes that must be sent.
fn compare(old: &[Block], new: &[Block]) -> (Vec<Piece>, Vec<Range<u64>>) {
    let key = |block: &Block| (block.hash, block.range.end.wrapping_sub(block.range.start));
    let places: HashMap<_, _> = old.iter().enumerate().rev().map(|(at, block)| (key(block), at)).collect();
    let (mut pieces, mut lacking, mut end, mut next) = (Vec::new(), Vec::new(), 0, 0);
    for block in new {
        pieces.extend((block.range.start > end).then(|| Piece::Gap(block.range.start - end)));
        end = block.range.end;
        // Silence is in many places. The one that follows on keeps an unchanged area in one piece.
        let found = Some(next).filter(|at| old.get(*at).is_some_and(|it| key(it) == key(block)));
        match (found.or_else(|| places.get(&key(block)).copied()), pieces.last_mut()) {
            (Some(at), last) => {
                match last {
                    Some(Piece::Kept(last)) if last.end == old[at].range.start => last.end = old[at].range.end,
                    _ => pieces.push(Piece::Kept(old[at].range.clone())),
                }
                next = at + 1;
            }
            (None, last) => {
                match last {
                    Some(Piece::New(length)) => *length += key(block).1,
                    _ => pieces.push(Piece::New(key(block).1)),
                }
                lacking.push(block.range.clone());
            }
        }
    }
    (pieces, lacking)
}
