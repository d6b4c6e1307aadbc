//! The bridge between the types that files hold and the working types, which are free to change.

use std::ops::Range;

use arrayvec::ArrayVec;
use serde::Serialize;

use crate::reader::Reader;

/// A type whose postcard encoding never changes.
pub trait Stored: Serialize {
    /// What the engine and the tools use in its place.
    type Working;
    /// The highest version that any value of it needs, and so the highest that this build reads.
    const NEWEST: u16 = 1;

    /// Decodes one straight into the working type.
    fn load(reader: &mut Reader) -> Self::Working;

    fn store(working: &Self::Working) -> Self;

    /// The lowest version that holds this value.
    fn version(&self) -> u16 {
        1
    }

    /// For an enum, the version that brought this variant, whatever is inside it.
    fn since(&self) -> u16 {
        1
    }
}

/// The highest of some versions, or 1.
pub const fn highest(versions: &[u16]) -> u16 {
    match versions {
        [] => 1,
        [first, rest @ ..] => {
            let rest = highest(rest);
            if *first > rest { *first } else { rest }
        }
    }
}

/// Declares stored types, each with its conversions to and from the type of the same name in the module `working`.
///
/// Postcard stores fields and variants by position, so neither list is ever reordered. Conversion goes by name and
/// leaves nothing out, so a change to a working type does not compile until it is accounted for here:
///
/// - `struct S { .. } later { field }` names a field that another section or record holds. It loads as its default.
/// - `Variant(..) since 2`, at an enum's end, raises the version of a section only where the variant occurs.
macro_rules! frozen {
    () => {};
    (struct $name:ident { $($field:ident: $type:ty),* $(,)? } $(later { $($later:ident),* $(,)? })?; $($rest:tt)*) => {
        #[derive(serde::Serialize)]
        #[cfg_attr(test, derive(Debug))]
        pub struct $name {
            $($field: $type,)*
        }

        impl Stored for $name {
            type Working = working::$name;
            const NEWEST: u16 = $crate::stored::highest(&[$(<$type>::NEWEST),*]);

            fn load(reader: &mut $crate::reader::Reader) -> Self::Working {
                working::$name { $($field: <$type>::load(reader),)* $($($later: Default::default(),)*)? }
            }

            fn store(working: &Self::Working) -> Self {
                Self { $($field: <$type>::store(&working.$field),)* }
            }

            fn version(&self) -> u16 {
                if Self::NEWEST == 1 { 1 } else { $crate::stored::highest(&[$(self.$field.version()),*]) }
            }
        }

        frozen! { $($rest)* }
    };
    (enum $name:ident {$(
        $variant:ident
        $(($($item:ident: $item_type:ty),*))?
        $({$($field:ident: $field_type:ty),* $(,)?})?
        $(since $since:literal)?
    ),* $(,)?}; $($rest:tt)*) => {
        #[derive(serde::Serialize)]
        #[cfg_attr(test, derive(Debug))]
        pub enum $name {
            $($variant $(($($item_type),*))? $({$($field: $field_type),*})?,)*
        }

        impl Stored for $name {
            type Working = working::$name;
            const NEWEST: u16 = $crate::stored::highest(&[$($crate::stored::highest(&[
                $($since,)? $($(<$item_type>::NEWEST,)*)? $($(<$field_type>::NEWEST,)*)?
            ])),*]);

            fn load(reader: &mut $crate::reader::Reader) -> Self::Working {
                enum Variant {
                    $($variant,)*
                }
                match reader.one_of(&[$(Variant::$variant),*]) {$(
                    Variant::$variant => working::$name::$variant
                        $(($(<$item_type>::load(reader)),*))? $({$($field: <$field_type>::load(reader)),*})?,
                )*}
            }

            fn store(working: &Self::Working) -> Self {
                match working {$(
                    working::$name::$variant $(($($item),*))? $({$($field),*})? => {
                        Self::$variant $(($(<$item_type>::store($item)),*))? $({$($field: <$field_type>::store($field)),*})?
                    }
                )*}
            }

            fn version(&self) -> u16 {
                match self {
                    _ if Self::NEWEST == 1 => 1,
                    $(Self::$variant $(($($item),*))? $({$($field),*})? => {
                        $crate::stored::highest(&[$($since,)? $($($item.version(),)*)? $($($field.version(),)*)?])
                    })*
                }
            }

            fn since(&self) -> u16 {
                match self {
                    $(Self::$variant { .. } => const { $crate::stored::highest(&[$($since)?]) },)*
                }
            }
        }

        frozen! { $($rest)* }
    };
}

pub(crate) use frozen;

macro_rules! as_they_are {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            type Working = Self;

            fn load(reader: &mut Reader) -> Self {
                reader.take()
            }

            fn store(working: &Self) -> Self {
                working.to_owned()
            }
        }
    )*};
}

as_they_are!(bool, u8, u16, u32, u64, i16, i32, i64, i128, f32, f64, String, Range<u32>, Range<u64>);
as_they_are!(ArrayVec<u16, 128>, ArrayVec<(u8, u8), 128>);

impl<T: Stored> Stored for Option<T> {
    type Working = Option<T::Working>;
    const NEWEST: u16 = T::NEWEST;

    fn load(reader: &mut Reader) -> Self::Working {
        bool::load(reader).then(|| T::load(reader))
    }

    fn store(working: &Self::Working) -> Self {
        working.as_ref().map(T::store)
    }

    fn version(&self) -> u16 {
        self.as_ref().map_or(1, T::version)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Working = Vec<T::Working>;
    const NEWEST: u16 = T::NEWEST;

    fn load(reader: &mut Reader) -> Self::Working {
        let (length, capacity) = reader.list(size_of::<T::Working>());
        let mut working = Vec::with_capacity(capacity);
        while working.len() < length && !reader.has_failed() {
            working.push(T::load(reader));
        }
        working
    }

    fn store(working: &Self::Working) -> Self {
        working.iter().map(T::store).collect()
    }

    fn version(&self) -> u16 {
        self.iter().map(T::version).max().unwrap_or(1)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N]
where
    [T; N]: Serialize,
{
    type Working = [T::Working; N];
    const NEWEST: u16 = T::NEWEST;

    fn load(reader: &mut Reader) -> Self::Working {
        std::array::from_fn(|_| T::load(reader))
    }

    fn store(working: &Self::Working) -> Self {
        working.each_ref().map(T::store)
    }

    fn version(&self) -> u16 {
        highest(&self.each_ref().map(T::version))
    }
}

macro_rules! tuple {
    ($($type:ident $at:tt),*) => {
        impl<$($type: Stored),*> Stored for ($($type,)*) {
            type Working = ($($type::Working,)*);
            const NEWEST: u16 = highest(&[$($type::NEWEST),*]);

            fn load(reader: &mut Reader) -> Self::Working {
                ($($type::load(reader),)*)
            }

            fn store(working: &Self::Working) -> Self {
                ($($type::store(&working.$at),)*)
            }

            fn version(&self) -> u16 {
                highest(&[$(self.$at.version()),*])
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
