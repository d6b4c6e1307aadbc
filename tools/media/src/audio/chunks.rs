//! The chunks of RIFF and IFF files, and the numbers in them.

/// The byte order of a file's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Little,
    Big,
}

impl Order {
    /// An unsigned number of up to eight bytes.
    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }

    pub fn u16(self, bytes: &[u8], at: usize) -> Option<u16> {
        Some(self.number(bytes.get(at..at + 2)?) as u16)
    }

    pub fn u32(self, bytes: &[u8], at: usize) -> Option<u32> {
        Some(self.number(bytes.get(at..at + 4)?) as u32)
    }
}

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub id: [u8; 4],
    /// As much of its contents as the file holds.
    pub body: &'a [u8],
    /// The length that its header states.
    pub stated: usize,
    /// Its contents and all that follows.
    pub rest: &'a [u8],
}

impl<'a> Chunk<'a> {
    pub fn at_start_of(bytes: &'a [u8], order: Order) -> Option<Self> {
        let (id, stated, rest) = (*bytes.first_chunk()?, order.u32(bytes, 4)? as usize, &bytes[8..]);
        let is_name = id.iter().all(|byte| (b' '..=b'~').contains(byte));
        is_name.then(|| Self { id, body: &rest[..stated.min(rest.len())], stated, rest })
    }

    pub fn resized(self, stated: usize) -> Self {
        Self { body: &self.rest[..stated.min(self.rest.len())], stated, ..self }
    }

    pub fn is_whole(&self) -> bool {
        self.body.len() == self.stated
    }

    /// The next chunk. Some programs leave out the byte that pads an odd length.
    pub fn next(&self, order: Order) -> Option<Self> {
        let after = &self.rest[self.body.len()..];
        let unpadded = Self::at_start_of(after, order);
        if self.stated.is_multiple_of(2) {
            return unpadded;
        }
        let padded = Self::at_start_of(after.get(1..)?, order);
        [unpadded, padded].into_iter().flatten().min_by_key(|chunk| !chunk.is_whole())
    }
}

/// The chunks that follow one another from the start of `bytes`.
pub fn chunks(bytes: &[u8], order: Order) -> impl Iterator<Item = Chunk<'_>> + Clone {
    std::iter::successors(Chunk::at_start_of(bytes, order), move |chunk| chunk.next(order))
}

/// The first chunk of that name.
pub fn find<'a>(chunks: &[Chunk<'a>], id: &[u8; 4]) -> Option<Chunk<'a>> {
    chunks.iter().find(|chunk| chunk.id == *id).copied()
}
