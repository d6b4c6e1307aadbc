//! Which keys the project file gives, and where. The structs of keys cannot tell one that is left at its default.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

/// A key, with those inside it. An inherited one has the place where it was written.
#[derive(Debug, Default)]
pub(crate) struct Written {
    pub span: Range<usize>,
    keys: BTreeMap<String, Written>,
    items: Vec<Written>,
}

static NOTHING: Written = Written { span: 0..0, keys: BTreeMap::new(), items: Vec::new() };

impl Written {
    pub(super) fn of(table: &DeTable<'_>) -> Self {
        let key = |(key, value): (&toml::Spanned<std::borrow::Cow<str>>, &toml::Spanned<DeValue>)| {
            (key.get_ref().to_string(), Self { span: key.span(), ..Self::inside(value.get_ref()) })
        };
        Self { keys: table.iter().map(key).collect(), ..Self::default() }
    }

    fn inside(value: &DeValue<'_>) -> Self {
        match value {
            DeValue::Table(table) => Self::of(table),
            DeValue::Array(items) => {
                let tables = items.iter().filter_map(|item| item.get_ref().as_table());
                Self { items: tables.map(Self::of).collect(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    pub fn is_given(&self) -> bool {
        !self.span.is_empty()
    }

    /// One of a list of tables, or else the table that stands for a list of one.
    pub fn item(&self, index: usize) -> &Self {
        self.items.get(index).unwrap_or(self)
    }
}

impl std::ops::Index<&str> for Written {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.keys.get(key).unwrap_or(&NOTHING)
    }
}
