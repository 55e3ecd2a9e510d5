// Counts and sorts numbers, for bench/runtimes.py.
use std::collections::HashMap;

#[inline(never)]
fn count(numbers: &[u64]) -> usize {
    let mut counts = HashMap::new();
    for number in numbers {
        *counts.entry(number % 5000).or_insert(0) += 1;
    }
    counts.len()
}

fn main() {
    let mut state = 1u64;
    for _ in 0..30 {
        let mut numbers: Vec<u64> = (0..1_000_000)
            .map(|_| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
                state >> 20
            })
            .collect();
        assert!(count(&numbers[..200_000]) > 0);
        numbers.sort_unstable();
    }
}
