//! A table's values as they are stored: in blocks of canonical Huffman codes, whose symbols each stand for
//! one value or for a pair of symbols.

use super::bytes::{Cursor, number_at};

const HAS_ONE_VALUE: usize = 0x80;
const LONGEST_CODE: usize = 32;
/// In the second half of a symbol whose first half is a value.
const NO_SYMBOL: usize = 0xfff;
const SIGNPOST_BYTES: usize = 6;

pub(super) enum Values {
    Constant(usize),
    Coded(Coded),
}

pub(super) struct Coded {
    shortest_code: usize,
    /// For each length of code from the shortest: its lowest code, shifted to the top, and that code's symbol.
    lengths: Vec<(u64, usize)>,
    symbols: Vec<[usize; 2]>,
    /// How many values each symbol stands for.
    sizes: Vec<usize>,
    block_bytes: usize,
    /// There is a signpost to the middle of each run of this many values.
    span: u64,
    /// Of the signposts, the blocks' lengths and the blocks.
    section_bytes: [usize; 3],
    sections: [usize; 3],
}

impl Values {
    pub(super) fn read(header: &mut Cursor<'_>, count: u64) -> Option<Self> {
        if header.number(1)? & HAS_ONE_VALUE != 0 {
            return header.number(1).map(Self::Constant);
        }
        let mut power = || 1usize.checked_shl(header.number(1)? as u32);
        let (block_bytes, span) = (power()?, power()? as u64);
        let (spare_blocks, blocks) = (header.number(1)?, header.number(4)?);
        let (longest, shortest_code) = (header.number(1)?, header.number(1)?);
        if shortest_code == 0 || longest > LONGEST_CODE {
            return None;
        }
        let mut lengths: Vec<_> =
            (shortest_code..=longest).map(|_| Some((0, header.number(2)?))).collect::<Option<_>>()?;
        // The longest codes are the lowest, and each shorter length begins where they end.
        let (mut code, mut longer_symbol) = (0, lengths.last()?.1);
        for (extra, (lowest, symbol)) in lengths.iter_mut().enumerate().rev() {
            code = (code + symbol.checked_sub(longer_symbol)? as u64) / 2;
            (*lowest, longer_symbol) = (code << (64 - shortest_code - extra), *symbol);
        }
        let symbols: Vec<_> = (0..header.number(2)?)
            .map(|_| header.number(3).map(|halves| [halves & 0xfff, halves >> 12]))
            .collect::<Option<_>>()?;
        header.align(2);
        let mut sizes = vec![0; symbols.len()];
        (0..symbols.len()).try_for_each(|symbol| measure(symbol, &symbols, &mut sizes, 256).map(drop))?;
        let section_bytes = [
            count.div_ceil(span) as usize * SIGNPOST_BYTES,
            2 * (blocks + spare_blocks),
            blocks.checked_mul(block_bytes)?,
        ];
        Some(Self::Coded(Coded {
            shortest_code,
            lengths,
            symbols,
            sizes,
            block_bytes,
            span,
            section_bytes,
            sections: [0; 3],
        }))
    }

    /// The file has the signposts of all its parts, then all the lengths, then all the blocks.
    pub(super) fn locate(&mut self, section: usize, file: &mut Cursor<'_>) -> Option<()> {
        if let Self::Coded(coded) = self {
            file.align(if section == 2 { 64 } else { 1 });
            coded.sections[section] = file.skip(coded.section_bytes[section])?;
        }
        Some(())
    }

    pub(super) fn get(&self, file: &[u8], index: u64) -> Option<usize> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Coded(coded) => {
                coded.find_block(file, index).and_then(|(block, place)| coded.decode(file, block, place))
            }
        }
    }
}

/// `depth` ends a loop in a damaged file. No symbol stands for more than 256 values.
fn measure(symbol: usize, symbols: &[[usize; 2]], sizes: &mut [usize], depth: u32) -> Option<usize> {
    if *sizes.get(symbol)? == 0 {
        let mut half = |half| measure(half, symbols, sizes, depth.checked_sub(1)?);
        sizes[symbol] = match symbols[symbol] {
            [_, NO_SYMBOL] => 1,
            [first, second] => half(first)?.checked_add(half(second)?)?,
        };
    }
    Some(sizes[symbol])
}

impl Coded {
    /// The block that holds a value, and its place there.
    fn find_block(&self, file: &[u8], index: u64) -> Option<(usize, usize)> {
        let [signposts, lengths, _] = self.sections;
        let length = |block: usize| Some(number_at(file, lengths + 2 * block, 2)? as i64 + 1);
        let signpost = signposts + (index / self.span) as usize * SIGNPOST_BYTES;
        let mut block = number_at(file, signpost, 4)?;
        let mut place =
            number_at(file, signpost + 4, 2)? as i64 + (index % self.span) as i64 - (self.span / 2) as i64;
        while place < 0 {
            block = block.checked_sub(1)?;
            place += length(block)?;
        }
        while place >= length(block)? {
            place -= length(block)?;
            block += 1;
        }
        Some((block, place as usize))
    }

    fn decode(&self, file: &[u8], block: usize, mut place: usize) -> Option<usize> {
        let (bytes, mut bit) = (file.get(self.sections[2] + block.checked_mul(self.block_bytes)?..)?, 0);
        let mut symbol = loop {
            let ahead = u64::from_be_bytes(*bytes.get(bit / 8..)?.first_chunk()?) << (bit % 8);
            let (extra, (lowest, first)) =
                self.lengths.iter().enumerate().find(|(_, (lowest, _))| ahead >= *lowest)?;
            let length = self.shortest_code + extra;
            let symbol = first + ((ahead - lowest) >> (64 - length)) as usize;
            let Some(rest) = place.checked_sub(*self.sizes.get(symbol)?) else { break symbol };
            (place, bit) = (rest, bit + length);
        };
        loop {
            (symbol, place) = match self.symbols[symbol] {
                [value, NO_SYMBOL] => return Some(value),
                [first, _] if place < self.sizes[first] => (first, place),
                [first, second] => (second, place - self.sizes[first]),
            };
        }
    }
}
