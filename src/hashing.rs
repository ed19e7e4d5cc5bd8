use core::hash::{Hash, Hasher};

/// A hash that is the same in every run, and needs no `std`.
#[expect(deprecated, reason = "its replacement is in `std` alone, and may change")]
pub fn hash(seed: u64, value: impl Hash) -> u64 {
    let mut hasher = core::hash::SipHasher::new_with_keys(seed, 0);
    value.hash(&mut hasher);
    hasher.finish()
}
