//! The values that pass between the page and the module. `src/wire.ts` is the other end.
//!
//! Each begins with a tag. A length is four bytes, and a list or a record runs until `END`. Bytes lie on a multiple of
//! four from the start of their message, so that samples can be used where they are.

use crate::refusal::{Outcome, Refusal};

pub const NOTHING: u8 = 0;
pub const FALSE: u8 = 1;
pub const TRUE: u8 = 2;
pub const NUMBER: u8 = 3;
pub const TEXT: u8 = 4;
pub const BYTES: u8 = 5;
pub const LIST: u8 = 6;
pub const RECORD: u8 = 7;
pub const END: u8 = 8;

pub enum Value<'a> {
    Nothing,
    Flag(bool),
    Number(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    List(Vec<Value<'a>>),
    /// Keys and their values, in turn.
    Record(Vec<Value<'a>>),
}

/// Gives a message's values one by one.
pub struct Reader<'a> {
    pub message: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.message.get(self.at..)?.get(..length).inspect(|_| self.at += length)
    }

    fn sized(&mut self, alignment: usize) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(*self.take(4)?.first_chunk()?);
        self.at = self.at.next_multiple_of(alignment);
        self.take(length as usize)
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        Some(match self.take(1)?[0] {
            NOTHING => Value::Nothing,
            tag @ (FALSE | TRUE) => Value::Flag(tag == TRUE),
            NUMBER => Value::Number(f64::from_le_bytes(*self.take(8)?.first_chunk()?)),
            TEXT => Value::Text(str::from_utf8(self.sized(1)?).ok()?),
            BYTES => Value::Bytes(self.sized(4)?),
            LIST => Value::List(self.collect()),
            RECORD => Value::Record(self.collect()),
            _ => return None,
        })
    }
}

impl<'a> Value<'a> {
    /// The refusal of a value that is not what was `wanted`.
    pub fn is_not(&self, wanted: &str) -> Refusal {
        let found = match self {
            Self::Nothing => "nothing".into(),
            Self::Flag(flag) => format!("{flag}"),
            Self::Number(number) => format!("{number}"),
            Self::Text(text) => format!("`{text}`"),
            Self::Bytes(_) | Self::List(_) => "an array".into(),
            Self::Record(_) => "an object".into(),
        };
        Refusal::argument(format!("expected {wanted}, but got {found}"))
    }

    pub fn given(&self) -> Option<&Self> {
        (!matches!(self, Self::Nothing)).then_some(self)
    }

    pub fn flag(&self) -> Outcome<bool> {
        if let Self::Flag(flag) = self { Ok(*flag) } else { Err(self.is_not("true or false")) }
    }

    pub fn number(&self) -> Outcome<f64> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(self.is_not("a number")) }
    }

    pub fn float(&self) -> Outcome<f32> {
        self.number().map(|number| number as f32)
    }

    pub fn whole(&self, most: u64) -> Outcome<u64> {
        match self {
            Self::Number(number) if *number == (*number as u64).min(most) as f64 => Ok(*number as u64),
            _ => Err(self.is_not(&format!("a whole number from 0 to {most}"))),
        }
    }

    /// A frame, a serial or another count that JavaScript holds exactly.
    pub fn count(&self) -> Outcome<u64> {
        self.whole((1 << 53) - 1)
    }

    pub fn word(&self) -> Outcome<u32> {
        self.whole(u32::MAX.into()).map(|number| number as u32)
    }

    pub fn byte(&self) -> Outcome<u8> {
        self.whole(u8::MAX.into()).map(|number| number as u8)
    }

    pub fn name(&self) -> Outcome<&'a str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.is_not("a name")) }
    }

    pub fn bytes(&self) -> Outcome<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(self.is_not("bytes")) }
    }

    pub fn list(&self) -> Outcome<&[Self]> {
        if let Self::List(items) = self { Ok(items) } else { Err(self.is_not("an array")) }
    }

    /// A list's item, or nothing.
    pub fn at(&self, index: usize) -> &Self {
        if let Self::List(items) = self { items.get(index) } else { None }.unwrap_or(&Self::Nothing)
    }

    /// A record's keys with their values. Nothing stands for an empty record.
    pub fn fields(&self) -> Outcome<&[[Self; 2]]> {
        match self {
            Self::Record(items) => Ok(items.as_chunks().0),
            Self::Nothing => Ok(&[]),
            _ => Err(self.is_not("an object")),
        }
    }
}
