use std::hash::{Hash, Hasher};

use crate::Exec;
use crate::spatial::effort::first_alike;

/// A number whose hash is that of many others.
#[derive(PartialEq, Eq)]
struct Colliding(usize);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 % 3).hash(state);
    }
}

#[test]
fn the_first_with_a_key_is_found_whether_or_not_hashes_collide() {
    let (exec, key) = (Exec::inline(), |element: usize| element * element % 101);
    let first = |element| (0..).find(|&other| key(other as usize) == key(element)).unwrap();
    let expected: Vec<u32> = (0..500).map(first).collect();
    assert_eq!(*first_alike(&exec, 500, key).unwrap(), *expected);
    assert_eq!(*first_alike(&exec, 500, |element| Colliding(key(element))).unwrap(), *expected);
}
