//! Computes one number of an actor's random stream (NUM-4).
//!
//! An actor stores only its count of draws, which is cheap to clone, so each draw computes its ChaCha8 block afresh.
//! `rand_chacha`, which the oracle uses, would compute four.

/// The first four words of every ChaCha state.
const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];

#[inline(always)]
fn quarter_round(words: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    for (sum, added, mixed, rotation) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
        words[sum] = words[sum].wrapping_add(words[added]);
        words[mixed] = (words[mixed] ^ words[sum]).rotate_left(rotation);
    }
}

/// Gives draw `number` of a stream, from 0 up to 1.
pub(crate) fn draw(seed: u64, stream: u64, number: u64) -> f32 {
    let mut start = [0; 16];
    start[..4].copy_from_slice(&CONSTANTS);
    for (place, value) in [(4, seed), (12, number / 16), (14, stream)] {
        (start[place], start[place + 1]) = (value as u32, (value >> 32) as u32);
    }
    let mut words = start;
    for _ in 0..4 {
        quarter_round(&mut words, [0, 4, 8, 12]);
        quarter_round(&mut words, [1, 5, 9, 13]);
        quarter_round(&mut words, [2, 6, 10, 14]);
        quarter_round(&mut words, [3, 7, 11, 15]);
        quarter_round(&mut words, [0, 5, 10, 15]);
        quarter_round(&mut words, [1, 6, 11, 12]);
        quarter_round(&mut words, [2, 7, 8, 13]);
        quarter_round(&mut words, [3, 4, 9, 14]);
    }
    let place = (number % 16) as usize;
    (words[place].wrapping_add(start[place]) >> 8) as f32 / 16_777_216.0
}
