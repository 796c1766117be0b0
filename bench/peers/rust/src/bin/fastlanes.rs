//! The `fastlanes` crate's fused FoR and unpack, with a reference and a width per block, without framing.
//! Arguments: the byte width, a file of whole blocks, and the output's offset from a cache line in bytes.

use fastlanes::FoR;
use lanepack_peers::{Task, parse_usize, serve_requests};
use std::hint::black_box;

const BLOCK: usize = 1024;
const CACHE_LINE: usize = 64;

/// Allocates zeroed values that start `offset` bytes past a cache line and are never freed.
fn allocate_aligned<T: Clone + Default>(length: usize, offset: usize) -> &'static mut [T] {
    let words = vec![T::default(); length + 2 * CACHE_LINE].leak();
    let start = words.as_ptr().align_offset(CACHE_LINE) + offset / size_of::<T>();
    &mut words[start..start + length]
}

fn read_values<T, const N: usize>(path: &str, from_bytes: fn([u8; N]) -> T) -> Vec<T> {
    let bytes = std::fs::read(path).expect("the input file");
    bytes.as_chunks::<N>().0.iter().map(|word| from_bytes(*word)).collect()
}

fn get_packed_length<T>(width: usize) -> usize {
    BLOCK * width / (8 * size_of::<T>())
}

fn prepare_task<T: FoR + Default + Into<u64> + 'static>(values: Vec<T>, offset: usize) -> Task {
    assert!(values.len().is_multiple_of(BLOCK), "the input is not whole blocks");
    let packed = allocate_aligned::<T>(values.len(), 0);
    let mut frames = Vec::new();
    let mut end = 0;
    for block in values.chunks_exact(BLOCK) {
        let reference = *block.iter().min().unwrap();
        let differences: Vec<T> = block.iter().map(|&value| value - reference).collect();
        let range: u64 = (*differences.iter().max().unwrap()).into();
        let width = (u64::BITS - range.leading_zeros()) as usize;
        let words = end..end + get_packed_length::<T>(width);
        // SAFETY: the input is one block and the output has the packed length of its width.
        unsafe { T::unchecked_pack(width, &differences, &mut packed[words.clone()]) };
        end = words.end;
        frames.push((reference, width, words));
    }

    let decode = move |output: &mut [T]| {
        for ((reference, width, words), block) in frames.iter().zip(output.chunks_exact_mut(BLOCK)) {
            // SAFETY: the same lengths as were packed.
            unsafe { T::unchecked_unfor_pack(*width, &packed[words.clone()], *reference, block) };
        }
    };
    let output = allocate_aligned::<T>(values.len(), offset);
    decode(output);
    assert!(*output == *values, "the crate decoded values that differ from the input");
    Task { byte_length: end * size_of::<T>(), run: Box::new(move || decode(black_box(&mut *output))) }
}

fn main() {
    serve_requests(|arguments| match arguments {
        ["4", path, offset] => prepare_task(read_values(path, u32::from_le_bytes), parse_usize(offset)),
        ["8", path, offset] => prepare_task(read_values(path, u64::from_le_bytes), parse_usize(offset)),
        _ => panic!("unknown arguments: {arguments:?}"),
    });
}
